"""What a submodel declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from bridge.features import Analysis, Features


@dataclass(frozen=True)
class Submodel:
    name: str
    measure: Callable[[Any, Analysis], Features]
    needs: tuple[str, ...] = ()  # submodels without which this one cannot run
    uses: tuple[str, ...] = ()  # submodels that it reads when they are on
    weights: tuple[str, ...] = ()  # names in models/manifest.toml
    on_demand: bool = False  # measured after stacking, and only for the frames that culling/closer_look.py names
    # What `measure` is given: the working `Frame`, a `Frame` of the saved thumbnail, or the file's `Path`.
    view: Literal["picture", "thumbnail", "file"] = "picture"
