"""The robot photographer's crops, scored from the faces and the mask that were stored with the photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.verdict import Face
from bridge.inference import runtime
from bridge.submodels.papers.picture_quality import face_map
from bridge.submodels.scene.framing import placement

ZOOM_STEPS = 6
_STEP = 0.1  # the paper takes 600 by 400 pixels off 6000 by 4000 each time
_CLEARLY_BETTER = 0.08
_MOST_OFFERED = 3
_COST_OF_PIXELS = 0.15  # of the score, for a crop that kept nothing
_HEAD = np.array([-0.3, -0.6, 0.3, 0.35])  # how far hair, ears and neck reach past a face's box, in its own sides
_WHOLE = np.array([0.0, 0.0, 1.0, 1.0])


@dataclass(frozen=True)
class Crop:
    name: str
    box: list[float]  # left, top, right, bottom, as fractions of the upright picture
    score: float


@dataclass(frozen=True)
class Crops:
    whole: float
    crops: list[Crop]  # best first

    @property
    def offered(self) -> list[Crop]:
        return [crop for crop in self.crops if crop.score >= self.whole + _CLEARLY_BETTER][:_MOST_OFFERED]


def score_crops(features: PhotoFeatures, faces: list[Face]) -> Crops:
    """Without the subject mask there is nothing to crop around, and there are no crops."""
    if not features.has("subject"):
        return Crops(0.0, [])
    mask = features.subject.subject > 127
    width, height = features.faces.frame if features.has("faces") else mask.shape[::-1]
    cast = [face for face in faces if not face.bystander]
    boxes = np.array([face.box for face in cast]).reshape(-1, 4)
    heads = (boxes + _HEAD * np.tile(boxes[:, 2:] - boxes[:, :2], 2)).clip(0, 1)
    windows = {"whole": _WHOLE} | _windows(width / height, mask, heads)
    corners = np.array(list(windows.values()))
    scores = np.array([_composition(mask, window) for window in corners])
    if cast:
        qualities = np.array([0.5 if face.quality is None else face.quality for face in cast])
        maps = np.stack([face_map(_seen_from(window, boxes), qualities) for window in corners])
        scores = (scores + runtime.load("picture_quality")(maps[:, None])[0]) / 2
    kept = (corners[:, 2:] - corners[:, :2]).prod(1)
    # The mask is coarse and misses hands and feet, and a subject needs some air.
    with_air = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8))
    scores *= [_intact(with_air, heads, window) for window in corners] * (1 - _COST_OF_PIXELS * (1 - kept))
    whole, *crops = (
        Crop(name, window.round(4).tolist(), round(float(score), 3))
        for name, window, score in zip(windows, corners, scores, strict=True)
    )
    return Crops(whole.score, sorted(crops, key=lambda crop: -crop.score))


def _windows(aspect: float, mask: np.ndarray, heads: np.ndarray) -> dict[str, np.ndarray]:
    """Each zoom is central, as a digital zoom is. Its 4:3 crop, or 3:4 for an upright photo, moves to the subject."""
    ratio = (4 / 3 if aspect >= 1 else 3 / 4) / aspect
    shape = np.array([min(1, ratio), min(1, 1 / ratio)])
    windows = {}
    for step in range(ZOOM_STEPS + 1):
        side = 1 - _STEP * step
        if step:
            windows[f"zoom{step}"] = 0.5 + side * (_WHOLE - 0.5)
        size = side * shape
        corner = (_aim(mask, heads, size) - size / 2).clip(0, 1 - size)
        windows[f"zoom{step}-4x3" if step else "4x3"] = np.hstack([corner, corner + size])
    return windows


def _aim(mask: np.ndarray, heads: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Where the middle of a window of this size belongs. What does not fit is lost from the feet up."""
    known = [*heads, *([_bounds(mask)] if mask.any() else [])] or [_WHOLE]
    start, end = np.min(known, 0)[:2], np.max(known, 0)[2:]
    x, y = (start + end) / 2
    return np.array([x, min(y, start[1] + 0.42 * size[1]) if len(heads) else y])


def _bounds(mask: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / (mask.shape[::-1] * 2)


def _within(mask: np.ndarray, window: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.rint(window * (mask.shape[::-1] * 2)).astype(int)
    return mask[top:bottom, left:right]


def _seen_from(window: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    return (boxes - np.tile(window[:2], 2)) / np.tile(window[2:] - window[:2], 2)


def _composition(mask: np.ndarray, window: np.ndarray) -> float:
    """The subject should fill a third of the picture, and stand in its middle or on a line of thirds."""
    inside = _within(mask, window)
    if not inside.any():
        return 0.0
    place = placement(inside)
    filling = min(1.0, 3 * inside.mean()) ** 0.5
    return float(0.6 * filling + 0.4 * max(place["thirds"][0], place["balance"][0]))


def _intact(mask: np.ndarray, heads: np.ndarray, window: np.ndarray) -> float:
    """0 if the crop cuts or drops a head. People whose feet are out of the frame already may lose more leg."""
    if (heads[:, :2] < window[:2] - 1e-6).any() or (heads[:, 2:] > window[2:] + 1e-6).any():
        return 0.0
    if not mask.any():
        return 1.0
    to_the_floor = _within(mask, np.array([*window[:3], 1.0])).sum() / mask.sum()
    shown = _within(mask, window).sum() / mask.sum()
    return float(to_the_floor**6 * shown ** (0.6 if len(heads) and mask[-1].any() else 6))
