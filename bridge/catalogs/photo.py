"""A photo as a catalog knows it."""

from dataclasses import dataclass
from pathlib import Path

from bridge.sidecars.marks import Marks


@dataclass(frozen=True)
class CatalogPhoto:
    path: Path
    marks: Marks  # these may be our own, imported from a sidecar: see Reader.own_marks
    edited: bool  # developed or exported
