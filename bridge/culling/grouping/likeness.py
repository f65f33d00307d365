"""How unlike two frames look: 0 for twins, about 0.15 within one pose, 0.6 and more for unrelated scenes."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.features import Levels


class Looks:
    """The embeddings of some frames, ready to be compared."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        found = [shot.features.embedding for shot in shots]
        self._pooled = _unit([one.pooled for one in found])
        self._coarse = np.hstack([_unit([one.glance for one in found]), _unit([one.layout for one in found])])
        self._crispness = np.array([one.crispness for one in found], np.float32)
        self._burnt = np.array([one.burnt for one in found], np.float32)

    def distances(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        fine = 1 - self._pooled[rows] @ self._pooled[columns].T
        coarse = 2 - self._coarse[rows] @ self._coarse[columns].T
        # The fine features see blur itself as a difference, so they give way to the coarse ones.
        blurred = self._blurred(rows, columns)
        distances = ((1 - blurred) * fine + coarse) / (3 - blurred)
        return np.maximum(distances, 0) * (1 - RULES.likeness.allowance * self.spoiled(rows, columns))

    def spoiled(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        """From 0 to 1, how far one of the two is more blurred or overexposed than the other."""
        burnt = np.interp(np.abs(self._burnt[rows, None] - self._burnt[columns]), RULES.likeness.burnt, (0, 1))
        return np.maximum(self._blurred(rows, columns), burnt)

    def _blurred(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        return np.interp(np.abs(self._crispness[rows, None] - self._crispness[columns]), RULES.likeness.blurred, (0, 1))


def _unit(vectors: list[np.ndarray]) -> np.ndarray:
    return unit_rows(np.array(vectors, np.float32))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def reframing(shots: Sequence[Shot]) -> np.ndarray:
    """For each pair, how much further apart it lies because the camera was turned upright or came much closer.

    The embedding hardly sees either, but a photographer delivers both the wide frame and the close one.
    """
    upright, zoom = np.full((2, len(shots)), np.nan)
    for place, shot in enumerate(shots):
        faces = shot.features.faces
        upright[place] = faces.frame[1] > 1.1 * faces.frame[0]
        if len(widths := faces.box[:, 2] - faces.box[:, 0]):
            zoom[place] = np.log(widths[widths > widths.max() / 2]).mean()
    turned, closer = (np.nan_to_num(np.abs(values[:, None] - values)) for values in (upright, zoom))
    return RULES.likeness.reframed * np.maximum(turned, np.interp(closer, RULES.likeness.closer, (0, 1)))


def exposure_stops(levels: Levels) -> np.ndarray:
    """How light each frame is, in stops."""
    return 2.2 * np.log2((levels.shadows + levels.middle + levels.highlights) / 3 + 0.01)
