"""Levels and clipping of the frame, the subject and each face.

`frame` and `subject` are one row of `Levels`, and `faces` has a row for each face. Levels run from 0 to 1 as the
picture encodes them. They are those of the brightest channel, so a room in red or blue light does not read as dark.
`extremes` are the levels of the darkest and the brightest small spot.
"""

from functools import reduce

import cv2
import numpy as np

from bridge.features import Analysis, Features, Levels
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

_SHARES = np.array([0.01, 0.1, 0.5, 0.9, 0.99])
_BLACK, _WHITE = 8, 248


def measure(frame: Frame, analysis: Analysis) -> Features:
    picture = frame.fitted(192)
    spots = reduce(cv2.max, cv2.split(cv2.blur(picture, (3, 3))))
    features = {"frame": _levels(picture), "extremes": np.array([spots.min(), spots.max()], np.float32) / 255}
    if "subject" in analysis:
        mask = cv2.resize(analysis["subject"]["subject"], picture.shape[1::-1]) > 127
        if mask.any():
            features["subject"] = _levels(picture, mask.view(np.uint8))
    if "faces" in analysis:
        boxes = analysis["faces"]["box"].reshape(-1, 2, 2) * (frame.width, frame.height)
        # The middle of the box is skin, eyes and mouth, without hair or sky.
        squares = np.column_stack([boxes.mean(axis=1), 0.7 * (boxes[:, 1] - boxes[:, 0]).min(axis=1)])
        rows = [_levels(frame.patch(x, y, side, 24)) for x, y, side in squares.tolist()]
        features["faces"] = np.array(rows, np.float32).reshape(-1, len(Levels._fields))
    return features


def _levels(picture: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    red, green, blue = cv2.split(picture)
    brightest, dimmest = cv2.max(red, cv2.max(green, blue)), cv2.min(red, cv2.min(green, blue))
    counts = cv2.calcHist([brightest], [0], mask, [256], [0, 256]).ravel()
    below = counts.cumsum() / counts.sum()
    # One full channel is a strong colour. Detail is gone only when all three are full.
    white = cv2.mean((dimmest >= _WHITE).view(np.uint8), mask)[0]
    return np.array([*np.searchsorted(below, _SHARES) / 255, below[_BLACK], white], np.float32)


SUBMODEL = Submodel("exposure", measure, uses=("faces", "subject"))
