"""The robot photographer's three judges of a whole picture, which see only where its faces are and how good they are.

Features, all zero without faces, which says nothing against such a photo:
- `score`: the Picture CNN's, from 0 to 1;
- `layout`: the same if every face were middling, so that no blur or blink can raise it;
- `baseline` and `heuristic`: zero for a picture that breaks a rule, and else growing with its faces.
"""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.inference.manifest import SHIPPED
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scalars import scalars

MAP_SIZE = (70, 90)  # rows and columns that leave the paper's 1,260 numbers after its two convolutions
_BEST_FACE = 245
_MIDDLING = 0.25


@dataclass(frozen=True)
class PaperRules:
    """The Baseline's six thresholds, and the two that the Heuristic adds."""

    left: float
    top: float
    right: float
    bottom: float
    smallest: float
    largest: float
    good_face: float = -1.0
    good_share: float = -1.0

    def allow(self, extremes: np.ndarray, qualities: np.ndarray) -> np.ndarray:
        """For one picture or a row each of many, whose `qualities` are then padded with NaN."""
        left, top, right, bottom, smallest, largest = extremes.T
        inside = (left > self.left) & (top > self.top) & (right < self.right) & (bottom < self.bottom)
        good = (qualities > self.good_face).sum(-1) / np.isfinite(qualities).sum(-1)
        return inside & (smallest > self.smallest) & (largest < self.largest) & (good > self.good_share)


@cache
def fitted_rules() -> dict[str, PaperRules]:
    fitted = json.loads((SHIPPED / "picture_rules.json").read_bytes())
    return {name: PaperRules(**thresholds) for name, thresholds in fitted.items()}


def extremes(boxes: np.ndarray) -> np.ndarray:
    """The outermost edges of the faces, then the areas of the smallest and the largest."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    return np.array([*boxes[:, :2].min(0), *boxes[:, 2:].max(0), areas.min(), areas.max()])


def face_map(boxes: np.ndarray, qualities: np.ndarray) -> np.ndarray:
    """The paper's abstract picture: white, with a grey rectangle for each face, the lighter the better."""
    picture = np.full(MAP_SIZE, 255, np.uint8)
    cells = boxes.clip(0, 1) * (MAP_SIZE[::-1] * 2)
    corners = np.hstack([np.floor(cells[:, :2]), np.ceil(cells[:, 2:])]).astype(int)
    for (left, top, right, bottom), quality in zip(corners, qualities, strict=True):
        picture[top:bottom, left:right] = round(_BEST_FACE * float(quality))
    return picture


def measure(frame: Frame, analysis: Analysis) -> Features:
    boxes, qualities = analysis["faces"]["box"], analysis["face_quality"]["quality"]
    if not len(boxes):
        return scalars(score=0, layout=0, baseline=0, heuristic=0)
    size = np.array([frame.width, frame.height])
    central = 1 - np.hypot(*((boxes[:, :2] + boxes[:, 2:] - 1) * size).T) / np.hypot(*size)
    rules, outermost = fitted_rules(), extremes(boxes)
    maps = np.stack([face_map(boxes, qualities), face_map(boxes, np.full(len(boxes), _MIDDLING))])
    score, layout = runtime.load("picture_quality")(maps[:, None])[0]
    return scalars(
        score=score,
        layout=layout,
        baseline=central.sum() * rules["baseline"].allow(outermost, qualities),
        heuristic=central @ qualities * rules["heuristic"].allow(outermost, qualities),
    )


SUBMODEL = Submodel("picture_quality", measure, needs=("faces", "face_quality"))
