"""BlazeFace on one square of a frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bridge.inference import runtime
from bridge.photos.frame import Frame, patch_to_frame

SIZE = 192
_GRID = 48  # one anchor in the middle of each cell
_ANCHORS = (np.stack(np.meshgrid(np.arange(_GRID), np.arange(_GRID)), axis=-1).reshape(-1, 2) + 0.5) * (SIZE / _GRID)
_FAINTEST = -1.4  # the logit of a score of 0.2
_DIMMEST_WHITE = 48
_SKIN = np.array([1, 0.9, 0.82], np.float32)


@dataclass(frozen=True)
class Square:
    """In the frame's upright pixels."""

    x: float
    y: float
    side: float
    roll: float = 0.0

    def overlaps(self, other: "Square") -> bool:
        """Whether the two are one face. Cheek to cheek, two faces are still most of a side apart."""
        return math.hypot(self.x - other.x, self.y - other.y) < 0.45 * max(self.side, other.side)

    def matches(self, other: "Square") -> bool:
        shift, turn = math.hypot(self.x - other.x, self.y - other.y), abs(self.roll - other.roll)
        return shift < 0.12 * self.side and abs(math.log(self.side / other.side)) < 0.2 and turn < 0.2


@dataclass(frozen=True)
class Sighting:
    square: Square
    score: float


def detect(frame: Frame, view: Square) -> list[Sighting]:
    """Every face in `view`, faint ones included, best first."""
    picture = frame.patch(view.x, view.y, view.side, SIZE, view.roll, cv2.BORDER_CONSTANT)
    raw, logits = runtime.load("face_detector")(2 * levelled(picture) - 1)
    hits = np.flatnonzero(logits.ravel() > _FAINTEST)
    scores = 1 / (1 + np.exp(-logits.ravel()[hits]))
    found = raw[0, hits].reshape(-1, 8, 2)
    sides = found[:, 1].mean(axis=1)
    points = found[:, [0, 2, 3, 4, 5]] + _ANCHORS[hits, None]
    to_frame = patch_to_frame(view.x, view.y, view.side, SIZE, view.roll)

    sightings = []
    left = np.argsort(-scores)
    left = left[sides[left] > 1]
    while len(left):
        # Neighbouring anchors see the same face, and their weighted mean is steadier than the best one.
        same = np.linalg.norm(points[left, 0] - points[left[0], 0], axis=1) < 0.4 * sides[left[0]]
        shares = scores[left[same]] / scores[left[same]].sum()
        mean = np.tensordot(shares, points[left[same]], 1) @ to_frame[:2, :2].T + to_frame[:2, 2]
        side = float(shares @ sides[left[same]])
        square = Square(mean[0, 0], mean[0, 1], side * view.side / SIZE, _roll(mean[1:]))
        sightings.append(Sighting(square, float(scores[left[0]])))
        left = left[~same]
    return sightings


def levelled(picture: np.ndarray) -> np.ndarray:
    """A batch of one, from 0 to 1. The face models lose dark faces in dim light unless they get the full range.

    They also look for the colour of skin, so a picture in black-and-white or under a coloured lamp is given it.
    """
    peaks = picture.max(axis=0).max(axis=0).astype(np.float32)
    red, green, blue = peaks.tolist()
    white = max(red, green, blue, _DIMMEST_WHITE)
    coloured_light = red < 0.6 * max(green, blue) or green < 0.6 * min(red, blue) or green < 0.3 * red
    if coloured_light or cv2.norm(picture[::8, ::8, 0], picture[::8, ::8, 2], cv2.NORM_INF) < 6:
        grey = cv2.transform(picture, peaks[None] / max(peaks.sum(), 1))
        return cv2.merge([grey * share for share in _SKIN / max(int(grey.max()), _DIMMEST_WHITE)])[None]
    return picture[None] * np.float32(1 / white)


def _roll(points: np.ndarray) -> float:
    """From the line between the eyes and the line down to the mouth; the second holds in profile too."""
    left, right, _, mouth = points
    across, down = right - left, mouth - (left + right) / 2
    return math.atan2(across[1] - down[0], across[0] + down[1])
