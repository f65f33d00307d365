import cv2
import numpy as np
import pytest

from benchmarks.emotion import ferplus_test
from bridge.features import EMOTIONS
from models.training import degrade
from tests import needs
from tests.portraits import analysed, group_photo, portraits


def tilted(picture):
    rows, columns = picture.shape[:2]
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((columns / 2, rows / 2), 25, 0.8), (columns, rows))


def test_accuracy_on_the_test_split_of_ferplus():
    needs.shared("faces/ferplus.npz")
    truth, guesses = ferplus_test()
    assert np.mean(truth == guesses) >= 0.82


@pytest.mark.parametrize(
    "change",
    [np.copy, tilted, lambda one: degrade.expose(one, -3), lambda one: degrade.defocus(one, 1.5)],
    ids=["as shot", "tilted", "dim", "soft"],
)
def test_smiles_are_happy_and_straight_faces_are_not(change):
    def happy(picture):
        return analysed(change(picture), "emotion")["emotion"]["average"][EMOTIONS.index("happy")] > 0.5

    assert sum(map(happy, portraits(smiling=True))) >= 9
    assert sum(map(happy, portraits(smiling=False))) <= 3


def test_a_row_for_each_face_and_their_average():
    found = analysed(group_photo(), "emotion")
    rows = found["emotion"]["faces"]
    assert rows.shape == (len(found["faces"]["box"]), 7)
    assert rows.sum(1) == pytest.approx(1, abs=1e-5)
    assert found["emotion"]["average"] == pytest.approx(rows.mean(0))


def test_no_faces_no_emotion():
    found = analysed(np.zeros((200, 300, 3), np.uint8), "emotion")["emotion"]
    assert found["faces"].shape == (0, 7)
    assert not found["average"].any()
