"""A photo as culling sees it."""

from dataclasses import dataclass
from functools import cached_property

from bridge.culling.photo_features import PhotoFeatures
from bridge.features import Analysis


@dataclass(frozen=True, eq=False)
class Shot:
    id: str
    name: str  # the file's stem, for reasons such as "softer than DSC_0412"
    analysis: Analysis
    camera: str = ""  # one body; clocks are compared only within it
    taken: float | None = None  # seconds on the camera's clock
    light: float | None = None  # exposure in stops from shutter, aperture and ISO; higher is brighter
    bias: float | None = None  # exposure compensation in stops
    series: str = ""  # "bracket", "focus" or "panorama" when the camera says that the frame is part of one
    burst: str = ""  # frames that arrived as one burst share this
    identities: tuple[str | None, ...] = ()  # for each face, who it is; empty until recognition is on
    key_people: tuple[str, ...] = ()  # those of them who matter most, such as the couple

    @cached_property
    def features(self) -> PhotoFeatures:
        return PhotoFeatures(self.analysis)
