"""What one file says about itself, as plain values that can be stored."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Metadata:
    digest: str  # of the image data alone, so that it outlasts edits to the metadata
    kind: str  # "jpeg", "heif", "tiff", "png", "webp", "avif", "jxl", "dng" or "raw", by content and not by name
    width: int = 0  # as stored, before the orientation; 0 when a RAW does not say
    height: int = 0
    orientation: int = 1
    model: str = ""
    serial: str = ""
    taken: float | None = None  # seconds on the camera's clock, read as if it were UTC
    subsecond: bool = False  # whether the camera gave a fraction of a second
    light: float | None = None  # exposure in stops from shutter, aperture and ISO; higher is brighter
    bias: float | None = None  # exposure compensation in stops
    series: str = ""  # "bracket", "focus" or "panorama"
    edited: bool = False  # an editor rendered these pixels
    made_from: str = ""  # the name of the file that an editor or converter started from
    whole: str = ""  # of a large TIFF, a digest of all its image data; absent from older records
    internal_serial: str = ""  # from the maker note; an export may give the same body another number
    inside: str = field(
        default="", compare=False, repr=False
    )  # spares the sidecars opening it again; see embedded_marks.py
    file_number: int = field(default=0, compare=False, repr=False)  # on its disk; absent from older records

    @property
    def content(self) -> str:
        """What its features are stored under."""
        return self.whole or self.digest

    @property
    def camera(self) -> str:
        """One body."""
        return f"{self.model} {self.serial or self.internal_serial}".strip()
