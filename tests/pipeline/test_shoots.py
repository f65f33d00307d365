"""One job is one shoot: by an option, by merging, or by fixing a camera's clock."""

import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from bridge import library
from bridge.errors import CullbridgeError
from bridge.library import Keep
from bridge.pipeline.cull import quota_of
from bridge.pipeline.shoots import batches
from bridge.pipeline.shoots.edits import take_in
from bridge.pipeline.shoots.notices import Spans
from bridge.store.shoot_names import shoot_names
from tests.support.shoots import SCENES, cullbridge, culled, frame, keepers, rows

DAY, YEAR = 86400, 365 * 86400


def days(folder):
    for number, scene in enumerate([*SCENES, "immunohistochemistry", "hubble_deep_field"]):
        frame(folder / f"day{number // 2}-{scene}.jpg", scene, number // 2 * DAY + number * 600)
    return folder.resolve()


def two_cameras(folder, out):
    for number, scene in enumerate(SCENES):
        frame(folder / f"a{number}.jpg", scene, number * 600, camera="First")
    for number, scene in enumerate(SCENES[:3]):
        frame(folder / f"b{number}.jpg", scene, number * 600 + out + 2 * number, shift=9, camera="Second")
    return folder.resolve()


def shoots(session, folder):
    return sorted(session.store.photos.shoots([folder]), key=lambda shoot: shoot.start)


def members(session, folder):
    photos = session.store.photos
    return [[Path(one.capture.path).stem for one in photos.in_shoot(shoot.id)] for shoot in shoots(session, folder)]


def photo(session, path):
    return session.store.photos.ids_under(path)[0]


def test_the_command_says_why_a_folder_is_several_shoots_and_can_make_it_one(tmp_path):
    folder = days(tmp_path / "wedding")
    said = cullbridge("cull", folder, "--workers", 1).stdout
    assert "3 shoots, because there are pauses of more than 6 hours" in said and "2 June 2024" in said
    one = rows(cullbridge("cull", folder, "--one-shoot", "--json", "--keep", 2))
    assert len({row["shoot"] for row in one}) == 1 and [row["bucket"] for row in one].count("keep") == 2
    frame(folder / "card 2" / "later.jpg", "rocket", 5 * DAY, shift=5)
    again = rows(cullbridge("cull", folder, "--json", "--workers", 1))
    assert [row["shoot"] for row in again] == [one[0]["shoot"]] * 7


def test_merges_splits_and_names_outlast_a_cull_and_keep_the_number_of_keepers(session, tmp_path):
    folder = days(tmp_path / "wedding")
    culled(session, folder, keep=Keep(4))
    first, second, third = (shoot.id for shoot in shoots(session, folder))
    assert list(shoot_names(session.store, shoots(session, folder)).values()) == [
        f"wedding ({place} of 3)" for place in (1, 2, 3)
    ]
    library.rename_shoot(session, first, " Anna  and Ben ")
    assert list(library.merge_shoots(session, [first, second, third])) == [first]
    assert len(keepers(culled(session, folder))) == 4 == quota_of(session, first)
    assert shoot_names(session.store, shoots(session, folder)) == {first: "Anna and Ben"}

    library.split_shoot(session, first, photo(session, folder / "day0-coffee.jpg"))
    assert len(keepers(culled(session, folder))) == 4
    assert list(map(len, members(session, folder))) == [1, 5]
    library.split_shoot(session, shoots(session, folder)[1].id)
    assert len(keepers(culled(session, folder))) == 4
    assert list(map(len, members(session, folder))) == [1, 1, 2, 2]
    with pytest.raises(CullbridgeError, match="begins with that photo"):
        library.split_shoot(session, first, photo(session, folder / "day0-astronaut.jpg"))


@pytest.mark.parametrize("out", [11 * 3600, -20 * YEAR])
def test_a_wrong_clock_is_noticed_and_two_frames_fix_it_for_that_job_alone(session, tmp_path, out):
    folder = two_cameras(tmp_path / "job", out)
    culled(session, folder)
    photos = [one for shoot in shoots(session, folder) for one in session.store.photos.in_shoot(shoot.id)]
    (notice,) = library.notices.clock_notices(session, Spans(photos).all.values())
    assert "Second" in notice and ("11 hours after" if out > 0 else "20 years before") in notice
    sides = ([one.capture for one in photos if name in one.capture.camera] for name in ("First", "Second"))
    pair = session.store.photos.get(library.notices.likely_pair(session, *sides)).values()
    assert len({Path(one.capture.path).stem[1] for one in pair}) == 1

    wrong = photo(session, folder / "b0.jpg")
    library.fix_clock(session, photo(session, folder / "a0.jpg"), wrong)
    in_order = ["a0", "b0", "a1", "b1", "a2", "b2", "a3"]
    assert members(session, folder) == [in_order]
    list(library.add_files(session, folder, [frame(folder / "b3.jpg", "rocket", 1805 + out, 9, camera="Second")]))
    other = frame(tmp_path.resolve() / "other job" / "c.jpg", "rocket", out + 7, 4, camera="Second").parent
    culled(session, folder)
    culled(session, other)
    assert members(session, folder) == [[*in_order, "b3"]]
    assert abs(shoots(session, other)[0].start - shoots(session, folder)[0].start - out) < 10

    library.unfix_clock(session, wrong)
    assert list(map(len, members(session, folder))) == [4, 4]


def test_chapters_follow_a_fixed_clock(session, tmp_path):
    folder = two_cameras(tmp_path / "job", -20 * YEAR)
    culled(session, folder)
    library.fix_clock(session, photo(session, folder / "a0.jpg"), photo(session, folder / "b0.jpg"))
    told = rows(cullbridge("topics", folder, "--chapters", "--json", "--workers", 1))
    assert len(told) == 7 and len({row["shoot"] for row in told}) == 1
    assert {(Path(row["path"]).name[0], row["clock_offset"]) for row in told} == {("a", 0), ("b", 20 * YEAR)}
    said = cullbridge("topics", folder, "--chapters").stdout
    assert f"Second: clock moved by +{20 * YEAR} seconds (about 20 years)" in said


@contextmanager
def elsewhere(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home))
        with library.open_session(workers=1) as session:
            yield session


def arranged(session, folder):
    found = shoots(session, folder)
    names = shoot_names(session.store, found)
    return members(session, folder), [(names[one.id], one.start, quota_of(session, one.id)) for one in found]


@pytest.mark.parametrize("files_a_part", [5000, 2])
def test_merges_splits_names_and_clock_fixes_travel_with_the_folder(session, tmp_path, monkeypatch, files_a_part):
    monkeypatch.setattr(batches, "FILES_A_PART", files_a_part)
    folder, copy = two_cameras(tmp_path / "job", -20 * YEAR), tmp_path.resolve() / "laptop" / "job"
    frame(folder / "next day" / "c.jpg", "hubble_deep_field", DAY, camera="First")
    culled(session, folder)
    wrong = photo(session, folder / "b0.jpg")
    library.fix_clock(session, photo(session, folder / "a0.jpg"), wrong)
    (shoot,) = library.merge_shoots(session, [one.id for one in shoots(session, folder)])
    library.split_shoot(session, shoot, photo(session, folder / "a2.jpg"))
    library.set_quota(session, shoot, 1)
    library.rename_shoot(session, shoot, 'Zoë, "edition":1}')
    assert members(session, folder) == [["a0", "b0", "a1", "b1"], ["a2", "b2", "a3", "c"]]
    shutil.copytree(folder, copy)
    with elsewhere(tmp_path / "other home", monkeypatch) as other:
        culled(other, copy)
        assert arranged(other, copy) == arranged(session, folder)
        library.merge_shoots(other, [one.id for one in shoots(other, copy)])
        library.unfix_clock(other, wrong)
        library.rename_shoot(other, shoot, "")
        changed = arranged(other, copy)
    shutil.copytree(copy, folder, dirs_exist_ok=True)  # and back again
    culled(session, folder)
    assert arranged(session, folder) == changed and len(changed[0]) == 1


def test_a_copy_on_the_same_computer_keeps_its_clock_fix_and_stays_one_shoot(session, tmp_path):
    folder = two_cameras(tmp_path / "job", -20 * YEAR)
    culled(session, folder, one_shoot=True)
    library.fix_clock(session, photo(session, folder / "a0.jpg"), photo(session, folder / "b0.jpg"))
    copy = shutil.copytree(folder, tmp_path.resolve() / "archive")
    frame(copy / "later.jpg", "hubble_deep_field", 5 * DAY)
    culled(session, copy)
    assert members(session, copy) == [["a0", "b0", "a1", "b1", "a2", "b2", "a3", "later"]]


def test_a_clock_fix_that_comes_back_regroups_the_folder_without_a_cull(session, tmp_path, monkeypatch):
    folder, copy = two_cameras(tmp_path / "job", -20 * YEAR), tmp_path.resolve() / "laptop" / "job"
    culled(session, folder, keep=Keep(3))
    right, wrong = (photo(session, folder / name) for name in ("a0.jpg", "b0.jpg"))
    shutil.copytree(folder, copy)
    for change, count in (
        (partial(library.fix_clock, right=right, wrong=wrong), 1),
        (partial(library.unfix_clock, photo=wrong), 2),
    ):
        with elsewhere(tmp_path / "other home", monkeypatch) as other:
            culled(other, copy)
            change(other)
            changed = arranged(other, copy)
        shutil.copy(copy / "cullbridge.jsonl", folder)
        take_in(session, [folder])
        assert arranged(session, folder) == changed and len(changed[0]) == count
        assert take_in(session, [folder]) == []


def test_a_shoot_keeps_its_folder_s_name_when_another_folder_is_merged_into_it(session, tmp_path):
    for day, name in enumerate(("Smith", "second shooter")):
        culled(session, frame(tmp_path.resolve() / name / "a.jpg", SCENES[day], day * DAY).parent)
    library.merge_shoots(session, [one.id for one in shoots(session, tmp_path.resolve())])
    assert list(shoot_names(session.store, shoots(session, tmp_path.resolve())).values()) == ["Smith"]
