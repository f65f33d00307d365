from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bridge.photos.frame import Frame
from bridge.submodels.focus import sharpness
from tests.support import needs, spoil
from tests.support.portraits import analysed

BLUR, AT_LEAST, SHAKE = range(3)
MIDDLE = np.array([[1 / 3, 0, 2 / 3, 1]])


@cache
def photo():
    """1536 by 512 pixels, with a portrait in the middle third. The net saw none of the three in training."""
    data = needs.module("skimage.data")
    parts = [data.stereo_motorcycle()[0][:, 120:620], data.astronaut(), data.coffee()[:, 100:500]]
    return Image.fromarray(np.hstack([cv2.resize(part, (512, 512), interpolation=cv2.INTER_CUBIC) for part in parts]))


@cache
def surroundings():
    mask = np.zeros((12, 36), np.uint8)
    mask[:, 12:24] = 255
    return {"faces": analysed(np.asarray(photo()), "faces")["faces"], "subject": {"subject": mask}}


def measured(picture):
    found = sharpness.measure(Frame(np.asarray(picture)), surroundings())
    return found | {"face": found["faces"][surroundings()["faces"]["confidence"].argmax()]}


@pytest.mark.parametrize("region", ["sharpest", "subject", "face"])
@pytest.mark.parametrize(
    "spoiled", [spoil.blurred, lambda one, size: spoil.streaked(one, 3.5 * size, 0.6)], ids=["defocus", "shake"]
)
def test_more_blur_reads_as_more(region, spoiled):
    pictures = [photo()] + [spoiled(photo(), size) for size in (0.6, 1.2, 2.5, 5)]
    blurs = [measured(picture)[region][BLUR] for picture in pictures]
    assert np.all(np.diff(blurs) > 0), blurs


@pytest.mark.parametrize("scale", [0.6, 1, 2])
def test_blur_is_in_thousandths_of_the_picture_at_any_file_size(scale):
    picture = photo().resize((round(1536 * scale), round(512 * scale)))
    found = measured(spoil.blurred(picture, 3))
    assert [found[region][BLUR] for region in ("sharpest", "subject", "face")] == pytest.approx([3] * 3, rel=0.35)


@pytest.mark.parametrize("angle", [0, 0.8, 1.57, 2.5])
def test_shake_is_told_from_defocus(angle):
    assert measured(spoil.streaked(photo(), 12, angle))["sharpest"][SHAKE] > 0.8
    assert measured(spoil.blurred(photo(), 2 + angle))["sharpest"][SHAKE] < 0.2


@pytest.mark.parametrize(
    "change",
    [
        lambda one: spoil.grainy(one, 12, np.random.default_rng(0)),
        lambda one: spoil.exposed(one, -4),
        lambda one: spoil.exposed(one, 1.5),
        lambda one: one.point(lambda level: 110 + level // 4),
        lambda one: one.convert("L").convert("RGB"),
    ],
    ids=["noise", "dark", "bright", "haze", "black and white"],
)
def test_light_and_noise_neither_hide_blur_nor_feign_it(change):
    for region in ("sharpest", "face"):
        assert measured(change(photo()))[region][AT_LEAST] < 0.6
        assert measured(change(spoil.blurred(photo(), 3)))[region][AT_LEAST] > 1


def test_noise_is_measured():
    levels = [measured(spoil.grainy(photo(), level, np.random.default_rng(0)))["noise"][0] for level in (0, 6, 15)]
    assert levels[0] < levels[1] < levels[2]


@pytest.mark.parametrize(
    "behind", [lambda one: spoil.blurred(one, 5), lambda one: spoil.streaked(one, 30, 0)], ids=["shallow", "pan"]
)
def test_a_soft_background_is_no_fault(behind):
    found = measured(spoil.patched(behind(photo()), photo(), MIDDLE))
    assert max(found[region][BLUR] for region in ("sharpest", "subject", "face")) < 0.7


def test_a_sharp_background_does_not_speak_for_a_soft_subject():
    found = measured(spoil.patched(photo(), spoil.blurred(photo(), 3), MIDDLE))
    assert found["sharpest"][BLUR] < 0.7 < 1.4 < min(found["subject"][AT_LEAST], found["face"][AT_LEAST])


def test_sharp_clothes_do_not_speak_for_a_soft_face():
    found = measured(spoil.patched(photo(), spoil.blurred(photo(), 2.5), surroundings()["faces"]["box"]))
    assert found["subject"][BLUR] < 0.8 < 1.3 < found["face"][AT_LEAST]


def test_a_small_preview_says_how_little_it_can_show():
    small = measured(photo().resize((384, 128), Image.Resampling.LANCZOS))
    assert small["limit"] == pytest.approx(4 * measured(photo())["limit"])
    assert small["sharpest"][AT_LEAST] < 0.6


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 8), st.sampled_from([1, 256]))
def test_any_picture_gets_finite_figures(rows, columns, orientation, levels):
    pixels = np.random.default_rng(rows).integers(0, levels, (rows, columns, 3), np.uint8)
    for analysis in ({}, surroundings()):
        found = sharpness.measure(Frame(pixels, orientation), analysis)
        assert all(np.isfinite(array).all() for array in found.values())
        assert ("faces" in found) == bool(analysis)
