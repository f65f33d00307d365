"""What a photo shows. Beside the backbone's features come two views of it that blur and dim light hardly change."""

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scene import backbone

_GLANCE = 0.3  # of the backbone's usual input


def measure(frame: Frame, found: Analysis) -> Features:
    seen = frame.once(backbone.run)
    small = cv2.resize(seen.picture, None, fx=_GLANCE, fy=_GLANCE, interpolation=cv2.INTER_AREA)
    return {
        "pooled": seen.pooled.astype(np.float16),
        "glance": backbone.features(backbone.brightened(small)[None])[0][0].astype(np.float16),
        "layout": _layout(small).astype(np.float16),
        "crispness": _crispness(seen.picture),
        "burnt": np.array([np.mean(small >= 250)], np.float32),
    }


def _layout(small: np.ndarray) -> np.ndarray:
    """Where colour and light lie, on an 8 by 8 grid. Logarithms take the exposure out."""
    logs = np.log(cv2.resize(small, (32, 32), interpolation=cv2.INTER_AREA) + np.float32(4))
    red, green, blue = logs.transpose(2, 0, 1)
    planes = np.dstack([red - green, blue - green, logs.mean(axis=2) - logs.mean()])
    return cv2.GaussianBlur(planes, (0, 0), 2)[2::4, 2::4].ravel()


def _crispness(picture: np.ndarray) -> np.ndarray:
    """Fine against coarse contrast. Two frames that differ in it look less alike to the backbone than they are."""
    grey = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (2, 2))

    def contrast(step: int) -> float:
        down = cv2.norm(grey[step:], grey[:-step], cv2.NORM_L2SQR)
        return 1 + down + cv2.norm(grey[:, step:], grey[:, :-step], cv2.NORM_L2SQR)

    return np.log([contrast(1) / contrast(6)], dtype=np.float32)


SUBMODEL = Submodel("embedding", measure, weights=("backbone",))
