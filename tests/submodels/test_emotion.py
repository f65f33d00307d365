import cv2
import numpy as np
import pytest

from bridge.features import EMOTIONS
from bridge.inference import runtime
from models.training import degrade, ferplus
from tests.support import needs
from tests.support.portraits import analysed, group_photo, portraits


def tilted(picture):
    rows, columns = picture.shape[:2]
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((columns / 2, rows / 2), 25, 0.8), (columns, rows))


def test_accuracy_on_the_test_split_of_ferplus():
    needs.shared("faces/ferplus.npz")
    pictures, votes = ferplus.faces_and_votes(ferplus.TEST)
    guesses = [runtime.load("emotion")(some[:, None])[0].argmax(1) for some in np.array_split(pictures, 50)]
    assert np.mean(votes.argmax(1) == np.concatenate(guesses)) >= 0.82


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
