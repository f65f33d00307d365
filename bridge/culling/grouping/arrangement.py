"""How the people of a frame stand to each other, wherever they are in it and however large.

On a playing field every frame has the same background, and only this tells one play from the next.
"""

from collections.abc import Sequence

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.culling.photo_features import Subject
from bridge.culling.shot import Shot

_GRID = np.linspace(-1.6, 1.6, 12)  # in standard deviations from the people's centre


def movement(shots: Sequence[Shot]) -> np.ndarray:
    """For each pair: 0 to 0.1 for a held pose, 0.3 and more for another one, and 0 unless both show people."""
    outlines = unit_rows(np.array([_outline(shot.features.subject) for shot in shots]))
    peopled = np.count_nonzero(outlines, axis=1) > 0
    return (1 - outlines @ outlines.T) * (peopled[:, None] & peopled)


def _outline(subject: Subject) -> np.ndarray:
    mask = subject.subject.astype(np.float32)
    if subject.people != 1 or not mask.any():
        return np.zeros(len(_GRID) ** 2)
    shares = [mask.sum(axis=axis) / mask.sum() for axis in (1, 0)]
    offsets = [np.arange(len(share)) - np.arange(len(share)) @ share for share in shares]
    spread = 0.5 + np.sqrt(sum(share @ offset**2 for share, offset in zip(shares, offsets, strict=True)))
    rows, columns = (np.exp(-(((offset - spread * _GRID[:, None]) / (0.2 * spread + 0.3)) ** 2)) for offset in offsets)
    outline = (rows @ mask @ columns.T).ravel()
    return outline - outline.mean()
