import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bridge.inference import runtime
from bridge.submodels.papers.face_quality import INPUTS
from models.training import degrade
from tests.support.portraits import analysed, portraits


def quality(pictures, off=()):
    found = [analysed(picture, "face_quality", off=off)["face_quality"]["quality"] for picture in pictures]
    return np.median([one.max() for one in found if len(one)])


@pytest.mark.parametrize("off", [(), ("eyes",)])
def test_a_sharp_smile_to_the_camera_is_good_and_a_straight_face_is_not(off):
    assert quality(portraits(smiling=True), off) > 0.7
    assert quality(portraits(smiling=False), off) < 0.3


@pytest.mark.parametrize(
    "spoil",
    [
        lambda one: degrade.defocus(one, one.shape[1] / 45),
        lambda one: degrade.expose(one, -5),
        lambda one: degrade.expose(one, 3.5),
    ],
    ids=["blurred", "dark", "burnt"],
)
def test_a_spoilt_smile_is_bad(spoil):
    assert quality(map(spoil, portraits(smiling=True))) < 0.3


def test_a_face_that_reflects_half_the_light_is_still_well_exposed():
    assert quality(degrade.expose(one, -1) for one in portraits(smiling=True)) > 0.7


@given(
    arrays(np.float32, len(INPUTS), elements=st.floats(0, 1, width=32)),
    st.sampled_from(["blur", "closed"]),
    st.floats(0, 1),
)
def test_more_blur_or_closed_eyes_never_help(inputs, name, more):
    pair = np.stack([inputs, inputs])
    pair[1, INPUTS.index(name)] += more
    before, after = runtime.load("face_quality")(pair)[0]
    assert after <= before + 1e-6
