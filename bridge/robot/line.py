"""Where the tape is."""

import cv2
import numpy as np

from bridge.robot.settings import RobotSettings

_LEAST, _MOST = 0.005, 0.6  # of the slice: less is noise, and more is a floor or a light of the tape's colour
_BYTES = np.array([255 / 360, 2.55, 2.55])


def line_offset(picture: np.ndarray, settings: RobotSettings) -> float | None:
    """From -1 at the picture's left edge to 1 at its right, or None if the line is lost."""
    top = int(settings.slice_top * len(picture))
    hsv = cv2.cvtColor(picture[top : top + settings.slice_rows], cv2.COLOR_RGB2HSV_FULL)
    low, high = (np.rint(colour * _BYTES).astype(np.uint8) for colour in (settings.tape_from, settings.tape_to))
    # Hue is a circle, and so is a byte: counted from the low end, a range through red needs no special case.
    hsv[..., 0] -= low[0]
    high[:1] -= low[:1]
    low[0] = 0
    moments = cv2.moments(cv2.inRange(hsv, low, high), binaryImage=True)
    if not _LEAST < moments["m00"] / (hsv.size // 3) < _MOST:
        return None
    return 2 * (moments["m10"] / moments["m00"] + 0.5) / picture.shape[1] - 1
