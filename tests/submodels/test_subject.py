import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bridge.submodels.scene.subject import choose_subject
from tests.support import needs
from tests.support.portraits import analysed, group_photo


def patches(*blocks):
    mask = np.zeros((28, 40), np.float32)
    for left, top, side, likelihood in blocks:
        mask[top : top + side, left : left + side] = likelihood
    return mask


def chosen(person, thing):
    return choose_subject(person, thing, stir=2 * thing)


def test_every_face_of_a_group_lies_on_the_mask():
    found = analysed(group_photo(), "faces")
    mask, mouths = found["subject"]["subject"], found["faces"]["mouth"]
    columns, rows = (mouths * mask.shape[::-1]).astype(int).T
    assert len(rows) >= 5
    assert (mask[rows, columns] > 127).all()
    assert found["subject"]["people"]
    assert 0.3 < found["subject"]["area"] < 0.85


@pytest.mark.parametrize("left", [20, 560])
def test_the_mask_follows_people_to_either_side(left):
    scene = cv2.resize(needs.module("skimage.data").rocket(), (900, 600))
    scene[280:, left : left + 320] = cv2.resize(needs.module("skimage.data").astronaut(), (320, 320))
    assert analysed(scene, "framing")["framing"]["centre"][0] == pytest.approx((left + 150) / 900, abs=0.08)


def test_without_people_the_main_object_is_the_subject():
    found = analysed(needs.module("skimage.data").coffee(), "framing")
    assert not found["subject"]["people"]
    assert 0.1 < found["subject"]["area"] < 0.7
    assert found["framing"]["centring"] > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (400, 600), (40, 3000)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_frame_has_no_subject(shape, level):
    assert analysed(np.full((*shape, 3), level, np.uint8), "subject")["subject"]["area"] == 0


def test_people_come_before_objects_unless_they_are_specks_beside_a_large_one():
    cake = patches((14, 8, 14, 0.9))
    assert chosen(patches((2, 2, 2, 0.99)), cake)["people"]
    assert not chosen(patches((2, 2, 2, 0.95)), cake)["people"]
    assert chosen(patches((2, 2, 2, 0.95)), patches())["people"]


def test_a_doubtful_person_is_no_subject_but_stays_for_the_face_finder():
    found = chosen(patches((2, 2, 8, 0.6)), patches())
    assert found["area"] == 0
    assert found["person"].max() > 127


def test_a_pair_of_rings_is_one_subject_and_clutter_in_a_corner_is_left_out():
    found = chosen(patches(), patches((13, 11, 5, 0.45), (22, 11, 5, 0.4), (0, 0, 5, 0.45)))
    assert found["area"] == pytest.approx([50 / (28 * 40)])
    assert not found["subject"][:5, :5].any()


def test_an_object_that_only_the_backbone_knows_is_found():
    found = choose_subject(patches(), patches(), stir=patches((15, 10, 8, 1.5)))
    assert found["area"] == pytest.approx([64 / (28 * 40)])


@given(arrays(np.float32, (3, 4, 6), elements=st.floats(0, 1, width=32)))
def test_area_is_that_of_the_stored_mask(masks):
    found = choose_subject(*masks)
    assert found["area"][0] == pytest.approx(np.mean(found["subject"] > 127))
