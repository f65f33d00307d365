import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from bridge.photos.frame import Frame
from bridge.submodels.scene import framing

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12))


def block(left, top, right, bottom):
    mask = np.zeros((24, 36), bool)
    mask[top:bottom, left:right] = True
    return framing.placement(mask)


def test_a_subject_in_the_middle_is_centred_and_balanced():
    found = block(14, 6, 22, 18)
    assert found["centre"] == pytest.approx([0.5, 0.5])
    assert [found[name][0] for name in ("centring", "balance", "thirds")] == pytest.approx([1, 1, 0], abs=1e-6)
    assert found["headroom"] == pytest.approx([0.25])
    assert not found["cut"].any()


def test_a_subject_on_a_third():
    found = block(9, 6, 15, 18)
    assert found["thirds"] == pytest.approx([1])
    assert found["balance"] == pytest.approx([0])


def test_the_edges_that_cut_a_subject_are_named_without_any_face():
    assert block(30, 0, 36, 18)["cut"].tolist() == [0, 1, 1, 0]


def test_half_a_face_at_the_edge():
    boxes = np.array([[-0.05, 0.2, 0.05, 0.4], [0.4, 0.2, 0.5, 0.4]], np.float32)
    analysis = {"subject": {"subject": np.zeros((4, 8), np.uint8)}, "faces": {"box": boxes}}
    found = framing.measure(Frame(np.zeros((100, 200, 3), np.uint8)), analysis)
    assert found["faces_cut"] == pytest.approx([0.5, 0])


@given(masks)
def test_every_measure_lies_between_0_and_1(mask):
    for values in framing.placement(mask).values():
        assert ((values > -1e-6) & (values < 1 + 1e-6)).all()


@given(masks)
def test_a_mirror_image_is_framed_as_well(mask):
    straight, mirrored = framing.placement(mask), framing.placement(mask[:, ::-1])
    for name in ("centring", "thirds", "balance", "headroom"):
        assert straight[name] == pytest.approx(mirrored[name], abs=1e-6)
    assert straight["cut"].tolist() == mirrored["cut"][[2, 1, 0, 3]].tolist()
