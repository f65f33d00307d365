import numpy as np
import pytest

from bridge.features import Levels
from bridge.photos.frame import Frame
from bridge.submodels.scene import exposure

LEFT_HALF = {
    "subject": {"subject": np.array([[255] * 10 + [0] * 10] * 10, np.uint8)},
    "faces": {"box": np.array([[0.1, 0.3, 0.3, 0.6]], np.float32)},
}


def levels(left, right, analysis=LEFT_HALF):
    pixels = np.empty((400, 600, 3), np.uint8)
    pixels[:, :300], pixels[:, 300:] = left, right
    found = exposure.measure(Frame(pixels), analysis)
    return {name: dict(zip(Levels._fields, row.ravel(), strict=False)) for name, row in found.items()}


def test_a_black_frame_differs_from_low_key():
    black, low_key = levels(2, 2)["frame"], levels(140, 2)["frame"]
    assert (black["black"], black["brightest"]) == pytest.approx((1, 2 / 255))
    assert (low_key["black"], low_key["brightest"]) == pytest.approx((0.5, 140 / 255))


def test_a_white_backdrop_does_not_count_against_the_subject():
    found = levels(180, 255)
    assert [found[part]["white"] for part in ("frame", "subject", "faces")] == pytest.approx([0.5, 0, 0])


def test_a_silhouette_is_a_black_subject_in_a_lit_frame():
    found = levels(0, 200)
    assert found["subject"]["black"] == found["faces"]["black"] == 1
    assert found["frame"]["highlights"] == pytest.approx(200 / 255)


@pytest.mark.parametrize(
    "colour", [(45, 28, 20), (255, 0, 0), (0, 0, 120)], ids=["dark skin", "red light", "blue light"]
)
def test_a_dark_or_strong_colour_has_lost_no_detail(colour):
    face = levels(colour, 128)["faces"]
    assert face["black"] == face["white"] == 0


def test_without_faces_or_a_subject():
    assert levels(9, 9, {}).keys() == {"frame", "extremes"}
    nothing = {"subject": {"subject": np.zeros((4, 4), np.uint8)}, "faces": {"box": np.zeros((0, 4), np.float32)}}
    found = exposure.measure(Frame(np.zeros((1, 1, 3), np.uint8)), nothing)
    assert {name: array.shape for name, array in found.items()} == {"frame": (7,), "extremes": (2,), "faces": (0, 7)}
