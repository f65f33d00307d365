"""For each eye: open or closed, and how far; for each face: where it looks."""

import math

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.faces.detector import levelled

SIZE = 64
_MARGIN = 2.3  # the iris model's picture, in eye widths
_NARROWEST = 7.5  # pixels from corner to corner; in fewer, a smile and a blink look alike
_AMPLE = 9.0  # and with more than this, a larger picture would say the same
_MAIN = 0.6  # of the largest eyes; smaller ones are those of bystanders
_TURNED_AWAY = 55  # degrees of yaw past which neither eye can be read
_FAR_EYE_HIDDEN = 35
# Points of the iris model's contour that stand for p1 to p6 of the eye aspect ratio.
_SIX_POINTS = [0, 11, 13, 8, 5, 3]
_TURN = 135  # degrees of gaze for an iris that is one eye width off centre, from the size of an eyeball
_REST = np.array([0.0, -0.06])  # where the iris lies in a look straight ahead
_PARALLAX = 0.4  # the eye's corners lie in front of its centre, so they move by this share of the head's turn


def aspect_ratio(six: np.ndarray) -> np.ndarray:
    """Lid gap over eye width, from points p1 to p6 on the last axis but one."""
    gaps = np.linalg.norm(six[..., [1, 2, 0], :] - six[..., [5, 4, 3], :], axis=-1)
    return (gaps[..., 0] + gaps[..., 1]) / (2 * np.maximum(gaps[..., 2], 1e-6))


def widths(faces: Features) -> np.ndarray:
    """Of each eye, in the frame's pixels."""
    corners = faces["eye_corners"] * faces["frame"]
    return np.linalg.norm(corners[:, :, 1] - corners[:, :, 0], axis=-1)


def crops(frame: Frame, faces: Features, size: int = SIZE) -> np.ndarray:
    """Both eyes of every face, level, the image-right one mirrored. A larger `size` adds surroundings."""
    pictures = []
    for middles, width, pose in zip(faces["eyes"] * faces["frame"], widths(faces), faces["pose"], strict=True):
        side = max(1.0, float(width.max())) * _MARGIN * size / SIZE
        left, right = (frame.patch(x, y, side, size, math.radians(pose[2])) for x, y in middles.tolist())
        pictures += [left, right[:, ::-1]]
    return np.array(pictures, np.uint8).reshape(-1, size, size, 3)


def contours(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each eye's aspect ratio, and its iris's offset from the middle of the eye in eye widths."""
    six, iris = np.zeros((len(pictures), 6, 2)), np.zeros((len(pictures), 2))
    for index, picture in enumerate(pictures):
        lids, rings = runtime.load("iris")(levelled(picture))
        six[index], iris[index] = lids.reshape(-1, 3)[_SIX_POINTS, :2], rings[0, :2]
    width = np.linalg.norm(six[:, 3] - six[:, 0], axis=1, keepdims=True)
    return aspect_ratio(six), (iris - (six[:, 0] + six[:, 3]) / 2) / np.maximum(width, 1)


def grey(pictures: np.ndarray) -> np.ndarray:
    size = pictures.shape[1]
    return cv2.cvtColor(pictures.reshape(-1, size, 3), cv2.COLOR_RGB2GRAY).reshape(-1, 1, size, size)


def in_view(faces: Features) -> np.ndarray:
    """For each eye: large enough, inside the picture, and not turned away."""
    yaw = faces["pose"][:, :1]
    turned = (np.abs(yaw) > _TURNED_AWAY) | (yaw * [-1, 1] > _FAR_EYE_HIDDEN)
    inside = ((faces["eyes"] > 0) & (faces["eyes"] < 1)).all(axis=2)
    return inside & ~turned & (widths(faces).max(axis=1, keepdims=True) >= _NARROWEST) & (faces["fit"][:, None] > 0)


def measure(frame: Frame, found: Analysis) -> Features:
    frame, faces = _with_larger_eyes(frame, found["faces"])
    readable = in_view(faces)
    closed, ratio = np.full(readable.shape, 0.5, np.float32), np.zeros(readable.shape, np.float32)
    offsets = np.broadcast_to(_REST, (*readable.shape, 2)).copy()
    if readable.any():
        pictures = crops(frame, faces)[readable.ravel()]
        ratio[readable], offsets[readable] = contours(pictures)
        shut, covered = runtime.load("eyes")(grey(pictures).astype(np.float32), ratio[readable])
        closed[readable] = shut
        readable[readable.copy()] = covered < 0.5
    return {"closed": closed, "ratio": ratio, "readable": readable, "gaze": _gaze(faces["pose"], offsets, readable)}


def _with_larger_eyes(frame: Frame, faces: Features) -> tuple[Frame, Features]:
    """Goes back to the file when the main faces are turned to the camera but have too few pixels to show a blink."""
    if frame.file is None or not len(faces["box"]):
        return frame, faces
    sizes, gain = widths(faces).max(axis=1), frame.full_edge / faces["frame"].max()
    main = (sizes > _MAIN * sizes.max()) & (np.abs(faces["pose"][:, 0]) < _FAR_EYE_HIDDEN) & (faces["fit"] > 0)
    if gain < 1.5 or not (main & (sizes < _AMPLE) & (sizes * gain >= _AMPLE)).any():
        return frame, faces
    from bridge.photos.decode.close_up import close_up

    edge = min(frame.full_edge, faces["frame"].max() * max(1.5, _AMPLE / sizes[main].min()))
    larger = close_up(frame.file, faces["box"], round(edge))
    return larger, faces | {"frame": np.array([larger.width, larger.height], np.float32)}


def _gaze(pose: np.ndarray, offsets: np.ndarray, readable: np.ndarray) -> np.ndarray:
    """Degrees between the line of sight and the camera. Where the eyes cannot be read, the head stands in."""
    turns = (offsets - _REST) * _TURN * [[1, -1], [-1, -1]]  # undoes the mirroring, and counts upwards
    count = readable.sum(axis=1, keepdims=True)
    by_eyes = (turns * readable[..., None]).sum(axis=1) / np.maximum(count, 1) + _PARALLAX * pose[:, :2]
    return np.linalg.norm(np.where(count, by_eyes, pose[:, :2]), axis=1).astype(np.float32)


SUBMODEL = Submodel("eyes", measure, needs=("faces",), weights=("iris",))
