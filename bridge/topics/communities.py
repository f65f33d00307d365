"""Topics as the communities of a nearest-neighbour graph."""

import random

import igraph
import numpy as np

from bridge.topics.neighbours import similarities

_NEIGHBOURS = 12
_RESOLUTION = 1.5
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
    return np.array(found.membership)
