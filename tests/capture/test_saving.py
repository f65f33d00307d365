import errno
import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bridge.capture.saving import save_new


@pytest.fixture(params=["with links", "without links"], autouse=True)
def file_system(request, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if request.param == "without links":
        monkeypatch.setattr(os, "link", refuse)


def save(data, path):
    return save_new(io.BytesIO(data), path)


def test_another_picture_with_the_same_name_gets_the_next_and_the_same_picture_keeps_its_own(tmp_path):
    names = [save(data, tmp_path / "a.JPG").name for data in (b"one", b"two", b"one", b"two", b"six")]
    assert names == ["a.JPG", "a-2.JPG", "a.JPG", "a-2.JPG", "a-3.JPG"]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "a.JPG": b"one",
        "a-2.JPG": b"two",
        "a-3.JPG": b"six",
    }


def test_frames_saved_at_once_all_survive(tmp_path):
    frames = [str(number).encode() for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda data: save(data, tmp_path / "a.jpg"), frames))
    assert [path.read_bytes() for path in paths] == frames


@pytest.mark.parametrize("there", ["a.jpg.xmp", "a.nef.xmp", "A.XMP", "a.CR2", "a.nef"])
def test_a_pair_shares_its_name_with_no_other_photo_and_inherits_no_sidecar(tmp_path, there):
    (tmp_path / there).write_text("another photo's")
    for _ in range(2):
        jpeg = save(b"jpeg", tmp_path / "a.jpg")
        assert (jpeg.name, save_new(io.BytesIO(b"raw"), tmp_path / "a.nef", jpeg).name) == ("a-2.jpg", "a-2.nef")


def test_a_transfer_that_breaks_leaves_nothing(tmp_path):
    class Broken(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise ConnectionResetError
            return super().read(3)

    with pytest.raises(ConnectionResetError):
        save_new(Broken(b"whole frame"), tmp_path / "a.jpg")
    assert not list(tmp_path.iterdir())
