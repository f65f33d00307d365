"""The papers' way to find faces: MTCNN's boxes, and dlib's 68 points within each. Slower than the default."""

import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from bridge.errors import CullbridgeError
from bridge.features import Analysis, Features
from bridge.folders import weights_folder
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

_LONG_EDGE, _SIZE = 1024, 192
_POINTS_FILE = "shape_predictor_68_face_landmarks.dat"
_EYES = np.arange(36, 48).reshape(2, 6)  # p1 to p6 of the image-left and the image-right eye
_LIPS = [48, 54, 62, 66]
# Where some of the points lie on an average head, in millimetres: right, down, and away from the camera.
_HEAD = {
    0: (-72, 0, 85),
    16: (72, 0, 85),
    36: (-45, 0, 12),
    45: (45, 0, 12),
    27: (0, -2, -8),
    30: (0, 35, -30),
    48: (-27, 68, 5),
    54: (27, 68, 5),
    8: (0, 115, 5),
}


_GAINS = (1.5, 1.3, 1.0)  # fitted on GENKI: dlib keeps its points closer to a frontal face than they are


def _points_file() -> Path:
    for folder in (weights_folder(), Path("/usr/share/dlib")):
        if (folder / _POINTS_FILE).is_file():
            return folder / _POINTS_FILE
    raise CullbridgeError(
        f'faces = "papers" needs dlib\'s {_POINTS_FILE}: put it in {weights_folder()}, or install libdlib-data'
    )


def _check_installed() -> None:
    if not all(find_spec(name) for name in ("torch", "facenet_pytorch", "dlib")):
        raise CullbridgeError(
            'faces = "papers" needs more packages: install the extra "papers", '
            "then `pip install --no-deps facenet-pytorch`"
        )
    _points_file()


@cache
def face_models() -> tuple[Any, Any]:
    import dlib
    import torch
    from facenet_pytorch import MTCNN

    torch.set_num_threads(1)
    return MTCNN(keep_all=True), dlib.shape_predictor(str(_points_file()))


def _landmarks(frame: Frame, x: float, y: float, side: float) -> np.ndarray:
    import dlib

    inner = dlib.rectangle(_SIZE // 4, _SIZE // 4, 3 * _SIZE // 4, 3 * _SIZE // 4)
    shape = face_models()[1](frame.patch(x, y, 2 * side, _SIZE), inner)
    return (np.array([(point.x, point.y) for point in shape.parts()]) + 0.5 - _SIZE / 2) * (2 * side / _SIZE) + (x, y)


def _pose(points: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll in degrees, from the view of the average head that best matches the points."""
    head, seen = np.array(list(_HEAD.values()), float), points[list(_HEAD)]
    view = np.linalg.lstsq(head - head.mean(axis=0), seen - seen.mean(axis=0))[0]
    left, _, right = np.linalg.svd(view, full_matrices=False)
    across, down = (left @ right).T
    back = np.cross(across, down)
    roll = math.atan2(down[0] - across[1], across[0] + down[1])
    return np.degrees([math.atan2(back[0], back[2]), -math.asin(back[1]), roll]) * _GAINS


def measure(frame: Frame, found: Analysis) -> Features:
    size = np.array([frame.width, frame.height])
    picture = frame.fitted(_LONG_EDGE)
    detector = face_models()[0]
    boxes, chances = detector.detect(picture) if min(picture.shape[:2]) >= detector.min_face_size else (None, None)
    if boxes is None or chances is None:
        boxes, chances = np.zeros((0, 4)), np.zeros(0)
    order = np.argsort(boxes[:, 0] + boxes[:, 2])
    boxes = boxes[order].astype(float).reshape(-1, 2, 2) * size / picture.shape[1::-1]
    # MTCNN's box takes in the forehead, and dlib expects a square from the brows to the chin.
    sides = (boxes[:, 1] - boxes[:, 0]).mean(axis=1, keepdims=True)
    middles = boxes.mean(axis=1) + sides * (0, 0.08)
    points = np.array([_landmarks(frame, *square) for square in np.hstack([middles, sides]).tolist()])
    points = points.reshape(-1, 68, 2)
    eyes, lips = points[:, _EYES] / size, points[:, _LIPS] / size
    features = {
        "box": (boxes / size).reshape(-1, 4),
        "eyes": eyes[:, :, [0, 3]].mean(axis=2),
        "eye_corners": eyes[:, :, [0, 3]],
        "eye_points": eyes,
        "mouth": lips.mean(axis=1),
        "lips": lips,
        "pose": np.array([_pose(face) for face in points]).reshape(-1, 3),
        "confidence": chances[order],
        "fit": np.full(len(boxes), 10),  # dlib does not say when its points are a guess
        "frame": size,
        "full_edge": np.array([frame.full_edge]),
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in features.items()}


_check_installed()  # once, when the stack is chosen, and not as a failure of every photo
SUBMODEL = Submodel("faces", measure)
