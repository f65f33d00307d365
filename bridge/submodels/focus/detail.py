"""Find where a picture is most likely to be sharp, so that the blur net need only look there."""

import cv2
import numpy as np

from bridge.photos.frame import Frame

_LONG_EDGE, _CELL, _TILE = 480, 10, 40
_MIDDLE_TONES = np.array([[25], [230]])


def detail_map(frame: Frame) -> np.ndarray:
    """A coarse grid that is high where edges are strong, abrupt, and run both ways (shake spares one direction)."""
    scale = min(1.0, _LONG_EDGE / max(frame.width, frame.height))
    columns, rows = (max(1, round(length * scale / _CELL)) for length in (frame.width, frame.height))
    grey = cv2.cvtColor(frame.resized(columns * _CELL, rows * _CELL), cv2.COLOR_RGB2GRAY)

    def energy(change: np.ndarray) -> np.ndarray:
        return np.sqrt(cv2.resize(change * change, (columns, rows), interpolation=cv2.INTER_AREA))

    def derivative(across: int, down: int) -> np.ndarray:
        return cv2.Sobel(grey, cv2.CV_32F, across, down, ksize=3)

    xx, yy, xy = derivative(2, 0), derivative(0, 2), derivative(1, 1)
    mean = (xx + yy) / 2
    # Stripes and streaks bend only one way, along the picture's edges or along its diagonals.
    bend = np.sqrt(np.minimum(energy(xx) * energy(yy), energy(mean + xy) * energy(mean - xy)))
    bend = np.maximum(bend - 1.3 * np.quantile(bend, 0.2), 0)  # the calmest cells show the noise
    slope = np.sqrt(energy(derivative(1, 0)) * energy(derivative(0, 1)))
    # The second term leads a frame that is blurred all over to its strongest edges, where the blur can be read.
    detail = bend**2 / (slope + 20) + 0.01 * slope
    # Burnt-out lights keep a hard outline through any blur.
    burnt = cv2.resize((grey > 240).view(np.uint8) * np.uint8(255), (columns, rows), interpolation=cv2.INTER_AREA)
    detail[cv2.dilate(burnt, np.ones((3, 3), np.uint8)) > 0] *= 0.1
    detail[[0, -1]] = detail[:, [0, -1]] = 0  # a border or a cut edge is sharp in any frame
    return detail


def best_points(detail: np.ndarray, count: int, mask: np.ndarray | None = None) -> np.ndarray:
    """Up to `count` peaks that lie well apart, as fractions of the picture; only within `mask` (0 to 255) if given."""
    rows, columns = detail.shape
    left = detail.copy()
    if mask is not None:
        inside = cv2.resize(mask, (columns, rows)) > 127
        # The outline is shared with the background, whose sharpness says nothing about the subject.
        core = cv2.erode(inside.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        left[~(core if core.any() else inside)] = -1
    apart = int(np.clip(np.sqrt((left >= 0).sum()) / 9, 1, 4))
    points = []
    for _ in range(count):
        row, column = divmod(int(left.argmax()), columns)
        if left[row, column] < 0:
            break
        points.append(((column + 0.5) / columns, (row + 0.5) / rows))
        left[max(0, row - apart) : row + apart + 1, max(0, column - apart) : column + apart + 1] = -1
    return np.array(points).reshape(-1, 2)


def calm_points(frame: Frame, detail: np.ndarray, count: int) -> np.ndarray:
    """Where noise shows best: the least detail, away from the black and the white in which noise is clipped."""
    levels = cv2.cvtColor(frame.resized(*detail.shape[::-1]), cv2.COLOR_RGB2GRAY)
    around = cv2.dilate(detail, np.ones((3, 3), np.uint8))
    return best_points(around.max() - around, count, cv2.inRange(levels, *_MIDDLE_TONES))


def pattern(frame: Frame) -> float:
    """Fine over coarse contrast where most of the detail lies. It is high in ripples and stripes; blur lowers it."""
    grey = cv2.cvtColor(frame.fitted(_LONG_EDGE // 2), cv2.COLOR_RGB2GRAY).astype(np.float32)
    coarse, tiles = cv2.GaussianBlur(grey, (0, 0), 3), [max(1, round(side / _TILE)) for side in grey.shape[::-1]]

    def means(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, tiles, interpolation=cv2.INTER_AREA).ravel()

    fine = means((grey - coarse) ** 2)
    ratios = np.sqrt(fine) / (np.sqrt(np.maximum(means(coarse**2) - means(coarse) ** 2, 0)) + 1)
    order = ratios.argsort()
    return float(ratios[order[np.searchsorted(fine[order].cumsum(dtype=float), fine.sum(dtype=float) / 2)]])
