"""Black-and-white versions of colour photos. The rules for stacks go by colour, and would take them for others."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot


def colour_twins(shots: Sequence[Shot]) -> dict[Shot, Shot]:
    """For each black-and-white photo that has one, the colour photo of the same picture."""
    rules = RULES.likeness
    described = [shot for shot in shots if shot.features.embedding.layout.any() and not shot.burst and not shot.series]
    grey = np.array([shot.features.style.is_grey for shot in described], bool)
    if grey.all() or not grey.any():
        return {}
    light = np.array([shot.features.embedding.layout[2::3] for shot in described], np.float32)
    light = unit_rows(light - light.mean(axis=1, keepdims=True))
    pooled = unit_rows(np.array([shot.features.embedding.pooled for shot in described], np.float32))
    times = np.array([np.nan if shot.taken is None else shot.taken for shot in described])
    twins = {}
    for place in np.flatnonzero(grey):
        # A version has its original's time, or none.
        others = np.flatnonzero(~grey & ~(np.abs(times - times[place]) > 1))
        distances = 2 * (1 - light[others] @ light[place])
        others, distances = others[distances < rules.version], distances[distances < rules.version]
        distances += 1 - pooled[others] @ pooled[place]
        if len(others) and distances.min() < rules.version:
            twins[described[place]] = described[others[distances.argmin()]]
    return twins
