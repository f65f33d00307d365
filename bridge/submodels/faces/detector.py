"""BlazeFace on one square of a frame."""

import math
import struct
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from bridge.inference import runtime
from bridge.inference.manifest import manifest
from bridge.photos.frame import Frame, patch_to_frame

SIZE = 192
_SIDES = (96, 128, SIZE)  # of the pictures that the network is made for; its cost goes by their area
_CELL = 4  # pixels, with one anchor in the middle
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


def detect(frame: Frame, view: Square, size: int = SIZE) -> list[Sighting]:
    """Every face in `view`, faint ones included, best first. It is seen `size` pixels wide."""
    rows, columns = _inside(view.y, frame.height, view, size), _inside(view.x, frame.width, view, size)
    picture = frame.patch(view.x, view.y, view.side, size, view.roll, cv2.BORDER_CONSTANT)[rows, columns]
    levels = levelled(picture)
    levels *= 2
    levels -= 1
    raw, logits = _network(*picture.shape[:2])(levels)
    hits = np.flatnonzero(logits.ravel() > _FAINTEST)
    scores = 1 / (1 + np.exp(-logits.ravel()[hits]))
    found = raw[0, hits].reshape(-1, 8, 2)
    sides = found[:, 1].mean(axis=1)
    anchors = (np.column_stack(np.divmod(hits, picture.shape[1] // _CELL)[::-1]) + 0.5) * _CELL
    points = found[:, [0, 2, 3, 4, 5]] + anchors[:, None] + (columns.start, rows.start)
    to_frame = patch_to_frame(view.x, view.y, view.side, size, view.roll)

    sightings = []
    left = np.argsort(-scores)
    left = left[sides[left] > 1]
    while len(left):
        # Neighbouring anchors see the same face, and their weighted mean is steadier than the best one.
        same = np.linalg.norm(points[left, 0] - points[left[0], 0], axis=1) < 0.4 * sides[left[0]]
        shares = scores[left[same]] / scores[left[same]].sum()
        mean = np.tensordot(shares, points[left[same]], 1) @ to_frame[:2, :2].T + to_frame[:2, 2]
        side = float(shares @ sides[left[same]])
        square = Square(mean[0, 0], mean[0, 1], side * view.side / size, _roll(mean[1:]))
        sightings.append(Sighting(square, float(scores[left[0]])))
        left = left[~same]
    return sightings


def _inside(middle: float, length: int, view: Square, size: int) -> slice:
    """Along one axis, the part of a level view that covers the frame. The rest would be black."""
    if view.roll:
        return slice(0, size)
    first, last = (min(size, max(0, size / 2 + (end - middle) * size / view.side)) for end in (0, length))
    side = next(side for side in _SIDES if side >= last - first - 1)
    start = min(size - side, max(0, round((first + last - side) / 2)))
    return slice(start, start + side)


@cache
def _network(rows: int, columns: int) -> runtime.Model:
    """Its layers take any size. Only the constants that give the shapes of its upper maps and its results do not."""
    content = manifest()["face_detector"].path.read_bytes()
    shapes: dict[tuple[int, ...], tuple[int, ...]]
    shapes = {(SIZE // stride,) * 2: (rows // stride, columns // stride) for stride in (16, 8, 4)}
    shapes |= {(1, (SIZE // _CELL) ** 2, each): (1, rows * columns // _CELL**2, each) for each in (1, 16)}
    for old, new in shapes.items():
        stored = struct.Struct(f"<{1 + len(old)}i")  # the length in bytes comes first
        content = content.replace(stored.pack(4 * len(old), *old), stored.pack(4 * len(new), *new))
    return runtime.tflite_model(content, [1, rows, columns, 3])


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
    levels = picture.astype(np.float32)
    levels *= 1 / white
    return levels[None]


def _roll(points: np.ndarray) -> float:
    """From the line between the eyes and the line down to the mouth; the second holds in profile too."""
    left, right, _, mouth = points
    across, down = right - left, mouth - (left + right) / 2
    return math.atan2(across[1] - down[0], across[0] + down[1])
