"""From the embeddings that culling stores to labels, and to short vectors that compare by content."""

from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.linalg import eigh

from bridge.culling.likeness import unit_rows
from bridge.inference.manifest import manifest
from bridge.topics.labels import merged_labels

WEIGHTS = ("backbone", "imagenet_names")
EMBEDDING_LENGTH = 960
_DIMENSIONS = 96
_SAMPLE = 2000
_CHUNK = 4096


class Content(NamedTuple):
    vectors: np.ndarray  # a row a photo, of unit length
    labels: list[list[str]]


def describe(pooled: np.ndarray, typical: np.ndarray) -> Content:
    """The vectors keep what varies most among the `typical` rows, so that a burst does not set the scale."""
    sample = _layers(pooled[np.random.default_rng(0).permutation(typical)[:_SAMPLE]])[0]
    centre = sample.mean(axis=0)
    axes = main_axes(sample - centre, _DIMENSIONS)
    vectors, labels = [], []
    for start in range(0, len(pooled), _CHUNK):
        features, logits = _layers(pooled[start : start + _CHUNK])
        vectors.append(unit_rows((features - centre) @ axes))
        labels += merged_labels(logits)
    return Content(np.concatenate(vectors), labels)


def main_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """The directions that keep most of these rows, as columns."""
    _, mixes = eigh(rows @ rows.T, subset_by_index=(max(0, len(rows) - count), len(rows) - 1))
    return unit_rows(mixes.T @ rows).T


def _layers(pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rest of MobileNetV3, which says more of the subject and less of the look than the embedding does."""
    weights = _head()
    hidden = pooled.astype(np.float32) @ weights["conv_head.weight"][:, :, 0, 0].T + weights["conv_head.bias"]
    hard_swish = hidden * np.clip(hidden + 3, 0, 6) / 6
    logits = hard_swish @ weights["classifier.weight"].T + weights["classifier.bias"]
    return np.hstack([unit_rows(hidden), unit_rows(logits - logits.mean(axis=1, keepdims=True))]), logits


@cache
def _head() -> dict[str, np.ndarray]:
    weights = load_file(manifest()["backbone"].path)
    return {name: array for name, array in weights.items() if name.startswith(("conv_head.", "classifier."))}
