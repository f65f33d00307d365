"""The robot photographer's Face ANN: is a face well exposed, in focus, turned to the camera and pleasant?

Features: `quality` (n), from 0 to 1.
"""

import cv2
import numpy as np

from bridge.features import EMOTIONS, Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.faces.emotion import face_pictures

INPUTS = ("yaw", "pitch", "roll", "happy", "sad", "angry", "surprised", "exposure", "blur", "closed")
_FEELINGS = [EMOTIONS.index(name) for name in INPUTS[3:7]]


def measure(frame: Frame, analysis: Analysis) -> Features:
    if not len(analysis["faces"]["box"]):
        return {"quality": np.zeros(0, np.float32)}
    return {"quality": runtime.load("face_quality")(inputs(frame, analysis))[0]}


def inputs(frame: Frame, analysis: Analysis) -> np.ndarray:
    """A row of INPUTS for each face. Eyes that cannot be read count as open."""
    faces = analysis["faces"]
    looks = np.array([(_exposure(one), _blur(one)) for one in face_pictures(frame, faces)])
    closed = np.zeros(len(looks))
    if eyes := analysis.get("eyes"):
        closed = (eyes["closed"] * eyes["readable"]).sum(1) / np.maximum(eyes["readable"].sum(1), 1)
    feelings = analysis["emotion"]["faces"][:, _FEELINGS]
    return np.column_stack([np.abs(faces["pose"]) / 45, feelings, looks, closed]).astype(np.float32)


def _exposure(face: np.ndarray) -> float:
    """From -1, black, through 0 to 1, burnt out. It reads the highlights, since dark skin is not underexposure."""
    levels = np.sort(face, axis=None, kind="stable")
    burnt = np.count_nonzero(face[8:-8, 8:-8] > 245) / face[8:-8, 8:-8].size
    return burnt - max(0.0, 1 - levels[-len(levels) // 50] / 128)


def _blur(face: np.ndarray) -> float:
    """The share of detail that survives a further blur, across or down: near 1 if there was none to lose."""
    sharp = cv2.GaussianBlur(face.astype(np.float32), (3, 3), 0.6)
    soft = cv2.GaussianBlur(sharp, (7, 7), 1.5)
    before, after = (
        np.array([cv2.norm(one[6:-6, 7:-5], one[6:-6, 6:-6]), cv2.norm(one[7:-5, 6:-6], one[6:-6, 6:-6])]) + 1
        for one in (sharp, soft)
    )
    return float(max(after / before))


SUBMODEL = Submodel("face_quality", measure, needs=("faces", "emotion"), uses=("eyes",))
