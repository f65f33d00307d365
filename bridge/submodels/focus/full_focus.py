"""How blurred the eyes are at 100%, where a slight miss of focus shows. It reads the file only down to the eyes.

Features: `blur`, for each face the width of the edges in and around its eyes, as the standard deviation of a blur in
the file's own pixels, and NaN for a face that was passed over; `edge`, the file's long edge in those pixels.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.submodels.base import Submodel

_EVERY_PIXEL = 1 << 16
_SMALLEST, _MOST_FACES = 0.4, 12  # of the widest face; those further back are not what the focus is on
_AROUND_EYE, _LEAST_SIDE, _MOST_SIDE = 0.32, 40, 400  # in face widths, and in pixels
_FAR_EYE_HIDDEN = 35  # degrees of yaw
_FINE, _COARSE = 1.0, 2.0  # the two further blurs, in pixels
_CALM, _GRAIN = 0.25, 8  # the slopes in the calmest quarter are noise, which seldom passes this many times their square
_SHARPEST = 0.5


def measure(path: Path, analysis: Analysis) -> Features:
    from bridge.photos.decode.close_up import close_up  # the coordinator does without the decoders

    faces = analysis["faces"]
    widths = (faces["box"][:, 2] - faces["box"][:, 0]) * faces["frame"][0] / faces["frame"].max()
    blur = np.full(len(widths), np.nan, np.float32)
    chosen = [face for face in np.argsort(-widths)[:_MOST_FACES] if widths[face] >= _SMALLEST * widths.max()]
    if not chosen:
        return {"blur": blur, "edge": np.array([np.nan], np.float32)}
    reach = (_AROUND_EYE / 2 * widths[chosen, None, None] + 0.01) * faces["frame"].max() / faces["frame"]
    eyes = faces["eyes"][chosen]
    frame = close_up(path, np.array([eyes - reach, eyes + reach]), _EVERY_PIXEL, grey=True)
    size = np.array([frame.width, frame.height])
    for face, both in zip(chosen, eyes, strict=True):
        side = int(np.clip(_AROUND_EYE * widths[face] * size.max(), _LEAST_SIDE, _MOST_SIDE)) // 2 * 2
        shown = (faces["pose"][face, 0] * np.array([-1, 1]) <= _FAR_EYE_HIDDEN) & ((both > 0) & (both < 1)).all(axis=1)
        # On whole pixels, since resampling between them would add blur of its own.
        middles = np.round(both[shown] * size).tolist()
        if middles:
            blur[face] = edge_width([frame.patch(x, y, side, side, border=cv2.BORDER_REFLECT) for x, y in middles])
    return {"blur": blur, "edge": np.array([size.max()], np.float32)}


def edge_width(patches: list[np.ndarray]) -> float:
    """Of their strongest edges, whatever the contrast. A further blur flattens a sharp edge more than a soft one.

    Across an edge of width w, the fourth power of the slope sums to a constant over w cubed.
    """
    greys = [cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY) if patch.ndim == 3 else patch for patch in patches]
    fine, coarse = (sum(_steepness(grey, further) for grey in greys) for further in (_FINE, _COARSE))
    if not coarse:
        return math.nan
    ratio = max(1.02, (fine / coarse) ** (2 / 3))
    return math.sqrt(max(_SHARPEST**2, (_COARSE**2 - ratio * _FINE**2) / (ratio - 1)))


def _steepness(grey: np.ndarray, further: float) -> float:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), further)
    squares = cv2.Scharr(smooth, -1, 1, 0) ** 2 + cv2.Scharr(smooth, -1, 0, 1) ** 2
    calm = squares[::3, ::3].ravel()
    noise = np.partition(calm, place := int(_CALM * len(calm)))[place]
    window = np.sqrt(np.hanning(len(grey)), dtype=np.float32)
    return float(window @ np.maximum(squares - _GRAIN * noise, 0) ** 2 @ window)


SUBMODEL = Submodel("full_focus", measure, needs=("faces",), on_demand=True, view="file")
