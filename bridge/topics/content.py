"""From the embeddings that culling stores to labels, and to short vectors that compare by content."""

from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from scipy.linalg import eigh

from bridge.culling.grouping.likeness import unit_rows
from bridge.inference.manifest import manifest
from bridge.topics.labels import merged_labels
from bridge.topics.spool import Rows, chunks

_HEAD = ("conv_head.weight", "conv_head.bias", "classifier.weight", "classifier.bias")
_FEATURES = 1280 + 1000  # the outputs of those two layers
_DIMENSIONS = 96
_SAMPLE = 2000


class Content(NamedTuple):
    vectors: np.ndarray  # a row a photo, of unit length
    labels: list[list[str]]


def describe(pooled: Rows, typical: np.ndarray) -> Content:
    """The vectors keep what varies most among the `typical` rows, so that a burst does not set the scale."""
    centre, axes = _frame(pooled, np.random.default_rng(0).permutation(typical)[:_SAMPLE])
    vectors, labels = np.empty((len(pooled), axes.shape[1]), np.float32), []
    for part in chunks(np.arange(len(pooled))):
        features, logits = _layers(pooled[part])
        vectors[part] = unit_rows((features - centre) @ axes)
        labels += merged_labels(logits)
    return Content(vectors, labels)


def main_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """The directions that keep most of these rows, as columns."""
    largest = max(0, len(rows) - count), len(rows) - 1
    _, mixes = eigh((rows @ rows.T).T, overwrite_a=True, subset_by_index=largest)  # transposed, LAPACK needs no copy
    return unit_rows(mixes.T @ rows).T


def _frame(pooled: Rows, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sample = np.empty((len(numbers), _FEATURES), np.float32)
    for part in chunks(np.arange(len(numbers))):
        sample[part] = _layers(pooled[numbers[part]])[0]
    centre = sample.mean(axis=0)
    sample -= centre
    return centre, main_axes(sample, _DIMENSIONS)


def _layers(pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rest of MobileNetV3, which says more of the subject and less of the look than the embedding does."""
    weights = _head()
    hidden = pooled.astype(np.float32) @ weights["conv_head.weight"][:, :, 0, 0].T + weights["conv_head.bias"]
    hard_swish = hidden * np.clip(hidden + 3, 0, 6) / 6
    logits = hard_swish @ weights["classifier.weight"].T + weights["classifier.bias"]
    return np.hstack([unit_rows(hidden), unit_rows(logits - logits.mean(axis=1, keepdims=True))]), logits


@cache
def _head() -> dict[str, np.ndarray]:
    with safe_open(manifest()["backbone"].path, "numpy") as file:
        return {name: file.get_tensor(name) for name in _HEAD}
