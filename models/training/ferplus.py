"""FER+, reduced to our seven emotions."""

import numpy as np

from models.training.sets import SHARED

TRAIN, VALIDATION, TEST = range(3)
_VOTE_NAMES = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")  # in the order of EMOTIONS


def faces_and_votes(split: int) -> tuple[np.ndarray, np.ndarray]:
    """Each face, and the share of its votes that each emotion got.

    Training takes every face with half its votes among the seven. Scoring takes those whose majority is one of the
    seven, less the copies of training faces.
    """
    with np.load(SHARED / "faces" / "ferplus.npz") as data:
        columns = [list(data["vote_names"]).index(name) for name in _VOTE_NAMES]
        votes = data["votes"][:, columns].astype(np.float32)
        usable = votes.sum(1) >= 5 if split == TRAIN else np.isin(data["majority"], columns) & ~data["dup_of_train"]
        rows = usable & (data["split"] == split)
        return data["images"][rows], votes[rows] / votes[rows].sum(1, keepdims=True)
