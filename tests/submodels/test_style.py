import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from tests.support.portraits import analysed, group_photo


def style(picture):
    return analysed(np.clip(picture, 0, 255).astype(np.uint8), "style")["style"]


def test_black_and_white_and_sepia_are_monochrome_and_dim_colour_is_not():
    grey = group_photo().mean(2, keepdims=True)
    assert style(grey * [1, 1, 1])["monochrome"] == 1
    assert style(grey * [1, 0.9, 0.75])["monochrome"] > 0.9
    assert style(group_photo())["monochrome"] == 0
    assert style(group_photo() * 0.4)["monochrome"] < 0.5


@pytest.mark.parametrize(
    ("measure", "gain", "offset"),
    [
        ("warmth", [1.15, 1, 0.85], 0),
        ("tint", [1, 0.8, 1], 0),
        ("brightness", 1, 40),
        ("highlights", 1.5, 0),
        ("shadows", 0.5, 0),
        ("contrast", 1.5, -64),
        ("saturation", 1, -40),
    ],
)
def test_an_edit_raises_its_measure(measure, gain, offset):
    photo = group_photo().astype(float)
    assert style(photo * gain + offset)[measure] > style(photo)[measure] + 0.03


def test_gram_matrices_follow_the_look_and_not_the_layout():
    photo = group_photo()
    original, moved = style(photo), style(np.roll(photo, photo.shape[1] // 2, axis=1))
    for name, restyled in (("colour_gram", photo[..., ::-1]), ("texture_gram", cv2.GaussianBlur(photo, (0, 0), 5))):
        apart = [np.linalg.norm(other[name] - original[name]) for other in (moved, style(restyled))]
        assert apart[1] > 2 * apart[0]


@given(arrays(np.uint8, (2, 3, 3)))
def test_any_picture_gives_finite_numbers(picture):
    assert all(np.isfinite(values).all() and values.dtype == np.float32 for values in style(picture).values())
