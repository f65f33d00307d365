"""Bursts and near-copies, each of which counts as one moment however many frames it has."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bridge.culling.grouping.likeness import unit_rows
from bridge.topics.content import main_axes
from bridge.topics.neighbours import nearest, similarities
from bridge.topics.spool import Rows, chunks

# Cosines of the embedding. Frames of a burst reach 0.93 in the median; different scenes of one kind rarely do.
_NEAR_COPY = 0.93
_NEXT_FRAME = 0.75
_BURST_SECONDS = 3
_CANDIDATES = 5


def find_moments(pooled: Rows, cameras: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """A number for each photo, from 0. `taken` is NaN where unknown, and pixels alone then decide."""
    count = len(pooled)
    rows = np.arange(count)
    axes = main_axes(unit_rows(pooled[rows[:: 1 + count // 1000]].astype(np.float32)), 64)
    sketches = np.concatenate([unit_rows(pooled[part] @ axes) for part in chunks(rows)])
    order = np.lexsort((taken, cameras))
    quick = (np.diff(taken[order]) <= _BURST_SECONDS) & (cameras[order][1:] == cameras[order][:-1])
    links = [_alike(pooled, order[:-1][quick], order[1:][quick], _NEXT_FRAME)]
    while True:
        near = rows[nearest(sketches[rows], _CANDIDATES)]
        links.append(_alike(pooled, np.repeat(rows, near.shape[1]), near.ravel(), _NEAR_COPY))
        firsts, seconds = np.hstack(links)
        graph = sparse.coo_array((np.ones(len(firsts)), (firsts, seconds)), shape=(count, count))
        moment_of = connected_components(graph, directed=False)[1]
        # In a long burst, a few frames can fill each other's lists of neighbours. Compare such pieces again.
        _, leaders, sizes = np.unique(moment_of, return_index=True, return_counts=True)
        pieces = leaders[sizes >= _CANDIDATES]
        if not 1 < len(pieces) < len(rows):
            return moment_of
        rows = pieces


def _alike(pooled: Rows, firsts: np.ndarray, seconds: np.ndarray, least: float) -> np.ndarray:
    pairs = np.stack([firsts, seconds])[:, firsts != seconds]
    return pairs[:, similarities(pooled, *pairs) >= least]
