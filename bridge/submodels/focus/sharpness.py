"""How blurred the eyes, the subject and the sharpest region are, and whether from focus or from movement.

Blur is the standard deviation of the blur's kernel in thousandths of the picture's long edge, so it does not depend
on the file's size. `sharpest` and `subject` are one row of `Blur`, and `faces` and `eyes` have a row for each face.
`face_blur` is each face's blur in hundredths of its width, and `limit` the least blur that this many pixels can show.
`trail` is the `Blur` of the picture and its subject seen from afar, which shows what a flash or a pause in a shake
hides from close by. A plainly sharp picture has none. `pattern` says how much its detail is a texture.
"""

import math

import numpy as np

from bridge.features import Analysis, Blur, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.focus.blur_patches import FLOOR, OPEN, read
from bridge.submodels.focus.blur_pooling import in_thousandths, pooled
from bridge.submodels.focus.detail import best_points, calm_points, detail_map, pattern

_NO_TRAIL, _SURELY_SHARP, _SEEMS_BLURRED = 0.5, 0.45, 1.2
_LONG_EDGE, _FACE_WIDTH = 2300, 280  # a picture or face of more pixels is halved until it fits


def measure(frame: Frame, analysis: Analysis) -> Features:
    size = np.array([frame.width, frame.height])
    pixel, step = 1000 / size.max(), _step(size.max() / _LONG_EDGE)
    detail = detail_map(frame)
    points = best_points(detail, 8) * size
    # A long streak is a crisp line from close by, and shows as blur only from further back.
    (near, noise), far = read(frame, points, step), _evidence(frame, points, 4 * step)
    noise = np.median(noise)
    if len(calm := calm_points(frame, detail, 5)):  # edges hide noise, and a calm lawn or wall feigns it
        noise = np.sqrt(noise * read(frame, calm * size, step)[1].min())
    features = {
        "sharpest": pooled(in_thousandths(near, step * pixel) + far),
        "pattern": np.array([pattern(frame)]),
        "noise": np.array([noise]),
        "limit": np.array([FLOOR * step * pixel]),
    }
    if "subject" in analysis and len(on_subject := best_points(detail, 6, analysis["subject"]["subject"]) * size):
        features["subject"] = _region(frame, on_subject, step, reach=OPEN * step)
        points = np.vstack([points, on_subject])
    if Blur(*pooled(far)).estimate > _NO_TRAIL:
        features["trail"] = pooled(_evidence(frame, points, 4 * step) + _evidence(frame, points, 8 * step))
    if "faces" in analysis:
        boxes = analysis["faces"]["box"].reshape(-1, 2, 2) * size
        widths = np.maximum((boxes[:, 1] - boxes[:, 0]).max(axis=1), 1)
        rows = [
            _face(frame, eyes * size, lips.mean(axis=0) * size, width)
            for eyes, lips, width in zip(analysis["faces"]["eyes"], analysis["faces"]["lips"], widths, strict=True)
        ]
        features["eyes"], features["faces"] = np.array(rows).reshape(-1, 2, len(Blur._fields)).swapaxes(0, 1)
        features["face_blur"] = 100 * Blur(*features["faces"].T).estimate / (pixel * widths)
    return {name: array.astype(np.float32) for name, array in features.items()}


def _face(frame: Frame, eyes: np.ndarray, mouth: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Of the eyes, and of the face. Closed lids and retouched skin have no edge, so there the mouth has a say."""
    step, reach = _step(width / _FACE_WIDTH), 0.22 * width
    blur = whole = _region(frame, eyes, step, reach)
    if Blur(*blur).estimate > _SEEMS_BLURRED and np.isfinite(mouth).all():
        whole = min(blur, _region(frame, np.vstack([eyes, mouth]), step, reach), key=lambda row: Blur(*row).estimate)
    return blur, whole


def _region(frame: Frame, points: np.ndarray, step: int, reach: float) -> np.ndarray:
    """It takes a second look from further back, unless the first is plainly sharp."""
    near = _evidence(frame, points, step, reach)
    if Blur(*(first := pooled(near))).estimate < _SURELY_SHARP:
        return first
    return pooled(near + _evidence(frame, points, 2 * step, reach))


def _evidence(frame: Frame, points: np.ndarray, step: int, reach: float = np.inf) -> np.ndarray:
    return in_thousandths(read(frame, points, step, reach)[0], 1000 * step / max(frame.width, frame.height))


def _step(excess: float) -> int:
    return 2 ** max(0, math.ceil(math.log2(excess)))


SUBMODEL = Submodel("sharpness", measure, uses=("faces", "subject"))
