import os
import sys
from pathlib import Path

import pytest

from bridge.photos.scan import is_photo, scan, true_path
from tests.support.photo_files import write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and pipes")

PHOTOS = ["a.ARW", "b.Jpg", "card/DCIM/c.cr3", "Größe/写真.HIF", "folder.jpg/d.tiff"]
CLUTTER = [
    *("._a.ARW", ".DS_Store", "a.MOV", "a.xmp", "b.Jpg.xmp", "notes.txt", "@eaDir/a.ARW/thumb.jpg"),
    *("Wedding Previews.lrdata/0/a.jpg", "x.LRDATA/a.dng", "CaptureOne/Cache/a.jpg", "captureone/a.jpg"),
    *(".Trashes/a.jpg", "$RECYCLE.BIN/a.jpg", "__MACOSX/a.jpg", "PRIVATE/M4ROOT/THMBNL/C0001T01.JPG"),
]


def listed(*roots):
    return [found.path for found in scan(roots).files]


def test_clutter_is_skipped_without_noise(tmp_path):
    paths = {name: write(tmp_path / name, b"123") for name in PHOTOS + CLUTTER}
    result = scan([tmp_path])
    assert [found.path for found in result.files] == sorted((paths[name] for name in PHOTOS), key=str)
    assert result.unreadable == []
    assert all(found[1:] == (3, found.path.stat().st_mtime_ns) for found in result.files)
    assert [name for name, path in paths.items() if is_photo(path, tmp_path)] == PHOTOS


def test_a_root_is_read_whatever_its_name(tmp_path):
    photo = write(tmp_path / ".hidden" / "a.jpg", b"1")
    assert listed(photo.parent) == listed(photo) == [photo]
    assert is_photo(photo, photo.parent)


def test_overlapping_roots_list_a_file_once(tmp_path):
    photo = write(tmp_path / "day" / "a.jpg", b"1")
    assert listed(photo, tmp_path, photo.parent, tmp_path) == [photo]


@posix
def test_links_are_followed_once_and_loops_end(tmp_path):
    inside, outside = write(tmp_path / "root/z/a.jpg", b"1"), write(tmp_path / "elsewhere/b.jpg", b"2")
    (tmp_path / "root/z/loop").symlink_to(tmp_path / "root")
    (tmp_path / "root/alias").symlink_to(inside.parent)
    (tmp_path / "root/card").symlink_to(outside.parent)
    (tmp_path / "root/self").symlink_to("self")
    assert listed(tmp_path / "root") == [tmp_path / "root/card/b.jpg", inside]


@posix
def test_what_cannot_be_read_is_reported_and_a_pipe_is_not_a_photo(tmp_path):
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.jpg")
    result = scan([tmp_path, tmp_path / "unplugged"])
    assert result.files == []
    assert {path.name for path, cause in result.unreadable if "No such file" in cause} == {"gone.jpg", "unplugged"}


def test_a_path_takes_the_spelling_of_a_disk_that_ignores_letter_case(tmp_path, monkeypatch):
    real = tmp_path.resolve() / "Café" / "Day One"
    real.mkdir(parents=True)
    typed = tmp_path / "cafe\N{COMBINING ACUTE ACCENT}" / "DAY ONE" / "new"
    if not typed.parent.exists():
        assert true_path(typed) == tmp_path.resolve() / typed.relative_to(tmp_path)
        monkeypatch.setattr(Path, "exists", lambda path: True)
    assert true_path(typed) == real / "new"


def test_other_pictures_are_counted_and_exports_are_skipped_unless_named(tmp_path):
    for name in (
        "a.WebP",
        "b.PSD",
        "._b.psd",
        "c.mov",
        "darktable_exported/a.jpg",
        "out/a.jpg",
        "out/.cullbridge-export",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = scan([tmp_path])
    assert ([file.path.name for file in found.files], found.left_out) == (["a.WebP"], [tmp_path / "b.PSD"])
    assert len(scan([tmp_path / "darktable_exported"]).files) == 1
    assert [is_photo(tmp_path / "out/a.jpg", root) for root in (tmp_path, tmp_path / "out")] == [False, True]
