"""Say in plain words how a learned profile differs from the built-in one."""

import numpy as np

from bridge.culling.scoring import ensemble
from bridge.culling.scoring.profile import Profile, default
from bridge.culling.scoring.traits import TRAITS

_MOST_SAID = 5
_NOTICEABLE = 0.2  # in logits, across the usual range of a trait


def values(profile: Profile, table: np.ndarray) -> list[str]:
    """The largest differences first. `table` holds the photographer's frames: what never varies there is not named."""
    weights = ensemble.weights(profile)
    change = weights - ensemble.weights(default())
    effect = np.abs(change) * table.std(axis=0)
    said = []
    for index in np.argsort(-effect)[:_MOST_SAID]:
        trait, up = TRAITS[index], change[index] > 0
        if effect[index] < max(_NOTICEABLE, effect.max() / 4):
            break
        liked, disliked = (trait.more, trait.less) if up else (trait.less, trait.more)
        if trait.sign == 0 and change[index] * weights[index] > 0:
            said.append(f"You prefer {liked} to {disliked}.")
        elif change[index] * trait.sign > 0:
            said.append(f"You are strict about {disliked}.")
        else:
            said.append(f"You are tolerant of {liked}.")
    return said
