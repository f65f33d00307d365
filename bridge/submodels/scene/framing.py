"""How the subject sits in the frame. It is read from the mask, so it also works where no face was found.

Features, each from 0 to 1, and all zero without a subject:
- `centre` (2): the subject's centre of mass, x and y;
- `centring`: 1 in the middle of the frame, 0 in a corner;
- `thirds`: 1 when it stands on a line of thirds, 0 in the middle or at the edge;
- `balance`: 1 when the left and right halves hold as much of it;
- `headroom`: the share of the height above it;
- `cut` (4): how far the left, top, right and bottom edges run through it, against its own height or width;
- `faces_cut` (n, only when faces are on): the share of each face's box that lies outside the frame.
"""

import math

import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scalars import scalars


def measure(frame: Frame, analysis: Analysis) -> Features:
    features = placement(analysis["subject"]["subject"] > 127)
    if "faces" in analysis:
        boxes = analysis["faces"]["box"]
        whole, inside = ((one[:, 2:] - one[:, :2]).prod(1) for one in (boxes, boxes.clip(0, 1)))
        features["faces_cut"] = (1 - inside / np.maximum(whole, 1e-9)).astype(np.float32)
    return features


def placement(mask: np.ndarray) -> Features:
    if not mask.any():
        nothing = scalars(centring=0, thirds=0, balance=0, headroom=0)
        return nothing | {"centre": np.zeros(2, np.float32), "cut": np.zeros(4, np.float32)}
    columns, rows = mask.sum(0), mask.sum(1)
    across, down = ((np.arange(len(sums)) + 0.5) / len(sums) for sums in (columns, rows))
    total = rows.sum()
    x, y = columns @ across / total, rows @ down / total
    height, width = np.count_nonzero(rows), np.count_nonzero(columns)
    cut = columns[0] / height, rows[0] / width, columns[-1] / height, rows[-1] / width
    return scalars(
        centring=1 - math.hypot(x - 0.5, y - 0.5) / math.hypot(0.5, 0.5),
        thirds=max(0, 1 - 6 * abs(abs(x - 0.5) - 1 / 6)),
        balance=1 - abs(columns @ np.sign(across - 0.5)) / total,
        headroom=np.flatnonzero(rows)[0] / len(rows),
    ) | {"centre": np.array([x, y], np.float32), "cut": np.array(cut, np.float32)}


SUBMODEL = Submodel("framing", measure, needs=("subject",), uses=("faces",))
