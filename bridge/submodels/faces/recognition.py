"""For each face, the vector by which dlib's recogniser tells people apart.

Features: `vectors` (n, 128) and `spread` (n), both zero for a face that is too small to recognise. Faces of some looks
lie closer together than others, whether they are one person or two; `spread` says by how much, and is 1 on average.
"""

import cmath

import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

SIZE, LENGTH = 150, 128
_SMALLEST_FACE = 24  # in the frame's pixels
# Where dlib's own alignment leaves the four eye corners and the mouth, as x + iy in sides from the picture's middle,
# and how they move with the sine of yaw and of pitch. Fitted on GENKI, so that no second landmark model has to run.
_FRONTAL = np.array([-0.264 - 0.197j, -0.107 - 0.187j, 0.091 - 0.187j, 0.248 - 0.197j, -0.007 + 0.18j])
_BY_YAW = np.array([-0.033 - 0.04j, 0.016 - 0.015j, 0.016 + 0.015j, -0.033 + 0.04j, -0.027])
_BY_PITCH = np.array([-0.024 + 0.035j, -0.016, 0.016, 0.024 + 0.035j, 0.01j])


def aligned(frame: Frame, faces: Features, face: int) -> np.ndarray:
    """One face, framed as the recogniser expects."""
    points = (np.vstack([*faces["eye_corners"][face], faces["mouth"][face]]) * (frame.width, frame.height)) @ [1, 1j]
    yaw, pitch = np.sin(np.radians(faces["pose"][face, :2]))
    expected = _FRONTAL + yaw * _BY_YAW + pitch * _BY_PITCH
    scale, middle = np.linalg.lstsq(np.column_stack([expected, np.ones(5)]), points, rcond=None)[0]
    return frame.patch(middle.real, middle.imag, max(abs(scale), 1), SIZE, cmath.phase(scale))


def measure(frame: Frame, found: Analysis) -> Features:
    faces = found["faces"]
    widths = (faces["box"][:, 2] - faces["box"][:, 0]) * frame.width
    vectors, spread = np.zeros((len(widths), LENGTH), np.float16), np.zeros(len(widths), np.float16)
    usable = np.flatnonzero(widths >= _SMALLEST_FACE)
    for start in range(0, len(usable), 4):  # a larger batch is no faster, and takes more memory
        batch = usable[start : start + 4]
        pictures = np.array([aligned(frame, faces, face).transpose(2, 0, 1) for face in batch])
        vectors[batch], spread[batch] = runtime.load("recogniser")(pictures)
    return {"vectors": vectors, "spread": spread}


SUBMODEL = Submodel("recognition", measure, needs=("faces",), weights=("recogniser",), on_demand=True)
