"""The things in a photo, as DETR finds them, for `topics --objects`."""

import numpy as np
from scipy.special import softmax

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

_PIXELS = 640 * 480  # the least that DETR was trained on
_LONGEST = 1333
_SURE = 0.9


def measure(frame: Frame, found: Analysis) -> Features:
    """A row an object, largest first: its COCO class, and the share of the photo that its box covers."""
    scale = (_PIXELS / (frame.width * frame.height)) ** 0.5
    width, height = (min(_LONGEST, max(64, round(side * scale))) for side in (frame.width, frame.height))
    logits, boxes = runtime.load("objects")(np.ascontiguousarray(frame.resized(width, height).transpose(2, 0, 1)[None]))
    chances = softmax(logits[0], axis=1)[:, :-1]  # the last class is "nothing"
    areas = boxes[0, :, 2] * boxes[0, :, 3]
    rows = [row for row in np.argsort(-areas) if chances[row].max() >= _SURE]
    return {"classes": chances[rows].argmax(axis=1).astype(np.int16), "area": areas[rows].astype(np.float16)}


SUBMODEL = Submodel("objects", measure, weights=("objects",))
