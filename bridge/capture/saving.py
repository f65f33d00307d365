"""Put a new frame into a folder: whole or not at all, and never in place of another."""

import filecmp
import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO

from bridge.sidecars.disk import rename_if_free, temporary

_naming = threading.Lock()


def save_new(source: IO[bytes], wanted: Path, check: Callable[[Path], object] = lambda _: None) -> Path:
    """Where the bytes are now: at `wanted`, or at NAME-2 and so on if another picture has that name.

    Saving the same bytes again gives the same path. `check` sees the file before it is named, and may raise.
    """
    with temporary(wanted) as new:
        with new.open("xb") as file:
            shutil.copyfileobj(source, file, 1 << 20)
            file.flush()
            os.fsync(file.fileno())
        check(new)
        with _naming:
            names = (wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted for number in count(1))
            path = next(path for path in names if _take(path, new))
    _flush_folder(path.parent)
    return path


def _take(path: Path, new: Path) -> bool:
    if not os.path.lexists(path):
        if os.path.lexists(f"{path}.xmp"):  # its photo has gone, and its stars and edits are not this frame's
            return False
        with suppress(FileExistsError):
            rename_if_free(new, path)
            return True
    return path.is_file() and filecmp.cmp(path, new, shallow=False)


def _flush_folder(folder: Path) -> None:
    """A sender drops its copy once we say that we have it, so the name must outlast a power cut too."""
    with suppress(OSError):  # Windows and some shares cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
