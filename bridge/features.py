"""What submodels hand to culling: named arrays and nothing else."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

# One submodel's result for one photo. An array about faces has one row for each face, left to right.
Features = dict[str, np.ndarray]

# A photo's features by submodel name. A submodel that is switched off is absent.
Analysis = dict[str, Features]

# The order of the emotion submodel's columns.
EMOTIONS = ("angry", "disgusted", "fearful", "happy", "sad", "surprised", "neutral")

# One number, or one for each face.
Value = TypeVar("Value", float, np.ndarray)


class Levels(NamedTuple, Generic[Value]):
    """The columns of the exposure submodel: `Levels(*array.T)` names those of one row or of many."""

    # The levels below which 1%, 10%, 50%, 90% and 99% of the pixels lie.
    darkest: Value
    shadows: Value
    middle: Value
    highlights: Value
    brightest: Value
    # The shares that hold no detail.
    black: Value
    white: Value


class Blur(NamedTuple, Generic[Value]):
    """The columns of the sharpness submodel, likewise."""

    estimate: Value
    at_least: Value  # far less where there is little to see
    shake: Value  # the chance that it comes from movement

    @property
    def likely(self) -> Value:
        """Between the two, so that a face which is merely hard to read loses little."""
        return (self.estimate * self.at_least) ** 0.5
