"""Put a new frame into a folder: whole or not at all, and never in place of another."""

import filecmp
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import IO

from bridge.errors import CullbridgeError
from bridge.photos.scan import true_path
from bridge.sidecars.disk.files import temporary
from bridge.sidecars.disk.renames import rename_if_free

_naming = threading.Lock()


def made_folder(typed: Path) -> Path:
    """The folder for new files, made if need be, by the name that the store knows it by."""
    folder = true_path(typed)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CullbridgeError(f"cannot make the folder {folder}: {error.strerror}") from error
    return folder


def save_new(
    source: IO[bytes], wanted: Path, partner: Path | None = None, check: Callable[[Path], object] = lambda _: None
) -> Path:
    """Where the bytes are now: at `wanted`, or at NAME-2 and so on if another file has that name, with any ending.

    Editors pair files by name, so only a `partner`, the other half of RAW+JPEG, shares its name with the new file.
    Saving the same bytes again gives the same path. `check` sees the file before it is named, and may raise.
    """
    with temporary(wanted) as new:
        with new.open("xb") as file:
            shutil.copyfileobj(source, file, 1 << 20)
            file.flush()
            os.fsync(file.fileno())
        check(new)
        with _naming:
            names = map(wanted.with_stem, numbered(wanted.stem))
            paired = partner and partner.with_suffix(wanted.suffix)
            path = next(path for path in chain([paired] if paired else [], names) if _take(path, new, path == paired))
    flush_folder(path.parent)
    return path


def numbered(stem: str, first: int = 1) -> Iterator[str]:
    """NAME, NAME-2, NAME-3 and so on."""
    return (f"{stem}-{number}" if number > 1 else stem for number in count(first))


def _take(path: Path, new: Path, paired: bool) -> bool:
    if not os.path.lexists(path):
        # A sidecar counts too: its photo has gone, and its stars and edits are not this frame's.
        start = f"{path.name if paired else path.stem}.".casefold()
        if any(name.casefold().startswith(start) for name in os.listdir(path.parent)):
            return False
        with suppress(FileExistsError):
            rename_if_free(new, path)
            return True
    return path.is_file() and filecmp.cmp(path, new, shallow=False)


def flush_folder(folder: Path) -> None:
    """A sender drops its copy once we say that we have it, so the name must outlast a power cut too."""
    with suppress(OSError):  # Windows and some shares cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
