"""Ask the blur net about small squares of a frame, each seen through a round window."""

from functools import cache

import cv2
import numpy as np

from bridge.inference import runtime
from bridge.photos.frame import Frame

SIZE = 64
FLOOR = 0.5  # the spread, in pixels, of the sharpest edge that a picture holds
SPREADS = np.geomspace(FLOOR, 16, 20)  # the blurs that the net weighs against each other
NARROWEST, OPEN = 10, 48  # window radii; an open window hides nothing


@cache
def window(radius: int) -> np.ndarray:
    """It hides what surrounds a small eye, so that a crisp collar or backdrop cannot speak for it."""
    axis = np.arange(SIZE, dtype=np.float32) - (SIZE - 1) / 2
    return np.clip((radius - np.hypot(axis[:, None], axis)) / 4 + 0.5, 0, 1)


def read(frame: Frame, points: np.ndarray, step: int, reach: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
    """What lies within `reach` pixels of each point, seen `step` times smaller. `step` is a power of two.

    For each point: the log likelihood of each of SPREADS, as defocus and as shake; and the noise in levels of 255.
    """
    patches = np.empty((len(points), 2, SIZE, SIZE), np.float32)
    patches[:, 1] = window(int(np.clip(reach / step, NARROWEST, OPEN)))
    # On whole pixels, since resampling between them would add blur of its own.
    for patch, (x, y) in zip(patches, (np.round(points / step) * step).tolist(), strict=True):
        square = frame.patch(x, y, SIZE * step, SIZE, border=cv2.BORDER_REFLECT)
        patch[0] = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
    evidence, noise = runtime.load("sharpness")(patches)
    return evidence, np.exp(noise)
