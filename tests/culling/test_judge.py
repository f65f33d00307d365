import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.scoring import ensemble, profile, traits
from bridge.features import Levels
from tests.support.shots import buckets, face, judged, shot


def group(name, *closed, **options):
    return shot(name, *(face(index, 0.2 + 0.2 * index, closed=one) for index, one in enumerate(closed)), **options)


def test_a_blink_is_rejected_beside_open_eyes_and_named():
    verdicts = judged(group("blink", 0, 0.99, 0, 0), group("open", 0, 0, 0, 0))
    assert [verdict.bucket for verdict in verdicts.values()] == ["reject", "keep"]
    assert verdicts["blink"].reasons[0] == "eyes closed, second from left"


def test_a_blink_with_nothing_better_is_a_maybe():
    assert buckets(group("only", 0.99)) == ["maybe"]
    assert buckets(group("one", 0.99, 0), group("other", 0, 0.99)) == ["maybe", "maybe"]


@pytest.mark.parametrize(
    "faces",
    [
        (face("a", 0.45, closed=0.99, yaw=50), face("b", 0.55, closed=0.99, yaw=-50)),
        (face("a", 0.4, closed=0.99, mouth=0.5), face("b", 0.6)),
        (face("a", 0.4, closed=0.99, pitch=-30), face("b", 0.6, closed=0.99, pitch=-30)),
    ],
    ids=["kiss", "laugh", "looking down"],
)
def test_shut_eyes_that_belong_to_the_moment_are_wanted(faces):
    assert buckets(shot("moment", *faces)) == ["keep"]
    assert "reject" not in buckets(shot("moment", *faces), shot("pose", face("a", 0.4), face("b", 0.6)))


def test_a_bystander_does_not_count():
    (verdict,) = judged(shot("a", face(width=0.2), face("guest", 0.8, width=0.04, closed=0.99, blur=3))).values()
    assert verdict.bucket == "keep"
    assert [one.bystander for one in verdict.faces] == [False, True]


def test_the_only_usable_frame_of_a_person_is_not_rejected():
    assert buckets(shot("two", face("a", 0.3), face("b", 0.7, closed=0.99)), shot("one", face("a", 0.3)))[0] == "maybe"


def test_plain_defects_are_rejected_even_when_nothing_else_was_shot():
    assert buckets(shot("blurred", blur=4)) == buckets(shot("black", brightest=0.05)) == ["reject"]


def test_missed_focus_is_rejected_only_beside_a_sharp_twin():
    missed = shot("missed", face(blur=3), sharpest=0.4)
    assert buckets(missed) == ["maybe"]
    verdicts = judged(missed, shot("DSC_0412", face()))
    assert verdicts["missed"].bucket == "reject"
    assert "softer than DSC_0412" in verdicts["missed"].reasons


def test_a_small_preview_cannot_condemn_a_frame():
    small = shot("small", blur=1.6)
    small.analysis["sharpness"]["limit"][0] = 1.0
    assert buckets(small) != ["reject"]


def test_a_burst_leaves_one_keeper_and_nothing_to_decide():
    first, *others = judged(*(group(str(index), 0) for index in range(20))).values()
    assert (first.bucket, first.spare) == ("keep", False)
    assert {(one.bucket, one.spare, one.reasons[0]) for one in others} == {("maybe", True, "much like 0")}


def test_a_long_and_varied_stack_has_three_keepers():
    assert buckets(*(group(str(index), 0, drift=0.8) for index in range(12))).count("keep") == 3


def test_the_frames_of_a_bracket_are_not_rivals():
    frames = [shot(str(stops), taken=stops, light=stops, brightest=0.95 / 2.5**-stops) for stops in (-2, -1, 0)]
    assert buckets(*frames) == ["keep"] * 3


def test_the_photographers_choice_leads():
    verdicts = judged(group("blink", 0.99), group("open", 0), leader="blink")
    assert (verdicts["blink"].rank, verdicts["blink"].bucket) == (1, "keep")


def test_a_photo_without_people_scores_as_one_with_them():
    assert judged(shot("ring"))["ring"].score == pytest.approx(judged(group("two", 0, 0))["two"].score, abs=0.1)


@given(st.sets(st.sampled_from(["embedding", "eyes", "people", "sharpness", "exposure"])), st.booleans())
def test_any_submodel_can_be_off(off, faceless):
    frames = [group(name, *() if faceless else (0, 0)) for name in "ab"]
    for frame in frames:
        for name in off | ({"faces", "eyes", "people"} if faceless else set()):
            del frame.analysis[name]
    assert buckets(*frames) == ["keep", "maybe"]


@given(st.floats(0.25, 5), st.floats(0, 3), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_blurrier_or_more_shut_eyed_never_scores_higher_under_any_profile(blur, more, closed, share, seed):
    weights = {name: (seed * (index + 3)) % 7 - 3.0 for index, name in enumerate(traits.NAMES)}
    better = group("a", closed * share, 0, blur=blur)
    for worse in (group("b", closed, 0, blur=blur), group("b", closed * share, 0, blur=blur + more)):
        for taste in (profile.default(), profile.Profile(weights, 0.0)):
            first, second = ensemble.logits(traits.table([better, worse]), taste)
            assert first >= second - 1e-6


def test_a_profile_outlives_changes_to_the_traits_and_a_newer_format_is_refused():
    old = profile.Profile({"warmth": 1.0, "retired": 5.0}, 0.0)
    weights = dict(zip(traits.NAMES, ensemble.weights(old), strict=True))
    assert (weights["warmth"], weights["blur"]) == (1.0, profile.default().weights["blur"])
    with pytest.raises(ValueError, match="newer"):
        dataclasses.replace(old, format=profile.FORMAT + 1)


def test_one_small_light_in_the_dark_is_a_picture():
    moon = shot("moon", brightest=0.05)
    moon.analysis["exposure"]["extremes"][1] = 0.9
    assert buckets(moon) == ["maybe"]


@pytest.mark.parametrize(("white", "bucket"), [(0.0, "keep"), (0.6, "reject")])
def test_coloured_light_that_fills_one_channel_is_not_white(white, bucket):
    lit = shot("lit")
    levels = np.array(Levels(0.9, 0.95, 1, 1, 1, black=0, white=white))
    lit.analysis["exposure"] = {"frame": levels, "extremes": levels[[0, 4]]}
    assert buckets(lit) == [bucket]


def test_being_second_best_is_never_a_reason_to_reject():
    frames = [group(str(index), 0, drift=0.8, blur=0.3 if index < 6 else 0.95) for index in range(9)]
    assert [verdict.spare for verdict in judged(*frames).values()][6:] == [True] * 3


@pytest.mark.parametrize(("burst", "bucket"), [("robot", "reject"), ("", "maybe")])
def test_an_empty_frame_is_rejected_only_in_a_burst_that_was_shot_for_people(burst, bucket):
    empty = shot("wall", scene="wall", burst=burst)
    empty.analysis["subject"] = {"people": [False], "area": [0.0]}
    assert buckets(group("guests", 0, 0, burst=burst), empty)[1] == bucket


def test_a_frame_is_not_rejected_while_its_face_may_be_sharp():
    under_clouds = shot("sky", face(width=0.06), blur=1.4)
    assert buckets(under_clouds) == ["reject"]
    under_clouds = shot("sky", face(width=0.06), blur=1.4)
    under_clouds.analysis["sharpness"]["faces"][0] = (1.7, 0.75, 0)
    assert buckets(under_clouds) == ["maybe"]


@pytest.mark.parametrize(("width", "reason"), [(0.05, "a little soft"), (0.25, "no faults found")])
def test_small_faces_are_as_soft_as_the_frame_around_them(width, reason):
    assert judged(shot("a", face(width=width, blur=0.8), sharpest=1.05))["a"].reasons == [reason]


@pytest.mark.parametrize(("blur", "leader"), [(0.7, "open"), (3, "laugh")])
def test_closed_eyes_in_a_pose_lead_only_when_the_open_ones_have_a_fault(blur, leader):
    laugh = shot("laugh", face(closed=0.99, mouth=0.5), blur=0.3)
    assert judged(laugh, shot("open", face(blur=blur), sharpest=0.4))[leader].rank == 1


def test_a_blink_is_said_once():
    reasons = judged(group("blink", 0, 0.99), group("open", 0, 0))["blink"].reasons
    assert reasons == ["eyes closed, on the right", "much like open"]
