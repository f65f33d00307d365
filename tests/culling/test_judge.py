import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.choosing.quota import apply_quota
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


def test_an_equal_twin_is_a_maybe_and_a_long_burst_leaves_few():
    assert buckets(group("a", 0), group("b", 0)) == ["keep", "maybe"]
    result = buckets(*(group(str(index), 0) for index in range(20)))
    assert result.count("keep") == 1
    assert result.count("maybe") <= 4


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
    frames = [group("a", 0, 0), group("b", 0, 0)]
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


@given(st.lists(st.lists(st.floats(0.3, 4), min_size=1, max_size=4), max_size=8), st.integers(0, 30), st.booleans())
def test_a_quota_keeps_that_many_and_rejects_nothing_more(stacks, count, by_chapter):
    verdicts = []
    for number, blurs in enumerate(stacks):
        verdicts += judged(*(shot(f"{number}-{index}", blur=blur) for index, blur in enumerate(blurs))).values()
    chapters = {verdict.photo: int(verdict.photo[0]) % 3 for verdict in verdicts} if by_chapter else None
    after = apply_quota(verdicts, count, chapters)
    usable = sum(verdict.bucket != "reject" or verdict.faults == ["duplicate"] for verdict in verdicts)
    assert sum(verdict.bucket == "keep" for verdict in after) == min(count, usable)
    assert all(old.bucket == "reject" for old, new in zip(verdicts, after, strict=True) if new.bucket == "reject")


def test_a_quota_covers_every_chapter():
    verdicts = [judged(shot(str(index), blur=0.3 + index / 30))[str(index)] for index in range(10)]
    after = apply_quota(verdicts, 3, {str(index): index // 8 for index in range(10)})
    assert [verdict.photo for verdict in after if verdict.bucket == "keep"] == ["0", "1", "8"]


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


def test_a_long_series_sheds_its_weakest_frames_though_none_is_a_twin():
    frames = [group(str(index), 0, drift=0.8, blur=0.3 if index < 6 else 0.45) for index in range(9)]
    assert buckets(*frames)[6:] == ["reject"] * 3


@pytest.mark.parametrize(("burst", "bucket"), [("robot", "reject"), ("", "maybe")])
def test_an_empty_frame_is_rejected_only_in_a_burst_that_was_shot_for_people(burst, bucket):
    empty = shot("wall", scene="wall", burst=burst)
    empty.analysis["subject"] = {"people": [False], "area": [0.0]}
    assert buckets(group("guests", 0, 0, burst=burst), empty)[1] == bucket
