"""The work of a worker: one file in, its features out. A cluster's workers run the same functions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load, save

from bridge.errors import CullbridgeError, PhotoError
from bridge.inference import runtime, weights
from bridge.submodels import registry
from bridge.submodels.base import Submodel

cv2.setNumThreads(0)


@dataclass(frozen=True)
class WorkOrder:
    """Which submodels to run, and the coordinator's stamp for each."""

    stamps: tuple[tuple[str, str], ...]
    off: tuple[str, ...]
    faces: str
    provider: str = "cpu"


@cache
def _submodels(order: WorkOrder) -> list[Submodel]:
    stamps = dict(order.stamps)
    submodels = registry.chosen(stamps, order.off, order.faces)
    if registry.stamps(submodels) != stamps:
        raise CullbridgeError("a worker runs another version of Cullbridge; install the same one and restart it")
    runtime.use(order.provider)
    weights.ensure(name for submodel in submodels for name in submodel.weights)
    return submodels


def warm_up(order: WorkOrder) -> None:
    for submodel in _submodels(order):
        for name in submodel.weights:
            runtime.load(name)


def measure(path: str, order: WorkOrder, known: Mapping[str, bytes]) -> dict[str, bytes]:
    """The features that are not `known` yet, ready to store."""
    from bridge.photos.decode import decode

    submodels = _submodels(order)
    if len(known) == len(submodels):  # another run got there first
        return {}
    try:
        analysis = registry.analyse(decode(Path(path)), submodels, {name: load(data) for name, data in known.items()})
        return {
            name: save({key: np.ascontiguousarray(array) for key, array in features.items()})
            for name, features in analysis.items()
            if name not in known
        }
    except CullbridgeError:
        raise
    except MemoryError:
        raise PhotoError("there is not enough memory to analyse it") from None
    except Exception as error:  # a fault of ours on one odd picture must not cost the shoot
        raise PhotoError(f"its analysis failed ({type(error).__name__}: {error})") from None
