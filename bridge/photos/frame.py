"""A decoded photo, handed out upright and in sRGB at whatever size a submodel asks for."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

T = TypeVar("T")

# For each EXIF orientation: whether upright x and y run along stored y and x, and whether stored x and y run backwards.
_AXES = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, False, True),
    7: (True, True, True),
    8: (True, True, False),
}


class Frame:
    """Pixels stay as the file stores them. Only the small pictures cut from them are turned and converted."""

    def __init__(
        self,
        pixels: np.ndarray,
        orientation: int = 1,
        to_srgb: Callable[[np.ndarray], np.ndarray] | None = None,
        rows: int = 0,
    ) -> None:
        """`pixels` is 8-bit RGB. If it is only the top of the stored picture, `rows` is the height of the whole."""
        self._halvings = [pixels]
        self._swap, self._back_x, self._back_y = _AXES.get(orientation, _AXES[1])
        self._to_srgb = to_srgb
        self._results: dict[Callable[[Frame], Any], Any] = {}
        rows, columns = rows or len(pixels), int(pixels.shape[1])
        self.width, self.height = (rows, columns) if self._swap else (columns, rows)
        # Where more pixels are to be had, and the long edge there.
        self.file: Path | None = None
        self.full_edge = max(rows, columns)

    def resized(self, width: int, height: int) -> np.ndarray:
        """The whole picture at exactly this size."""
        source, _ = self._halved(min(self.width / width, self.height / height))
        picture = cv2.resize(source, (height, width) if self._swap else (width, height))
        if self._back_x or self._back_y:
            picture = cv2.flip(picture, -1 if self._back_x and self._back_y else int(self._back_x))
        return self._in_srgb(cv2.transpose(picture) if self._swap else picture)

    def fitted(self, long_edge: int) -> np.ndarray:
        """The whole picture in its own proportions, never enlarged."""
        scale = min(1.0, long_edge / max(self.width, self.height))
        return self.resized(max(1, round(self.width * scale)), max(1, round(self.height * scale)))

    def patch(
        self, x: float, y: float, side: float, size: int, roll: float = 0.0, border: int = cv2.BORDER_REPLICATE
    ) -> np.ndarray:
        """The square of `side` pixels around (x, y), as `size` by `size`; `roll` is its clockwise tilt in radians."""
        source, shrink = self._halved(side / size)
        (a, b, left), (c, d, top) = (self._to_stored @ patch_to_frame(x, y, side, size, roll) / shrink).tolist()
        # OpenCV counts from the middle of the first pixel, and we count from its corner.
        left, top = left + (a + b - 1) / 2, top + (c + d - 1) / 2
        if (a, b, c, d, left % 1, top % 1) == (1, 0, 0, 1, 0, 0) and min(left, top) >= 0:
            cut = source[int(top) : int(top) + size, int(left) : int(left) + size]
            if cut.shape[:2] == (size, size):
                return self._in_srgb(cut.copy())
        matrix, flags = np.array([[a, b, left], [c, d, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return self._in_srgb(cv2.warpAffine(source, matrix, (size, size), flags=flags, borderMode=border))

    def once(self, compute: Callable[["Frame"], T]) -> T:
        """`compute(frame)`, remembered, for work that several submodels share."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return self._results[compute]

    def _halved(self, reduction: float) -> tuple[np.ndarray, int]:
        """The smallest copy that is still large enough, and how much smaller it is. It keeps resampling alias-free."""
        level = int(math.log2(max(1.0, min(reduction, *self._halvings[0].shape[:2]))))
        while len(self._halvings) <= level:
            last = self._halvings[-1]
            rows, columns = last.shape[0] // 2, last.shape[1] // 2
            even = last[: rows * 2, : columns * 2]
            self._halvings.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return self._halvings[level], 1 << level

    @cached_property
    def _to_stored(self) -> np.ndarray:
        rows, columns = (self.width, self.height) if self._swap else (self.height, self.width)
        matrix = np.eye(3)[[1, 0, 2]] if self._swap else np.eye(3)
        if self._back_x:
            matrix[0] = (0, 0, columns) - matrix[0]
        if self._back_y:
            matrix[1] = (0, 0, rows) - matrix[1]
        return matrix[:2]

    def _in_srgb(self, picture: np.ndarray) -> np.ndarray:
        return self._to_srgb(picture) if self._to_srgb else picture


def lowest_row(points: np.ndarray, orientation: int) -> float:
    """How far down the stored picture these points of the upright one reach. All are fractions of a side."""
    swap, _, back_y = _AXES.get(orientation, _AXES[1])
    rows = points[:, 0 if swap else 1]
    return float((1 - rows if back_y else rows).max())


def patch_to_frame(x: float, y: float, side: float, size: int, roll: float = 0.0) -> np.ndarray:
    """The 3x3 matrix that takes a point of `Frame.patch` back to the upright frame."""
    cos, sin = math.cos(roll) * side / size, math.sin(roll) * side / size
    half = size / 2
    return np.array([[cos, -sin, x - half * (cos - sin)], [sin, cos, y - half * (sin + cos)], [0.0, 0.0, 1.0]])
