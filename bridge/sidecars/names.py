"""Which sidecars belong to which file."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path

from bridge.photos.formats import PHOTO_SUFFIXES, RAW_SUFFIXES


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def is_raw(file: Path) -> bool:
    return file.suffix.lower() in RAW_SUFFIXES


def photo_stem(sidecar: Path) -> str:
    """The lower-case stem of the photos that a sidecar may describe: "a" for both A.xmp and A.CR2.xmp."""
    stem, suffix = os.path.splitext(sidecar.stem.lower())
    return stem if suffix in PHOTO_SUFFIXES else stem + suffix


class Listing:
    """The names in one folder, read once."""

    def __init__(self, folder: Path) -> None:
        self.names = os.listdir(folder)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self.names, reverse=True):
            self._by_stem[_fold(name.rpartition(".")[0])].append(name)

    def sidecar(self, file: Path, stem: str) -> Path:
        """STEM.xmp beside the file, in the letter case that it already has."""
        stems = {name.rpartition(".")[0] for name in self._namesakes(file.stem) if not name.lower().endswith(".xmp")}
        names = [name for name in self._namesakes(stem) if name.lower().endswith(".xmp")]
        exact = [name for name in names if name[:-4] == stem]
        # Where a.CR2 and A.CR2 are two files, neither may take the other's sidecar.
        twins = len(stems) > 1 or sum(_fold(name) == _fold(file.name) for name in self._namesakes(file.stem)) > 1
        return file.with_name(next(iter(exact if exact or twins else names), stem + ".xmp"))

    def raws_named_like(self, file: Path) -> list[Path]:
        named = (name for name in self._namesakes(file.stem) if name.rpartition(".")[0] == file.stem)
        return [path for path in map(file.with_name, named) if is_raw(path)]

    def _namesakes(self, stem: str) -> list[str]:
        return self._by_stem.get(_fold(stem), [])
