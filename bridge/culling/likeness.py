"""How unlike two frames look: 0 for twins, about 0.15 within one pose, 0.6 and more for unrelated scenes."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.shot import Shot

_BLUR_ALLOWANCE = 0.35  # the share of a distance that is put down to blur, when only one of the two is blurred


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
        self._crispness = np.array([one["crispness"][0] if one else 0 for one in found], np.float32)

    def distances(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        fine = 1 - self._pooled[rows] @ self._pooled[columns].T
        coarse = 2 - self._coarse[rows] @ self._coarse[columns].T
        # The fine features see blur itself as a difference, so they give way to the coarse ones.
        blurred = np.clip((np.abs(self._crispness[rows, None] - self._crispness[columns]) - 0.15) / 0.6, 0, 1)
        distances = ((1 - blurred) * fine + coarse) / (3 - blurred) * (1 - _BLUR_ALLOWANCE * blurred)
        return np.maximum(distances, 0)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
