"""The score: a logistic model over the traits, so that each trait's part in it can be read off."""

import numpy as np

from bridge.culling.scoring.profile import Profile, default
from bridge.culling.scoring.traits import NAMES, TRAITS

SIGNS = np.array([trait.sign for trait in TRAITS])


def weights(profile: Profile) -> np.ndarray:
    """In the order of TRAITS. Whatever a profile says, a fault never raises a score."""
    named = default().weights | profile.weights
    values = np.array([named.get(name, 0.0) for name in NAMES])
    return np.where(values * SIGNS < 0, 0, values)


def logits(table: np.ndarray, profile: Profile) -> np.ndarray:
    return table @ weights(profile) + profile.bias


def scores(table: np.ndarray, profile: Profile) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits(table, profile) / 2)
