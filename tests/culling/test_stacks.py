import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from bridge.culling.grouping import stacks
from bridge.culling.grouping.shoots import sequences, split_shoots
from bridge.culling.rules import RULES
from tests.support.shots import face, shot, stacked


def test_twins_stack_and_scenes_do_not_even_with_one_timestamp():
    frames = [shot(f"{scene}{index}", scene=scene, drift=0.2) for scene in "ab" for index in range(2)]
    assert stacked(frames) == [["a0", "a1"], ["b0", "b1"]]


def test_without_times_frames_stack_by_what_they_show_however_they_are_named():
    frames = [shot(f"{index:03}", scene=index % 100, drift=0.2, taken=None) for index in range(200)]
    assert stacked(frames) == [[f"{index:03}", f"{index + 100}"] for index in range(100)]


def test_a_longer_pause_asks_for_a_closer_likeness():
    assert len(stacked([shot("a", drift=0.6), shot("b", drift=0.6, taken=1)])) == 1
    assert len(stacked([shot("a", drift=0.6), shot("b", drift=0.6, taken=60)])) == 2


def test_the_reach_setting_changes_the_stacks():
    assert len(stacked([shot("a", drift=0.6), shot("b", drift=0.6, taken=1)], stack_reach=0.2)) == 2


def test_each_camera_is_ordered_by_its_own_fractions_of_a_second_past_the_counter():
    names = ["DSC_9998", "DSC_9999", "DSC_0001", "DSC_0002"]
    first = [shot(name, taken=100 + index / 10, camera="one") for index, name in enumerate(names)]
    second = [shot(f"IMG_{index}", taken=100.05 + index / 10, camera="two") for index in range(3)]
    assert sequences(second[::-1] + first[::-1]) == [first, second]


def test_a_frame_that_lost_its_metadata_stays_with_its_neighbours():
    frames = [shot("1", camera="x", taken=1e9), shot("2", taken=None), shot("3", camera="x", taken=1e9 + 3)]
    assert split_shoots(frames) == [frames]
    assert stacked(frames) == [["1", "2", "3"]]


def test_a_night_parts_two_shoots_and_a_dinner_does_not():
    frames = [shot(str(hour), taken=hour * 3600.0) for hour in (10, 14, 18, 34)]
    assert split_shoots(frames) == [frames[:3], frames[3:]]


def test_other_people_before_the_same_backdrop_start_another_stack():
    frames = [shot(f"{index}", face("bride", 0.4), face(who, 0.6), taken=index) for index, who in enumerate("mmff")]
    assert stacked(frames) == [["0", "1"], ["2", "3"]]


def test_a_face_that_turns_away_does_not_split_a_stack():
    assert stacked([shot("0", face("a", 0.4), face("b", 0.6)), shot("1", face("a", 0.4), taken=2)]) == [["0", "1"]]


@pytest.mark.parametrize(("level", "count"), [(0, 2), (255, 1)])
def test_the_mask_tells_whether_someone_has_left(level, count):
    both, one = shot("0", face("a", 0.3), face("b", 0.7)), shot("1", face("a", 0.3), taken=2)
    mask = np.full((40, 40), 255, np.uint8)
    mask[:, 20:] = level
    one.analysis["subject"] = {"person": mask}
    assert len(stacked([both, one])) == count


def test_a_burst_is_one_stack_unless_its_people_change():
    frames = [shot(str(index), face(who), scene=index, taken=index, burst="x") for index, who in enumerate("aabb")]
    assert stacked([*frames, shot("4", face("b"), scene=3, taken=4, burst="y")]) == [["0", "1"], ["2", "3"], ["4"]]


def test_brackets_stay_together_however_unlike_they_look():
    frames = [shot(str(index), scene=index, taken=index, light=light) for index, light in enumerate([0, -2, 2] * 2)]
    assert stacked(frames) == [["0", "1", "2"], ["3", "4", "5"]]


def test_a_meter_that_wanders_is_no_bracket():
    frames = [shot(str(index), scene=index, taken=index, light=light) for index, light in enumerate([0, 0.33, 1.3])]
    assert len(stacked(frames)) == 3


def test_a_time_lapse_is_cut_into_stacks_of_bounded_size():
    sizes = [len(stack) for stack in stacked([shot(str(index), taken=index) for index in range(700)])]
    assert sum(sizes) == 700
    assert RULES.stacks.largest / 4 <= min(sizes) <= max(sizes) <= RULES.stacks.largest


def test_without_the_embedding_every_photo_stands_alone():
    frames = [shot("a"), shot("b", taken=1)]
    for frame in frames:
        del frame.analysis["embedding"]
    assert stacked(frames) == [["a"], ["b"]]


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | st.integers(0, 200)), max_size=25), st.randoms())
def test_order_does_not_matter_and_every_shot_is_in_one_stack(specs, random):
    frames = [shot(str(index), scene=scene, drift=0.5, taken=taken) for index, (scene, taken) in enumerate(specs)]
    result = stacked(frames)
    assert stacked(random.sample(frames, len(frames))) == result
    assert sorted(name for stack in result for name in stack) == sorted(frame.id for frame in frames)


@given(st.integers(0, 1000), st.integers(2, 30))
def test_the_linkage_agrees_with_scipy(seed, count):
    distances = pdist(np.random.default_rng(seed).random((count, 2)))
    theirs = fcluster(linkage(distances, "average"), 0.3, "distance")
    expected = sorted(np.flatnonzero(theirs == label).tolist() for label in set(theirs))
    assert stacks._average_linkage(squareform(distances), 0.3) == expected


def test_a_much_closer_frame_is_another_picture():
    frames = [
        shot(str(index), face(width=one), drift=0.4, taken=5 * index) for index, one in enumerate((0.1, 0.11, 0.2))
    ]
    assert stacked(frames) == [["0", "1"], ["2"]]
