"""The camera's small copy stands in for the picture only when it shows it."""

import cv2
import numpy as np
import pytest

from bridge.errors import PhotoError
from bridge.photos.decode import decode
from tests.support.photo_files import exif, jpeg, nef, scene, sensor, with_copy, write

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
