"""For each face, a short description of head and clothes that finds the same person in neighbouring frames.

It is not face recognition: in other clothes or other light, a person gets another description.
"""

import math

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scene import backbone

LENGTH = 64
_SIZE = 96
_SIDE, _DROP = 2.4, 0.35  # in face widths: the picture's side, and how far its middle lies below the face's


def _outline() -> np.ndarray:
    """Head, neck and chest. The rest is painted out, or a shared backdrop would make strangers alike."""
    shape = np.zeros((_SIZE, _SIZE), np.float32)
    cv2.ellipse(shape, (48, 30), (24, 29), 0, 0, 360, 1.0, -1)
    cv2.ellipse(shape, (48, 96), (36, 38), 0, 0, 360, 1.0, -1)
    return cv2.GaussianBlur(shape, (0, 0), 2)


_OUTLINE = _outline()
_GREY = np.full((_SIZE, _SIZE, 3), 115, np.uint8)


def busts(frame: Frame, faces: Features) -> np.ndarray:
    pictures = []
    for box, pose in zip(faces["box"] * np.tile(faces["frame"], 2), faces["pose"], strict=True):
        left, top, right, bottom = box.tolist()
        lean = math.radians(pose[2]) / 2  # shoulders follow a tilted head only part of the way
        drop = _DROP * (right - left)
        x, y = (left + right) / 2 - drop * math.sin(lean), (top + bottom) / 2 + drop * math.cos(lean)
        picture = frame.patch(x, y, _SIDE * (right - left), _SIZE, lean)
        picture = cv2.convertScaleAbs(picture, alpha=min(5, 120 / max(float(picture[22:50, 34:62].mean()), 1)))
        pictures.append(cv2.blendLinear(picture, _GREY, _OUTLINE, 1 - _OUTLINE))
    return np.array(pictures)


def appearance(pictures: np.ndarray) -> np.ndarray:
    """The backbone's features of the whole, and its features and the colours of hair, face and clothes."""
    pooled, _, _, middle, _ = backbone.features(pictures)
    bands = middle[..., 1:5].reshape(len(pictures), -1, 3, 8).mean(axis=3)
    colours = np.log(np.array([cv2.resize(one, (6, 6), interpolation=cv2.INTER_AREA) for one in pictures]) + 8.0)
    colours = np.concatenate([colours[..., [0, 2]] - colours[..., [1]], colours[..., [1]]], axis=3)[:, :, 1:5]
    return np.hstack([part.reshape(len(pictures), -1) for part in (pooled, bands, colours)]).astype(np.float32)


def measure(frame: Frame, found: Analysis) -> Features:
    if not len(found["faces"]["box"]):
        return {"looks": np.zeros((0, LENGTH), np.float16)}
    return {"looks": runtime.load("people")(appearance(busts(frame, found["faces"])))[0].astype(np.float16)}


SUBMODEL = Submodel("people", measure, needs=("faces",), weights=("backbone",))
