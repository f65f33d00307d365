"""Moments, spares and galleries. Each scene is made from a phrase, so these test the rules and not the model."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling import closer_look, moments
from bridge.culling.choosing import gallery
from bridge.culling.people.people import casts
from tests.support.shots import direction, face, judged, shot, stacked

with np.load(files("bridge.models") / "moments.npz") as stored:
    VECTORS = dict(zip(stored["phrases"].tolist(), stored["vectors"].astype(np.float32), strict=True))
KISS, CAKE, SPORT, COUPLE = "a couple kissing", "a wedding cake", "an athlete in action", "a photo of a couple"


def showing(phrase, one):
    """About as like its phrase as a real picture is, and otherwise like nothing but its own backdrop."""
    others = np.array(list(VECTORS.values()))
    backdrop = direction(one.analysis["embedding"]["layout"].round(1).tolist(), 768)
    backdrop -= np.linalg.lstsq(others.T, backdrop)[0] @ others
    one.analysis["scene"] = {"picture": 0.11 * VECTORS[phrase] + 0.99 * backdrop / np.linalg.norm(backdrop)}
    return one


def couple(name, **how):
    return shot(name, face("a", 0.4, **how), face("b", 0.6, **how))


def standing(one, *columns):
    mask = np.zeros((28, 40), np.uint8)
    for column in columns:
        mask[10:18, column : column + 2] = 255
    one.analysis["subject"] = {"person": mask, "subject": mask, "people": [True], "area": [0.1]}
    return one


def gallery_of(shots, chapters=None):
    verdicts = [replace(judged(one)[one.id], stack=one.id) for one in shots]
    return gallery.order(shots, verdicts, chapters or {})


def test_every_phrase_has_its_vector():
    assert sorted(VECTORS) == moments.phrases(), "run python -m models.training.moments"


def test_a_kiss_is_named_and_kept_beside_the_pose():
    verdicts = judged(showing(COUPLE, couple("pose")), showing(KISS, couple("kiss", closed=0.99)))
    assert [(one.bucket, "kiss" in one.moments) for one in verdicts.values()] == [("keep", False), ("keep", True)]
    assert "a kiss" in verdicts["kiss"].reasons


def test_two_who_look_at_the_camera_are_not_kissing():
    assert "kiss" not in judged(showing(KISS, couple("pose")))["pose"].moments


def test_faces_side_by_side_are_no_kiss_without_the_scene_model():
    verdict = judged(shot("row", face("a", 0.45, yaw=50), face("b", 0.55, yaw=-50)))["row"]
    assert (verdict.moments, verdict.reasons) == ([], ["no faults found"])


def test_eye_contact_counts_in_a_pose_and_not_in_action():
    for phrase, counts in ((COUPLE, True), (SPORT, False)):
        verdicts = judged(showing(phrase, couple("away", yaw=40)), showing(phrase, couple("looking")))
        assert (verdicts["looking"].score > verdicts["away"].score) == counts


def three(name, closed):
    return shot(name, face("a", 0.3, closed=closed), face("b", 0.5), face("c", 0.7))


def test_a_blink_counts_in_a_posed_group_and_not_on_a_dance_floor():
    group, floor = "a group of people posing for a photo", "guests dancing on a dance floor"
    posed, dancing = (showing(phrase, three("blink", 0.99)) for phrase in (group, floor))
    dancing.analysis["scene"]["picture"] += 0.06 * (VECTORS[floor] - VECTORS[group])  # pictures differ more than words
    assert [judged(one)["blink"].faults for one in (posed, dancing)] == [["eyes"], []]


def test_players_who_face_the_camera_are_no_posed_group_and_may_blink():
    play = "players running for the ball in a match"
    verdicts = judged(showing(play, three("blink", 0.99)), showing(play, three("open", 0.02)))
    assert (verdicts["blink"].moments, "eyes" in verdicts["blink"].faults) == (["action"], False)


def test_the_height_of_a_movement_leads():
    verdicts = judged(showing("a person running", shot("run")), showing("a person jumping in mid-air", shot("leap")))
    assert verdicts["leap"].rank == 1


def test_a_soft_face_behind_the_rings_is_no_fault():
    rings = showing("exchanging rings at a wedding ceremony", shot("rings", face(blur=3), sharpest=0.3))
    assert (judged(rings)["rings"].bucket, judged(rings)["rings"].faults) == ("keep", [])


def test_a_formal_with_another_guest_is_no_spare():
    first, second = (shot(guest, face("bride", 0.4), face(guest, 0.6)) for guest in ("aunt", "uncle"))
    assert [one.bucket for one in judged(first, second).values()] == ["keep", "keep"]


def test_a_key_persons_blink_counts_more_than_a_guests():
    def score(closed):
        faces = (face(who, x, closed=one) for who, x, one in zip("ab", (0.4, 0.6), closed, strict=True))
        return judged(shot("s", *faces, identities=("bride", "guest"), key_people=("bride",)))["s"].score

    assert score((0.99, 0)) < score((0, 0.99))


def test_plays_before_one_background_are_apart_and_a_burst_is_together():
    plays = [((5, 9, 30), 0), ((5, 20, 23), 0.5), ((10, 14, 18, 34), 20)]
    assert stacked([standing(shot(str(at), taken=at), *where) for where, at in plays]) == [["0", "0.5"], ["20"]]
    assert stacked([standing(shot(str(at), taken=at), 10, 14) for at in (0, 20)]) == [["0", "20"]]


def test_a_burst_needs_one_look_at_its_scene_and_a_turn_into_a_kiss_another():
    burst = [couple(str(index)) for index in range(5)]
    assert len({own["scene"] for own in closer_look.wanted(burst, ["scene"]).values()}) == 1
    assert closer_look.stand_ins([*burst, couple("kiss", yaw=60)])["kiss"] == "kiss"


def test_a_gallery_takes_a_key_moment_before_better_portraits():
    portraits = [showing(COUPLE, shot(str(index), face(), scene=index, taken=99 * index)) for index in range(9)]
    assert gallery_of([*portraits, showing(CAKE, shot("cake", scene="cake", blur=0.6))])[0] == "cake"


def test_a_second_frame_of_a_pose_comes_last():
    scenes = (("a", 0.3), ("a", 0.3), ("b", 0.55), ("c", 0.55))
    shots = [shot(str(index), scene=scene, blur=blur, taken=99 * index) for index, (scene, blur) in enumerate(scenes)]
    assert gallery_of(shots)[-1] == "1"


def test_a_gallery_covers_each_part_of_the_day():
    shots = [shot(str(index), scene=index, blur=0.3 + index / 60, taken=999 * index) for index in range(10)]
    assert {int(id) // 8 for id in gallery_of(shots, {str(index): index // 8 for index in range(10)})[:3]} == {0, 1}


@pytest.mark.parametrize("closed", [0.02, 0.99])
def test_a_gallery_has_every_key_person(closed):
    def of(name, who, **how):
        return shot(name, face(who, **how), scene=name, identities=(who,), key_people=("bride", "speaker"))

    shots = [*(of(str(index), "bride") for index in range(6)), of("only", "speaker", closed=closed)]
    assert "only" in gallery_of(shots)[:2]


@given(st.lists(st.lists(st.floats(0.3, 4), min_size=1, max_size=4), max_size=8), st.randoms())
def test_the_order_has_each_usable_photo_once_with_spares_last(stacks, random):
    shots, verdicts = [], {}
    for number, blurs in enumerate(stacks):
        frames = [shot(f"{number}-{index}", scene=number, blur=blur) for index, blur in enumerate(blurs)]
        shots += frames
        verdicts |= {id: replace(one, stack=str(number)) for id, one in judged(*frames).items()}
    order = gallery.order(shots, list(verdicts.values()), {})
    assert sorted(order) == sorted(id for id, one in verdicts.items() if one.bucket != "reject")
    assert [verdicts[id].spare for id in order] == sorted(verdicts[id].spare for id in order)
    assert gallery.order(random.sample(shots, len(shots)), list(verdicts.values())[::-1], {}) == order
    for spare in (one for one in verdicts.values() if one.spare):
        assert any(one.bucket == "keep" and one.stack == spare.stack for one in verdicts.values())


def test_lips_that_smile_are_not_kissing():
    fit = 0.08 * VECTORS[KISS]
    straight, smiling = (moments.happening(fit, moments.Seen(1, 0, 0, 0, happy)) for happy in (0, 0.9))
    assert "kiss" in [one.name for one in straight.named] and smiling.margins["kiss"] < straight.margins["kiss"] - 1


def test_open_eyes_at_the_edge_of_the_frame_do_not_speak_against_a_kiss():
    officiant, kisser = (casts([showing(KISS, shot("a", face(x=x, yaw=40)))])[0] for x in (0.92, 0.5))
    assert officiant.happening.margins["kiss"] > kisser.happening.margins["kiss"] + 2


def test_eyes_that_are_too_blurred_to_read_do_not_lead_a_stack():
    sharp, blank = shot("sharp", face(blur=0.45)), shot("blank", face(blur=0.4))
    blank.analysis["sharpness"]["eyes"] = np.array([[3.0, 2.5, 0]])
    verdicts = judged(blank, sharp)
    assert verdicts["sharp"].rank == 1 and verdicts["blank"].faces[0].eyes == "unknown"


def test_a_soft_face_with_open_eyes_scores_no_worse_for_a_soft_picture_around_it():
    scores = [judged(shot("a", face(blur=1.4), sharpest=sharpest))["a"].score for sharpest in (1.0, 1.4)]
    assert scores[0] == scores[1]


def test_burnt_highlights_hide_a_slight_softness_but_not_a_plain_one():
    def leader(blur):
        burnt, plain = shot("burnt", face(blur=0.3), sharpest=0.3), shot("plain", face(blur=blur), sharpest=blur)
        burnt.analysis["exposure"]["frame"] = np.array([0.04, 0.16, 0.66, 1, 1, 0, 0.06], np.float32)
        return min(judged(burnt, plain).values(), key=lambda verdict: verdict.rank).photo

    assert (leader(0.55), leader(1.1)) == ("plain", "burnt")


def test_a_guest_who_looks_at_the_camera_does_not_make_a_kiss_a_blink():
    kissing = [face("a", 0.4, closed=0.98, yaw=20), face("b", 0.6, closed=0.98, yaw=-20)]
    verdict = judged(showing(KISS, shot("a", face("guest", 0.15), *kissing)))["a"]
    assert "kiss" in verdict.moments and verdict.bucket == "keep" and not verdict.faults


def test_a_face_that_turns_to_the_camera_in_mid_air_makes_no_pose():
    lift = "a person lifted off the ground"
    leap = showing(lift, shot("leap", face("a", 0.4)))
    leap.analysis["scene"]["picture"] += 0.06 * (VECTORS[lift] - VECTORS["a person jumping in mid-air"])
    (cast,) = casts([leap])
    assert (cast.happening.is_of("action"), cast.looking.all(), cast.posing) == (False, True, False)


def test_a_posed_group_with_a_head_turned_away_ranks_behind_a_softer_one():
    group = "a group of people posing for a photo"
    turned = showing(group, shot("turned", face("a", 0.3, yaw=60), face("b", 0.5), face("c", 0.7)))
    soft = showing(group, shot("soft", face("a", 0.3), face("b", 0.5), face("c", 0.7), blur=0.6))
    assert judged(turned, soft)["soft"].rank == 1
