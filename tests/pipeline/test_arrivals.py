import shutil

import pytest

from bridge.daemon.watching import reconcile
from bridge.library import Keep
from bridge.photos.scan import present
from bridge.pipeline import scan
from bridge.pipeline.changes.arrivals import add_files
from tests.support import needs
from tests.support.shoots import culled, frame, shoot, snapshot


def test_one_at_a_time_in_any_order_ends_as_all_at_once(session, tmp_path):
    files = sorted(shoot(tmp_path).iterdir())
    for path in files[::-2] + files[1::2]:
        list(add_files(session, tmp_path, [path]))
    before = snapshot(tmp_path)
    culled(session, tmp_path)
    assert snapshot(tmp_path) == before


def test_a_raw_joins_the_jpeg_that_came_before_it(session, tmp_path):
    jpeg = frame(tmp_path / "a.jpg", second=None, camera="NIKON D7100")
    (first,) = add_files(session, tmp_path, [jpeg])
    raw = tmp_path / "a.NEF"
    raw.write_bytes(next(needs.shared("camera/raw").glob("*preview-only*.[nN][eE][fF]")).read_bytes() + bytes(40 << 20))
    (second,) = add_files(session, tmp_path, [raw])
    assert second.photo.capture.files == [str(raw), str(jpeg)]
    assert (second.photo.verdict, len(session.executor.measured)) == (first.photo.verdict, 1)
    assert (tmp_path / "a.xmp").exists()


def test_a_second_camera_joins_the_shoot(session, tmp_path):
    (first,) = add_files(session, tmp_path, [frame(tmp_path / "a.jpg")])
    (second,) = add_files(session, tmp_path, [frame(tmp_path / "b.jpg", "rocket", 900, camera="Two")])
    (next_week,) = add_files(session, tmp_path, [frame(tmp_path / "c.jpg", "chelsea", 7 * 86_400)])
    assert first.photo.shoot == second.photo.shoot != next_week.photo.shoot


def test_an_arrival_leaves_the_quota_of_other_stacks_alone(session, tmp_path):
    culled(session, shoot(tmp_path, frames=2), keep=Keep(5))
    before = snapshot(tmp_path)
    list(add_files(session, tmp_path, [frame(tmp_path / "new.jpg", "rocket", 400)]))
    del before["cullbridge.jsonl"]
    assert before.items() <= snapshot(tmp_path).items()


@pytest.mark.parametrize("count", [1, 5])
def test_culling_a_selection_again_leaves_the_quota_as_it_was(session, tmp_path, count):
    culled(session, shoot(tmp_path, frames=2), keep=Keep(count))
    before = snapshot(tmp_path)
    assert len(list(add_files(session, tmp_path, tmp_path.glob("*.jpg"), again=True))) == 6
    assert snapshot(tmp_path) == before


def test_another_picture_under_the_same_name_replaces_the_photo(session, tmp_path):
    list(add_files(session, tmp_path, [frame(tmp_path / "a.jpg")]))
    (outcome,) = add_files(session, tmp_path, [frame(tmp_path / "a.jpg", "rocket")])
    assert session.store.photos.ids_under(tmp_path) == [outcome.photo.id]


def test_an_imported_copy_gets_its_verdict_and_a_stranger_does_not(session, tmp_path):
    verdict = culled(session, shoot(tmp_path / "card", ["coffee"], frames=2))["coffee1"]
    stranger = frame(tmp_path / "library" / "other.jpg", "rocket")
    copy = tmp_path / "library" / "Wedding-0001.jpg"
    shutil.copy(tmp_path / "card" / "coffee1.jpg", copy)
    (outcome,) = reconcile.adopt(session, [copy, stranger])
    assert outcome.photo.verdict == verdict
    assert [path.name for path in copy.parent.glob("*.xmp")] == ["Wedding-0001.jpg.xmp"]


def test_a_spared_file_stays_so_through_a_rename_until_it_is_culled(session, tmp_path):
    old = frame(tmp_path / "old.jpg")
    session.store.ignored.add(present([old]))
    renamed = old.rename(tmp_path / "renamed.jpg")
    assert session.store.ignored.others(present([renamed])) == []
    culled(session, tmp_path)
    again = present([renamed.rename(tmp_path / "again.jpg")])
    assert session.store.ignored.others(again) == again


def test_an_arrival_has_its_record_looked_up_and_read_once(session, tmp_path, monkeypatch):
    culled(session, shoot(tmp_path, ["coffee"], frames=2))
    new, asked, read = frame(tmp_path / "new.jpg", second=2, shift=2), [], scan.read_records
    for module in ("scan", "analyse", "changes.arrivals", "shoots.batches"):
        monkeypatch.setattr(
            f"bridge.pipeline.{module}.read_records", lambda on, files: asked.extend(files) or read(on, files)
        )
    list(add_files(session, tmp_path, [new]))
    assert [file.path for file in asked].count(new) == session.executor.described.count(new) == 1
