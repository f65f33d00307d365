"""The photographer's choice of submodels. It stands apart so that workers start without pydantic."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from bridge.submodels import registry
from bridge.submodels.base import Submodel


class AnalysisSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    off: tuple[str, ...] = ()
    faces: Literal["mediapipe", "papers"] = "mediapipe"
    provider: Literal["cpu", "cuda", "directml", "coreml", "openvino"] = "cpu"

    @field_validator("off")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name.lower() not in registry.CULLING:
                raise ValueError(f"there is no submodel {name!r}; choose from {', '.join(registry.CULLING)}")
        return tuple(name.lower() for name in names)

    def submodels(self, only: Iterable[str] | None = None) -> list[Submodel]:
        return registry.chosen(only, self.off, self.faces)
