from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.grouping.chapters import ChapterSettings, find_chapters
from bridge.culling.grouping.clocks import clock_offsets
from bridge.culling.shot import Shot
from tests.support.shots import direction

PARTS = ("ready", "ceremony", "portraits", "dinner")


def frame(part, index, taken, camera="Body 1"):
    """Frames of a part are loosely alike, and more so within a few minutes."""
    pooled = direction("all", 96) + direction(part, 96) + 0.7 * direction((part, index // 5), 96)
    name = f"{PARTS.index(part)}-{index:03}-{camera}"
    return Shot(name, name, {"embedding": {"pooled": pooled + direction(name, 96)}}, camera, taken)


def day(camera="Body 1", error=0.0, every=1):
    """No pause parts one chapter from the next."""
    return [
        frame(part, index, 40.0 * (60 * number + index) + error, camera)
        for number, part in enumerate(PARTS)
        for index in range(0, 60, every)
    ]


def misplaced(shots, **settings):
    chapters = find_chapters(shots, ChapterSettings(**settings))
    return sum(chapter != int(id[0]) for id, chapter in chapters.items())


def test_a_change_of_scene_starts_a_chapter():
    assert misplaced(day()) == 0


def test_photos_without_times_go_by_name_and_content():
    assert misplaced([replace(shot, taken=None) for shot in day()]) == 0


def test_a_long_pause_starts_a_chapter_even_without_embeddings():
    shots = [replace(shot, analysis={}, taken=shot.taken + 3600 * int(shot.id[0])) for shot in day()]
    assert misplaced(shots) == 0


def test_a_burst_is_no_chapter():
    burst = [replace(frame("dinner", 0, 1000 + n / 10), id=f"0-burst-{n}") for n in range(200)]
    assert misplaced(day() + burst) == 0


@pytest.mark.parametrize("error", [0, 300, -3600, 9000])
def test_a_second_shooters_clock_is_put_right(error):
    shots = day() + day("Other 2", error, every=2)
    assert clock_offsets(shots, {}) == {"Body 1": 0, "Other 2": pytest.approx(-error, abs=60)}
    assert misplaced(shots) <= 6


def test_cameras_that_saw_different_things_are_left_alone():
    shots = [replace(shot, camera="Other 2") if shot.id >= "2" else shot for shot in day()]
    assert set(clock_offsets(shots, {}).values()) == {0}


@pytest.mark.parametrize("name", ["Other 2", "other", "2", "OTHER_2"])
def test_a_given_offset_overrules_the_estimate(name):
    shots = day() + day("Other 2", 3600, every=2)
    assert clock_offsets(shots, {name: -5}) == {"Body 1": 0, "Other 2": -5}
    assert misplaced(shots, clock_offsets={name: -5}) > 30


def test_an_offset_given_for_the_main_camera_is_not_undone():
    assert clock_offsets(day() + day("Other 2", 3600, 2), {"Body": 3600}) == {"Body 1": 3600, "Other 2": 0}


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.none() | st.floats(0, 2e4), st.sampled_from("AB")), max_size=40))
def test_every_photo_gets_a_chapter_whatever_the_order(frames):
    shots = [frame(part, index, taken, camera) for index, (part, taken, camera) in enumerate(frames)]
    chapters = find_chapters(shots, ChapterSettings())
    assert chapters.keys() == {shot.id for shot in shots}
    assert list(chapters.values()) == sorted(chapters.values())
    assert find_chapters(shots[::-1], ChapterSettings()) == chapters
