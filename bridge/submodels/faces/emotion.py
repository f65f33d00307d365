"""Each face's emotion, and the photo's average.

Features: `faces` (n, 7), the probability of each of EMOTIONS; `average` (7), all zero in a photo without faces.
"""

import math

import cv2
import numpy as np

from bridge.features import EMOTIONS, Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

SIZE = 48

# In FER's average face the eyes are this share of the picture apart, and as far above the mouth.
_FEATURE_SPAN = 0.39
_CENTRE_BELOW_EYES = 0.115


def face_pictures(frame: Frame, faces: Features) -> np.ndarray:
    """(n, SIZE, SIZE) grey faces, levelled and framed as FER frames them."""
    size = (frame.width, frame.height)
    pictures = np.empty((len(faces["eyes"]), SIZE, SIZE), np.uint8)
    for row, (eyes, mouth) in enumerate(zip(faces["eyes"] * size, faces["mouth"] * size, strict=True)):
        between = eyes.mean(0)
        across, down = eyes[1] - eyes[0], mouth - between
        # A turned head brings the eyes together and a bowed one the mouth to them, so both spans have a say.
        side = max(math.hypot(*across), math.hypot(*down), 1.0) / _FEATURE_SPAN
        roll = math.atan2(across[1] - down[0], across[0] + down[1])
        x, y = between + _CENTRE_BELOW_EYES * side * np.array([-math.sin(roll), math.cos(roll)])
        pictures[row] = cv2.cvtColor(frame.patch(x, y, side, SIZE, roll), cv2.COLOR_RGB2GRAY)
    return pictures


def measure(frame: Frame, analysis: Analysis) -> Features:
    pictures = face_pictures(frame, analysis["faces"])
    if not len(pictures):
        return {"faces": np.zeros((0, len(EMOTIONS)), np.float32), "average": np.zeros(len(EMOTIONS), np.float32)}
    (probabilities,) = runtime.load("emotion")(pictures[:, None])
    return {"faces": probabilities, "average": probabilities.mean(0)}


SUBMODEL = Submodel("emotion", measure, needs=("faces",))
