"""Bursts and near-copies, each of which counts as one moment however many frames it has."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bridge.culling.grouping.likeness import unit_rows
from bridge.topics.content import main_axes
from bridge.topics.neighbours import nearest, similarities
from bridge.topics.spool import Rows, chunks

# Cosines of scene vectors. Different poses in one place reach 0.93 once in a thousand times, and 0.88 once in fifty.
_NEAR_COPY = 0.95
_NEXT_FRAME = 0.88
_BURST_SECONDS = 3
_CANDIDATES = 5


def find_moments(scenes: Rows, cameras: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """A number for each photo, from 0. `taken` is NaN where unknown, and pixels alone then decide."""
    count = len(scenes)
    rows = np.arange(count)
    axes = main_axes(unit_rows(scenes[rows[:: 1 + count // 1000]].astype(np.float32)), 64)
    sketches = np.concatenate([unit_rows(scenes[part] @ axes) for part in chunks(rows)])
    order = np.lexsort((taken, cameras))
    quick = (np.diff(taken[order]) <= _BURST_SECONDS) & (cameras[order][1:] == cameras[order][:-1])
    links = [_alike(scenes, order[:-1][quick], order[1:][quick], _NEXT_FRAME)]
    while True:
        near = rows[nearest(sketches[rows], _CANDIDATES)]
        links.append(_alike(scenes, np.repeat(rows, near.shape[1]), near.ravel(), _NEAR_COPY))
        firsts, seconds = np.hstack(links)
        graph = sparse.coo_array((np.ones(len(firsts)), (firsts, seconds)), shape=(count, count))
        moment_of = connected_components(graph, directed=False)[1]
        # In a long burst, a few frames can fill each other's lists of neighbours. Compare such pieces again.
        _, leaders, sizes = np.unique(moment_of, return_index=True, return_counts=True)
        pieces = leaders[sizes >= _CANDIDATES]
        if not 1 < len(pieces) < len(rows):
            return moment_of
        rows = pieces


def _alike(scenes: Rows, firsts: np.ndarray, seconds: np.ndarray, least: float) -> np.ndarray:
    pairs = np.stack([firsts, seconds])[:, firsts != seconds]
    return pairs[:, similarities(scenes, *pairs) >= least]
