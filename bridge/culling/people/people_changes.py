"""Whether two frames show different people."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.people import matching
from bridge.culling.shot import Shot


def changes(shots: Sequence[Shot]) -> np.ndarray:
    return matching.changes([shot.features for shot in shots])
