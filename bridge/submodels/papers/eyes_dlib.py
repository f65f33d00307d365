"""The papers' way to read eyes: the eye aspect ratio of dlib's six points, and nothing else."""

import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.faces.eyes import aspect_ratio, in_view

_EVEN_ODDS, _STEEPNESS = 0.237, 24  # a logistic curve, fitted on the training part of CEW


def measure(frame: Frame, found: Analysis) -> Features:
    faces = found["faces"]
    readable = in_view(faces)
    ratio = aspect_ratio(faces["eye_points"] * faces["frame"]) * readable
    closed = np.where(readable, 0.5 + 0.5 * np.tanh(_STEEPNESS * (_EVEN_ODDS - ratio) / 2), 0.5)
    return {
        "closed": closed.astype(np.float32),
        "ratio": ratio.astype(np.float32),
        "readable": readable,
        "gaze": np.linalg.norm(faces["pose"][:, :2], axis=1),  # the 68 points have no iris, so this is the head's
    }


SUBMODEL = Submodel("eyes", measure, needs=("faces",))
