"""Weigh what several patches say into one verdict on the sharpest part of a region."""

from functools import lru_cache

import numpy as np

from bridge.submodels.focus.blur_patches import FLOOR, SPREADS

_CRISP = 0.25  # less blur than this cannot be seen at any print size, and all such frames read alike
_BLURS = np.geomspace(_CRISP, 16, 24)
_BOTH_KINDS = np.tile(_BLURS, 2)  # as defocus, then as shake
_SOFTER = (_BOTH_KINDS[:, None] <= _BOTH_KINDS) / (_BOTH_KINDS[:, None] <= _BOTH_KINDS).sum(axis=1, keepdims=True)
_TRUST = 0.7  # the net is surer of real photos than it should be
_STRAY = 0.03  # the chance that a patch misleads altogether
_SHARE = 0.5  # of the patches that lie in the sharpest plane; they were chosen for looking sharp


@lru_cache(maxsize=64)
def _to_blurs(pixel: float) -> np.ndarray:
    """The matrix that takes the net's spreads to our blurs, for pixels this many thousandths wide."""
    spreads = np.log(np.hypot(np.sqrt(_BLURS**2 - _CRISP**2) / pixel, FLOOR))
    return np.array([np.interp(spreads, np.log(SPREADS), row) for row in np.eye(len(SPREADS))])


def in_thousandths(evidence: np.ndarray, pixel: float) -> np.ndarray:
    """The net's evidence on a scale that patches of every size share."""
    return (evidence @ _to_blurs(pixel)).reshape(len(evidence), -1)


def pooled(evidence: np.ndarray) -> np.ndarray:
    """The blur of the sharpest plane, what it is at least (nine times in ten), and the chance of visible shake.

    Each patch is taken to show either that plane or one softer blur behind it, and every such pair is weighed.
    So one clearly sharp patch outweighs many soft ones, many doubtful ones add up, and an empty one says nothing.
    """
    likely = np.exp(_TRUST * (evidence - evidence.max(axis=1, keepdims=True))) + _STRAY
    behind = (1 - _SHARE) * likely[:, None, :]
    pairs = (_SHARE * likely[:, :, None] + behind).prod(axis=0) - behind.prod(axis=0)  # at least one shows it
    chances = (pairs * _SOFTER).sum(axis=1).reshape(2, -1)
    chances /= chances.sum()
    either, logs = chances.sum(axis=0), np.log(_BLURS)
    at_least = np.interp(0.1, either.cumsum() - either / 2, logs)
    return np.array([np.exp(either @ logs), np.exp(at_least), chances[1, _BLURS > 2 * _CRISP].sum()])
