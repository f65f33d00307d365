import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from bridge.photos.frame import Frame, patch_to_frame


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_view_is_upright_as_pillow_has_it(orientation):
    stored = np.random.default_rng(0).integers(0, 255, (8, 12, 3), np.uint8)
    image = Image.fromarray(stored)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    upright, frame = np.asarray(ImageOps.exif_transpose(image)), Frame(stored, orientation)
    assert np.array_equal(frame.fitted(100), upright)
    assert np.array_equal(frame.patch(4, 3, 4, 4), upright[1:5, 2:6])


@given(st.floats(40, 400), st.floats(-math.pi, math.pi))
def test_a_point_of_a_patch_maps_back_to_the_frame(side, roll):
    pixels = np.zeros((600, 800, 3), np.uint8)
    pixels[296:304, 406:414] = 255
    light = Frame(pixels).patch(403, 297, side, 96, roll)[..., 0].astype(float)
    middle = [(light.sum(axis) @ (np.arange(96) + 0.5)) / light.sum() for axis in (0, 1)]
    assert (patch_to_frame(403, 297, side, 96, roll) @ [*middle, 1])[:2] == pytest.approx((410, 300), abs=0.5)
