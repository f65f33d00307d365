"""Howard's method: photos are as similar as the number of labels they share, and affinity propagation groups them."""

import warnings
from collections.abc import Sequence

import numpy as np

# The method needs a matrix of every pair, so like its author we take a large archive in disjoint parts.
PART = 2000


def propagate(labels: Sequence[Sequence[str]]) -> np.ndarray:
    """A cluster number for each photo."""
    clusters = np.empty(len(labels), int)
    for part in np.array_split(np.arange(len(labels)), -(-len(labels) // PART)):
        clusters[part] = part[0] + _cluster([labels[index] for index in part])
    return clusters


def _cluster(labels: Sequence[Sequence[str]]) -> np.ndarray:
    from sklearn.cluster import AffinityPropagation
    from sklearn.preprocessing import MultiLabelBinarizer

    has = MultiLabelBinarizer().fit_transform(labels).astype(float)
    # Whole-number similarities tie, and the messages then never settle. A little noise and much damping cure that.
    shared = has @ has.T + np.random.default_rng(0).uniform(0, 0.05, (len(has), len(has)))
    model = AffinityPropagation(affinity="precomputed", damping=0.9, max_iter=1000, convergence_iter=40, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # it warns about a single photo
        found = model.fit_predict(shared)
    return found if found.min() >= 0 else np.arange(len(labels))
