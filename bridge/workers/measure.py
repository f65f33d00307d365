"""The work of a worker: one file in, its features out. A cluster's workers run the same functions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from safetensors.numpy import load, save

from bridge.errors import CullbridgeError, PhotoError
from bridge.inference import runtime, weights
from bridge.submodels import registry
from bridge.submodels.base import Submodel
from bridge.workers.views import Views

cv2.setNumThreads(0)

OTHER_VERSION = "a worker runs another version of Cullbridge; install the same one and restart it"


class Measured(NamedTuple):
    features: dict[str, bytes]  # ready to store
    thumbnail: bytes | None  # a new one
    opened: bool  # whether the file was read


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
        raise CullbridgeError(OTHER_VERSION)
    runtime.use(order.provider)
    weights.ensure(name for submodel in submodels for name in submodel.weights)
    return submodels


def warm_up(order: WorkOrder) -> None:
    for submodel in _submodels(order):
        for name in submodel.weights:
            runtime.load(name)


def measure(path: str, order: WorkOrder, known: Mapping[str, bytes], thumbnail: bytes | None = None) -> Measured:
    """The features that are not `known` yet."""
    lacking, views = [submodel for submodel in _submodels(order) if submodel.name not in known], Views(path, thumbnail)
    try:
        analysis, packed = {name: load(data) for name, data in known.items()}, {}
        for submodel in lacking:
            features = analysis[submodel.name] = submodel.measure(getattr(views, submodel.view), analysis)
            packed[submodel.name] = save({key: np.ascontiguousarray(array) for key, array in features.items()})
        made = None if views.jpeg is thumbnail else views.jpeg
        return Measured(packed, made, bool(made) or any(submodel.view == "file" for submodel in lacking))
    except CullbridgeError:
        raise
    except MemoryError:
        raise PhotoError("there is not enough memory to analyse it") from None
    except Exception as error:  # a fault of ours on one odd picture must not cost the shoot
        raise PhotoError(f"its analysis failed ({type(error).__name__}: {error})") from None
