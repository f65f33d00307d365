"""Which sidecars belong to which file."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bridge.photos.formats import PHOTO_SUFFIXES, RAW_SUFFIXES

Paths = Sequence[str | Path]


class File(NamedTuple):
    """A photo's file, with its path taken apart once."""

    path: str
    folder: str  # with its closing separator
    stem: str
    suffix: str  # with its dot, as it is spelled

    @classmethod
    def at(cls, path: str) -> "File":
        name = os.path.basename(path)
        stem, dot, ending = name.rpartition(".")
        return cls(path, path[: -len(name)], stem or name, dot + ending if stem else "")

    @property
    def is_raw(self) -> bool:
        return self.suffix.lower() in RAW_SUFFIXES

    def is_namesake(self, other: "File") -> bool:
        return self.stem == other.stem and self.folder == other.folder


def files_at(paths: Paths) -> list[File]:
    return [File.at(os.fspath(path)) for path in paths]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def photo_stem(sidecar: Path) -> str:
    """The lower-case stem of the photos that a sidecar may describe: "a" for both A.xmp and A.CR2.xmp."""
    stem, suffix = os.path.splitext(sidecar.stem.lower())
    return stem if suffix in PHOTO_SUFFIXES else stem + suffix


class Listing:
    """The names in one folder, read once."""

    def __init__(self, folder: str) -> None:
        self._sidecars: dict[str, list[str]] = defaultdict(list)
        self._others: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name in os.listdir(folder or os.curdir):
            stem, _, ending = name.rpartition(".")
            if ending.lower() == "xmp":
                self._sidecars[_fold(stem)].append(name)
            else:
                self._others[_fold(stem)].append((stem, f".{ending.lower()}"))

    def sidecar(self, file: File, stem: str) -> str:
        """STEM.xmp beside the file, in the letter case that it already has."""
        names = self._sidecars.get(_fold(stem), [])
        exact = [name for name in names if name[:-4] == stem]
        if names and not exact and not self._has_twin(file):
            return file.folder + max(names)
        return file.folder + max(exact, default=stem + ".xmp")

    def has_sidecar(self, stem: str) -> bool:
        return _fold(stem) in self._sidecars

    def raws_named_like(self, file: File) -> int:
        return sum(stem == file.stem and suffix in RAW_SUFFIXES for stem, suffix in self._namesakes(file))

    def _has_twin(self, file: File) -> bool:
        """Where a.CR2 and A.CR2 are two files, neither may take the other's sidecar."""
        stems, suffixes = {stem for stem, _ in self._namesakes(file)}, [suffix for _, suffix in self._namesakes(file)]
        return len(stems) > 1 or suffixes.count(file.suffix.lower()) > 1

    def _namesakes(self, file: File) -> list[tuple[str, str]]:
        return self._others.get(_fold(file.stem), [])
