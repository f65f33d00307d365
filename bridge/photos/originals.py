"""Which file an edit was made from, when it has only its name and its pixels to say so."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from bridge.errors import PhotoError
from bridge.photos import names
from bridge.photos.decode import decode
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.frame import Frame

_SIDE = 64
_SAME_PICTURE = 0.9  # a correlation that a change of tone or colour keeps, and a crop or another pose does not


def original_of(edit: Path) -> str:
    """The name of the file beside `a-Edit.jpg` that is called `a` and shows the same picture, or nothing."""
    for name in _by_stem(edit.parent, edit.parent.stat().st_mtime_ns).get(names.unedited(names.stem(edit.name)), ()):
        with suppress(PhotoError):
            if shows(edit, decode(edit.with_name(name), 4 * _SIDE)):
                return name
    return ""


def shows(file: Path, picture: Frame) -> bool:
    return bool(_outlines(decode(file, 4 * _SIDE)) @ _outlines(picture) > _SAME_PICTURE)


@lru_cache(maxsize=1)
def _by_stem(folder: Path, changed: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.lower().endswith(tuple(PHOTO_SUFFIXES)) and entry.is_file():
            found[names.stem(entry.name)].append(entry.name)
    return found


def _outlines(frame: Frame) -> np.ndarray:
    grey = cv2.cvtColor(frame.resized(2 * _SIDE, 2 * _SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    outlines = (cv2.GaussianBlur(grey, (0, 0), 1.5) - cv2.GaussianBlur(grey, (0, 0), 6)).ravel()
    return outlines / (np.linalg.norm(outlines) + 1e-6)
