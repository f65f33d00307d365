"""The work of a worker: one file in, its features out. A cluster's workers run the same functions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load, save

from bridge.errors import CullbridgeError, PhotoError
from bridge.inference import runtime
from bridge.photos.decode import decode
from bridge.submodels import registry

cv2.setNumThreads(0)


def warm_up(settings: registry.AnalysisSettings, names: Sequence[str]) -> None:
    """Load models while the coordinator is still reading metadata."""
    for submodel in registry.chosen(settings, names):
        for name in submodel.weights:
            runtime.load(name)


def measure(
    path: str, settings: registry.AnalysisSettings, names: Sequence[str], known: Mapping[str, bytes]
) -> dict[str, bytes]:
    """The features that are not `known` yet, ready to store."""
    try:
        frame = decode(Path(path))
        analysis = {name: load(data) for name, data in known.items()}
        for submodel in registry.chosen(settings, names):
            if submodel.name not in known:
                analysis[submodel.name] = submodel.measure(frame, analysis)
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
