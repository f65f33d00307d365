"""From the scene vectors that culling stores to labels, and to short vectors that compare by content."""

import numpy as np
from scipy.linalg import eigh

from bridge.culling.grouping.likeness import unit_rows
from bridge.topics.spool import Rows, chunks
from bridge.topics.vocabulary import labels, vocabulary, word_chances

_DIMENSIONS = 96
_SAMPLE = 2000
_NAMED = 0.5  # how much it counts that two photos have the same topic in the vocabulary, beside looking alike


def describe(scenes: Rows, typical: np.ndarray) -> tuple[np.ndarray, list[list[str]]]:
    """Each photo's unit vector and labels. The vectors keep what varies among the `typical` rows, not within bursts."""
    sample = scenes[np.random.default_rng(0).permutation(typical)[:_SAMPLE]]
    centre = sample.mean(axis=0, dtype=np.float32)

    def features(rows: np.ndarray, chances: np.ndarray) -> np.ndarray:
        return np.hstack([unit_rows(rows - centre), _NAMED * np.sqrt(chances @ vocabulary().belongs)])

    axes = main_axes(features(sample, word_chances(sample)), _DIMENSIONS)
    vectors, words = np.empty((len(scenes), axes.shape[1]), np.float32), []
    for part in chunks(np.arange(len(scenes))):
        chances = word_chances(rows := scenes[part])
        vectors[part] = unit_rows(features(rows, chances) @ axes)
        words += labels(chances)
    return vectors, words


def main_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """The directions that keep most of these rows, as columns."""
    largest = max(0, len(rows) - count), len(rows) - 1
    _, mixes = eigh((rows @ rows.T).T, overwrite_a=True, subset_by_index=largest)  # transposed, LAPACK needs no copy
    return unit_rows(mixes.T @ rows).T
