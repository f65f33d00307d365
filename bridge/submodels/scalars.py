"""Single numbers as features."""

from typing import SupportsFloat

import numpy as np

from bridge.features import Features


def scalars(**values: SupportsFloat) -> Features:
    return {name: np.array([value], np.float32) for name, value in values.items()}
