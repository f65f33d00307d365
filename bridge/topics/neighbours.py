"""Each photo's nearest others, without comparing every pair."""

import numpy as np
from usearch.index import BatchMatches, Index

from bridge.topics.spool import Rows, chunks

_EXACT_UP_TO = 5000


def nearest(vectors: np.ndarray, count: int) -> np.ndarray:
    """For each row, the numbers of the `count` most similar rows, nearest first. A row is usually its own nearest."""
    count = min(count, len(vectors))
    index = Index(
        ndim=vectors.shape[1], metric="cos", dtype="i8", connectivity=12, expansion_add=48, expansion_search=32
    )
    # With one thread the graph, and so the topics, are the same on every run.
    index.add(np.arange(len(vectors)), vectors, threads=1)
    found = index.search(vectors, count, threads=1, exact=len(vectors) <= _EXACT_UP_TO)
    if not isinstance(found, BatchMatches):  # there is only one row
        return np.zeros((1, 1), np.int64)
    # Among many identical rows, the search can come back short.
    answered = np.arange(count) < found.counts[:, None]
    return np.where(answered, found.keys.astype(np.int64), np.arange(len(vectors))[:, None])


def similarities(vectors: Rows, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The cosine between each row in `firsts` and its partner in `seconds`."""
    cosines = np.empty(len(firsts), np.float32)
    for part in chunks(np.arange(len(firsts))):
        one, other = vectors[firsts[part]].astype(np.float32), vectors[seconds[part]].astype(np.float32)
        lengths = np.einsum("ij,ij->i", one, one) * np.einsum("ij,ij->i", other, other)
        cosines[part] = np.einsum("ij,ij->i", one, other) / np.sqrt(np.maximum(lengths, 1e-12))
    return cosines
