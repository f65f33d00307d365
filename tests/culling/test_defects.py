"""Blur faults from real pixels, through the real networks."""

from functools import cache

import numpy as np
import pytest
from PIL import Image

from bridge.culling.people.people import casts
from bridge.culling.scoring.defects import defects
from bridge.culling.shot import Shot
from tests.support import hard_blur, needs, spoil
from tests.support.portraits import analysed


@cache
def photo(name):
    return Image.fromarray(getattr(needs.module("skimage.data"), name)())


def faults(picture):
    shot = Shot("", "", analysed(np.asarray(picture), "sharpness", "exposure"))
    return {defect.reason: defect.fatal for defect in defects(shot.features, casts([shot])[0])}


@pytest.mark.parametrize("draw", [hard_blur.ripples, hard_blur.stripes, hard_blur.blinds])
@pytest.mark.parametrize("sky", [0, 400])
def test_a_texture_is_no_fault_with_or_without_a_sky(draw, sky):
    random = np.random.default_rng(5)
    for _ in range(3):
        picture = draw(random)
        picture.paste((190, 210, 235), (0, 0, picture.width, sky))
        assert faults(picture) == {}


@pytest.mark.parametrize("name", ["astronaut", "coffee"])
def test_plain_blur_rejects_and_says_its_cause(name):
    assert faults(photo(name)) == {}
    assert faults(spoil.streaked(photo(name), 35, 0.6)) == {"blurred by movement": True}
    assert all(faults(spoil.blurred(photo(name), 6)).values()) and faults(spoil.blurred(photo(name), 6))


def test_a_small_portrait_that_is_smoothed_by_a_pixel_is_not_rejected():
    assert not any(faults(spoil.blurred(photo("astronaut"), 2)).values())


def test_smeared_people_before_a_sharp_room_are_a_fault():
    person = analysed(np.asarray(photo("astronaut")), "subject")["subject"]["person"]
    picture = photo("astronaut").resize((1024, 1024), Image.Resampling.LANCZOS)
    (reason,) = faults(hard_blur.smeared(picture, person, np.random.default_rng(0)))
    assert reason.endswith("blurred by movement")


def test_the_trail_behind_a_flash_is_a_fault():
    picture = Image.fromarray(needs.module("skimage.data").stereo_motorcycle()[0]).resize((1482, 1000))
    random = np.random.default_rng(0)
    assert sum("blurred by movement" in faults(hard_blur.dragged(picture, random)) for _ in range(4)) >= 3
