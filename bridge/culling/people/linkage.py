"""Average-linkage clustering of face vectors, without a matrix of all the distances.

The squared distance of two faces, over the product of their spreads, is a dot product of two `lifted` vectors. Its
average over two groups is then the same product of the groups' means, so a group takes no more room than a face.
"""

import numpy as np
from scipy import sparse

_CELLS = 4_000_000  # distances that are held at once
_EXACT_UP_TO, _BLOCK = 1500, 400  # groups


def lifted(vectors: np.ndarray, spread: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return np.column_stack([vectors, (vectors**2).sum(axis=1), np.ones_like(spread)]) / spread[:, None]


def squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Between lifted vectors, or means of them."""
    return np.column_stack([-2 * some[:, :-2], some[:, -1], some[:, -2]]) @ others.T


def members(labels: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that sums rows by their label. A label under 0 belongs nowhere."""
    (rows,) = np.nonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(rows), np.float32), (labels[rows], rows)), (count, len(labels)))


def link(means: np.ndarray, sizes: np.ndarray, photos: sparse.csr_array, settled: np.ndarray, cut: float) -> np.ndarray:
    """For each group of faces, the first of the groups that it is merged with, which may be itself.

    `photos` says which photos each is in. Two that share a photo are never merged, and nor are two `settled` ones.
    """
    if len(means) <= _EXACT_UP_TO:
        return _link_exactly(means, sizes, photos, settled, cut)
    # Someone in thousands of photos would take as many rounds, so neighbours in time are linked among themselves first.
    leaders = np.arange(len(means))
    for start in range(0, len(means), _BLOCK):
        block = slice(start, start + _BLOCK)
        leaders[block] = start + _link_exactly(means[block], sizes[block], photos[block], settled[block], cut)
    firsts, labels = np.unique(leaders, return_inverse=True)
    return firsts[_link_exactly(*_merged(labels, len(firsts), means, sizes, photos, settled), cut)][labels]


def _merged(
    labels: np.ndarray, count: int, means: np.ndarray, sizes: np.ndarray, photos: sparse.csr_array, settled: np.ndarray
) -> tuple[np.ndarray, np.ndarray, sparse.csr_array, np.ndarray]:
    summing = members(labels, count)
    totals = summing @ sizes
    return summing @ (means * sizes[:, None]) / totals[:, None], totals, summing @ photos, summing @ settled > 0


def _link_exactly(
    means: np.ndarray, sizes: np.ndarray, photos: sparse.csr_array, settled: np.ndarray, cut: float
) -> np.ndarray:
    leaders, alive = np.arange(len(means)), np.arange(len(means))
    nearest = np.full(len(means), -1)  # a place in `alive`, or -1 until it is looked for
    gaps = np.zeros(len(means), np.float32)
    while len(alive):
        stale, by_photo, step = np.flatnonzero(nearest < 0), photos.T.tocsr(), max(1, _CELLS // len(alive))
        for start in range(0, len(stale), step):
            rows = stale[start : start + step]
            distances = squared_distances(means[rows], means)
            distances[(photos[rows] @ by_photo).nonzero()] = np.inf  # this covers each group and itself
            distances[np.ix_(settled[rows], settled)] = np.inf
            nearest[rows], gaps[rows] = distances.argmin(axis=1), distances.min(axis=1)

        # Groups that are each other's nearest can all be merged at once. Merging never brings a group nearer to a
        # third, so one with nothing within the cut is finished, and only those beside a merge need look again.
        places, near = np.arange(len(alive)), gaps < cut**2
        first = np.flatnonzero(near & near[nearest] & (nearest[nearest] == places) & (places < nearest))
        if not len(first):  # rounding can leave a ring of equally near groups
            first = np.flatnonzero(near & (gaps == gaps.min()))[:1]
        first, second = np.minimum(first, nearest[first]), np.maximum(first, nearest[first])
        near[first], near[second] = True, False
        moved = np.where(near, near.cumsum() - 1, -1)
        moved[second] = moved[first]
        leaders[alive[second]] = alive[first]
        unchanged = np.where(near, moved, -1)
        unchanged[first] = -1
        means, sizes, photos, settled = _merged(moved, near.sum(), means, sizes, photos, settled)
        alive, gaps, nearest = alive[near], gaps[near], np.where(unchanged < 0, -1, unchanged[nearest])[near]
    while (leaders != leaders[leaders]).any():
        leaders = leaders[leaders]
    return leaders
