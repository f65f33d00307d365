"""Run the submodels on pictures in memory, for training and measuring."""

from collections.abc import Callable, Iterable
from functools import partial

import cv2

from bridge.features import Analysis
from bridge.inference.weights import ensure
from bridge.photos.frame import Frame
from bridge.submodels import registry


def analyser(only: Iterable[str] | None = None, off: tuple[str, ...] = ()) -> Callable[[Frame], Analysis]:
    """With every culling submodel, or with `only` these and what they read."""
    cv2.setNumThreads(0)
    submodels = registry.chosen(only, off)
    ensure(name for submodel in submodels for name in submodel.weights)
    return partial(registry.analyse, submodels=submodels)
