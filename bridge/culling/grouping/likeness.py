"""How unlike two frames look: 0 for twins, about 0.15 within one pose, 0.6 and more for unrelated scenes."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.shot import Shot
from bridge.features import Levels

_REFRAMED = 0.25
_ALLOWANCE = 0.35  # the share of a distance that is put down to blur or overexposure in one of the two


class Looks:
    """The embeddings of some frames, ready to be compared."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        # Without the embedding submodel every vector is zero, and no frame is like another.
        found = [shot.analysis.get("embedding") for shot in shots]
        self._pooled, glance, layout = (
            unit_rows(np.array([one[name] if one else [0] for one in found], np.float32))
            for name in ("pooled", "glance", "layout")
        )
        self._coarse = np.hstack([glance, layout])
        self._crispness, self._burnt = (
            np.array([one[name][0] if one else 0 for one in found], np.float32) for name in ("crispness", "burnt")
        )

    def distances(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        fine = 1 - self._pooled[rows] @ self._pooled[columns].T
        coarse = 2 - self._coarse[rows] @ self._coarse[columns].T
        # The fine features see blur itself as a difference, so they give way to the coarse ones.
        blurred = np.clip((np.abs(self._crispness[rows, None] - self._crispness[columns]) - 0.15) / 0.6, 0, 1)
        burnt = np.clip((np.abs(self._burnt[rows, None] - self._burnt[columns]) - 0.1) / 0.2, 0, 1)
        distances = ((1 - blurred) * fine + coarse) / (3 - blurred)
        return np.maximum(distances, 0) * (1 - _ALLOWANCE * np.maximum(blurred, burnt))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def reframing(shots: Sequence[Shot]) -> np.ndarray:
    """For each pair, how much further apart it lies because the camera was turned upright or came much closer.

    The embedding hardly sees either, but a photographer delivers both the wide frame and the close one.
    """
    upright, zoom = np.full((2, len(shots)), np.nan)
    for place, shot in enumerate(shots):
        if faces := shot.analysis.get("faces"):
            upright[place] = faces["frame"][1] > 1.1 * faces["frame"][0]
            if len(widths := faces["box"][:, 2] - faces["box"][:, 0]):
                zoom[place] = np.log(widths[widths > widths.max() / 2]).mean()
    turned, closer = (np.nan_to_num(np.abs(values[:, None] - values)) for values in (upright, zoom))
    return _REFRAMED * np.maximum(turned, np.clip((closer - 0.3) / 0.25, 0, 1))


def exposure_stops(levels: Levels) -> np.ndarray:
    """How light each frame is, in stops."""
    return 2.2 * np.log2((levels.shadows + levels.middle + levels.highlights) / 3 + 0.01)
