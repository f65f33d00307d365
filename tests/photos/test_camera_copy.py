"""The camera's small copy stands in for the picture only when it shows it."""

import cv2
import numpy as np
import psutil
import pytest

from bridge.errors import PhotoError
from bridge.photos import read_ahead
from bridge.photos.containers.embedded import embedded_jpegs
from bridge.photos.decode import decode
from bridge.photos.metadata.read import read_record
from tests.support.photo_files import exif, jpeg, nef, padded, scene, sensor, with_copy, write

PICTURE = cv2.resize(scene(size=(1200, 800)), (3600, 2400), interpolation=cv2.INTER_NEAREST)
SMALL = cv2.resize(PICTURE, (1620, 1080), interpolation=cv2.INTER_AREA)
FULL, COPY = jpeg(PICTURE), jpeg(SMALL)
HALVED = 1800


def width(tmp_path, data, name="a.jpg", **options):
    return decode(write(tmp_path / name, data), **options).width


def test_the_copy_is_used_for_analysis_and_thumbnails_but_not_for_a_closer_look(tmp_path):
    for name, data in (("a.jpg", with_copy(FULL, COPY)), ("a.nef", nef([COPY, FULL], sensor(1)))):
        assert [width(tmp_path, data, name, edge=edge) for edge in (400, 1600, 3000)] == [405, 1620, 3600]


EDITS = {
    "another picture": lambda: scene(1, (3600, 2400)),
    "cropped": lambda: PICTURE[200:, 300:].copy(),
    "cut to a square": lambda: PICTURE[:, 600:3000].copy(),
    "turned": lambda: np.rot90(PICTURE).copy(),
    "upside down": lambda: np.rot90(PICTURE, 2).copy(),
    "darker": lambda: cv2.convertScaleAbs(PICTURE, alpha=0.9),
    "black-and-white": lambda: cv2.merge([cv2.cvtColor(PICTURE, cv2.COLOR_RGB2GRAY)] * 3),
    "blurred": lambda: cv2.blur(PICTURE, (7, 7)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_stale_copy_is_ignored(tmp_path, edit):
    edited = jpeg(EDITS[edit]())
    expected = width(tmp_path, edited)
    assert width(tmp_path, with_copy(edited, COPY)) == expected
    assert width(tmp_path, nef([COPY, edited], sensor(1)), "a.nef") == expected


def test_a_retouch_is_known_by_the_editors_traces(tmp_path):
    assert width(tmp_path, with_copy(jpeg(PICTURE, exif=exif(software="GIMP 2.10")), COPY)) == HALVED
    without_jfif = COPY[:2] + COPY[20:]
    assert width(tmp_path, with_copy(FULL, without_jfif)) == HALVED


def test_a_gain_map_or_a_damaged_copy_is_ignored(tmp_path):
    assert width(tmp_path, with_copy(FULL, COPY, kind=0)) == HALVED
    assert width(tmp_path, with_copy(FULL, COPY)[:-5000]) == HALVED
    assert width(tmp_path, with_copy(FULL, COPY[:9000].ljust(len(COPY), b"\0"))) == HALVED


@pytest.mark.parametrize("bars", [(60, 60, 0, 0), (0, 0, 150, 150)])
def test_bars_are_cut_off(tmp_path, bars):
    barred = jpeg(cv2.copyMakeBorder(SMALL, *bars, cv2.BORDER_CONSTANT))
    for name, data in (("a.jpg", with_copy(FULL, barred)), ("a.nef", nef([barred, FULL], sensor(1)))):
        frame = decode(write(tmp_path / name, data))
        assert cv2.absdiff(frame.fitted(1620), SMALL).mean() < 3


@pytest.mark.parametrize("filler", [bytes(600), b"\xff" * 4096, b"U" * 4096, sensor(1, 4096), b""])
def test_a_good_copy_does_not_hide_a_damaged_picture(tmp_path, filler):
    data = with_copy(FULL, COPY)
    at = len(FULL) // 2
    with pytest.raises(PhotoError, match="damaged"):
        width(tmp_path, data[:at] + filler + data[at + (len(filler) or 4096) :])
    with pytest.raises(PhotoError, match="ends early"):
        width(tmp_path, data[:at])


@pytest.mark.skipif(not hasattr(psutil.Process, "io_counters"), reason="this system does not count the bytes read")
@pytest.mark.parametrize("read", [decode, read_ahead._read])
def test_of_a_raw_little_more_than_its_small_copy_is_read(tmp_path, read):
    def bytes_read():
        counters = psutil.Process().io_counters()
        return getattr(counters, "read_chars", counters.read_bytes)

    path = padded("preview-only-nikon-d7100.NEF", tmp_path)
    read_record(path)
    before = bytes_read()
    read(path)
    assert 1_000_000 < bytes_read() - before < 1_600_000


def test_a_cr3_has_its_full_size_jpeg_in_the_first_track(tmp_path):
    path = padded("preview-only-canon-r6.cr3", tmp_path)
    with path.open("r+b") as file:
        file.seek(0x78200)  # as its table of chunks says
        file.write(FULL)
        assert [one.edge for one in embedded_jpegs(file)] == [1620, 3600]


def test_the_copy_of_a_grainy_24_megapixel_picture_is_used(tmp_path):
    grainy = np.random.default_rng(0).integers(100, 160, (400, 6000, 3), np.uint8)
    copy = cv2.resize(grainy, (1620, 108), interpolation=cv2.INTER_AREA)
    assert width(tmp_path, with_copy(jpeg(grainy), jpeg(copy))) == 1620
