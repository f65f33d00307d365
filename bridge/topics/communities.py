"""Topics as the communities of a nearest-neighbour graph."""

import random

import igraph
import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.topics.neighbours import similarities

_NEIGHBOURS = 12
_RESOLUTION = 1.5
_LEAST_MOMENTS = 4
_FAINTEST = 0.05  # a photo that resembles nothing still joins its nearest topic


def neighbour_count(moments: int) -> int:
    """Counting the moment itself. In a small archive, a dozen neighbours would reach into every other topic."""
    return 1 + min(_NEIGHBOURS, round(moments**0.5))


def find_communities(vectors: np.ndarray, near: np.ndarray) -> np.ndarray:
    """A number for each row; `near` lists its nearest rows. Leiden's method needs no preset count."""
    count = len(near)
    rows = np.arange(count)[:, None]
    pairs = np.unique((np.minimum(rows, near) * count + np.maximum(rows, near))[rows != near])
    firsts, seconds = np.divmod(pairs, count)
    # Cubed, so that a few close neighbours outweigh many vague ones.
    weights = np.maximum(similarities(vectors, firsts, seconds), _FAINTEST) ** 3
    graph = igraph.Graph(count, np.column_stack([firsts, seconds]))
    igraph.set_random_number_generator(random.Random(0))
    found = graph.community_leiden("modularity", weights=weights.tolist(), resolution=_RESOLUTION, n_iterations=3)
    return _without_scraps(vectors, np.array(found.membership))


def _without_scraps(vectors: np.ndarray, community_of: np.ndarray) -> np.ndarray:
    """A few takes of one scene are no topic. They join the topic that they are most like, if there is any."""
    sizes = np.bincount(community_of)
    scraps, topics = np.flatnonzero(sizes < _LEAST_MOMENTS), np.flatnonzero(sizes >= _LEAST_MOMENTS)
    if not len(scraps) or not len(topics):
        return community_of
    sums = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(sums, community_of, vectors)
    joins = np.arange(len(sizes))
    joins[scraps] = topics[(sums[scraps] @ unit_rows(sums[topics]).T).argmax(axis=1)]
    return joins[community_of]
