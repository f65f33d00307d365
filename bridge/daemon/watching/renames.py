"""Finding a folder again after it, or one above it, was renamed."""

import os
from contextlib import suppress
from pathlib import Path


def inode(folder: Path) -> int | None:
    """The number by which its disk knows it, whatever its name. None if it is not there, and 0 for a whole drive."""
    try:
        return 0 if os.path.ismount(folder) else os.stat(folder).st_ino
    except OSError:
        return None


def renamed(old: Path, number: int) -> Path | None:
    """Where the folder with this inode is now, if only one name in its path has changed.

    A disk may give a deleted folder's number to a new one, so the caller must check what the folder holds.
    """
    with suppress(OSError, StopIteration):
        above = next(folder for folder in old.parents if folder.is_dir())
        for entry in os.scandir(above):
            new = Path(entry.path, *old.relative_to(above).parts[1:])
            if not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False) and inode(new) == number:
                return new if new.stat().st_dev == above.stat().st_dev else None
    return None
