"""How blurred the eyes, the subject and the sharpest region are, and whether from focus or from movement.

Blur is the standard deviation of the blur's kernel in thousandths of the picture's long edge, so it does not depend
on the file's size. `sharpest` and `subject` are one row of COLUMNS, and `faces` has a row for each face. `face_blur`
is each face's blur in hundredths of its width, and `limit` the least blur that this many pixels can show.
"""

import math

import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.blur_patches import FLOOR, Readings, read
from bridge.submodels.detail import best_points, detail_map

# The best estimate; what the blur is at least, which is far less where there is little to see; the chance of shake.
COLUMNS = ("blur", "at_least", "shake")
_CRISP = 0.25  # blur below this cannot be seen at any print size, and all such frames read alike
_LONG_EDGE, _FACE_WIDTH = 2300, 280  # a picture or face of more pixels is halved until it fits


def measure(frame: Frame, analysis: Analysis) -> Features:
    size = np.array([frame.width, frame.height])
    pixel, step = 1000 / size.max(), _step(size.max() / _LONG_EDGE)
    detail = detail_map(frame)
    anywhere = read(frame, best_points(detail, 12) * size, step)
    features = {
        "sharpest": _pooled(anywhere, step * pixel),
        "noise": np.array([np.median(anywhere.noise)]),
        "limit": np.array([FLOOR * step * pixel]),
    }
    if "subject" in analysis and len(points := best_points(detail, 8, analysis["subject"]["subject"])):
        features["subject"] = _pooled(read(frame, points * size, step), step * pixel)
    if "faces" in analysis:
        boxes = analysis["faces"]["box"].reshape(-1, 2, 2) * size
        widths = np.maximum((boxes[:, 1] - boxes[:, 0]).max(axis=1), 1)
        rows = [_face(frame, *face, pixel) for face in zip(analysis["faces"]["eyes"] * size, widths, strict=True)]
        features["faces"] = np.array(rows).reshape(-1, len(COLUMNS))
        features["face_blur"] = 100 * features["faces"][:, 0] / (pixel * widths)
    return {name: array.astype(np.float32) for name, array in features.items()}


def _face(frame: Frame, eyes: np.ndarray, width: float, pixel: float) -> np.ndarray:
    step = _step(width / _FACE_WIDTH)
    return _pooled(read(frame, eyes, step, reach=0.22 * width), step * pixel)


def _step(excess: float) -> int:
    return 2 ** max(0, math.ceil(math.log2(excess)))


def _pooled(readings: Readings, pixel: float) -> np.ndarray:
    """A region is as sharp as the sharpest of its patches that the net is sure of."""
    spread = np.log(readings.spread)
    weights = np.exp(-(spread + 2 * readings.error) / 0.2)
    mean, error, shake = np.stack([spread, readings.error, readings.shake]) @ weights / weights.sum()
    spreads = np.exp([mean, mean - 2 * error])
    blurs = np.hypot(np.sqrt(np.maximum(spreads**2 - FLOOR**2, 0)) * pixel, _CRISP)
    return np.array([*blurs, shake])


SUBMODEL = Submodel("sharpness", 1, measure, uses=("faces", "subject"))
