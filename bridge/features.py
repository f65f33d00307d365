"""What submodels hand to culling: named arrays and nothing else."""

from typing import NamedTuple

import numpy as np

# One submodel's result for one photo. An array about faces has one row for each face, left to right.
Features = dict[str, np.ndarray]

# A photo's features by submodel name. A submodel that is switched off is absent.
Analysis = dict[str, Features]

# The order of the emotion submodel's columns.
EMOTIONS = ("angry", "disgusted", "fearful", "happy", "sad", "surprised", "neutral")


class Levels(NamedTuple):
    """The columns of the exposure submodel: `Levels(*array.T)` names those of one row or of many."""

    # The levels below which 1%, 10%, 50%, 90% and 99% of the pixels lie.
    darkest: np.ndarray
    shadows: np.ndarray
    middle: np.ndarray
    highlights: np.ndarray
    brightest: np.ndarray
    # The shares that hold no detail.
    black: np.ndarray
    white: np.ndarray


class Blur(NamedTuple):
    """The columns of the sharpness submodel, likewise."""

    estimate: np.ndarray
    at_least: np.ndarray  # far less where there is little to see
    shake: np.ndarray  # the chance that it comes from movement

    @property
    def likely(self) -> np.ndarray:
        """Between the two, so that a face which is merely hard to read loses little."""
        return np.sqrt(self.estimate * self.at_least)
