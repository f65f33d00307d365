"""Telling that a file has changed without opening it."""

import os
import time
from pathlib import Path

Stamp = list[int] | None  # None: there is no such file
UNKNOWN: Stamp = []  # it matches no file, so the next run looks

_COARSE_TICK = 2 * 10**9  # of FAT's clock, in nanoseconds


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def file_number(path: str | Path) -> int:
    """Its inode, or its index on Windows, which goes with it through a rename. 0 if the disk gives none.

    A stamp cannot tell that on Windows: `st_ctime` is the creation time there, which passes from a deleted file to one
    that soon takes its name.
    """
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0


def lasting(seen: Stamp) -> Stamp:
    """The stamp to store. Where times are whole seconds, a save within this tick of the clock would not change it."""
    return UNKNOWN if seen and seen[0] % 10**9 == 0 and abs(time.time_ns() - seen[0]) < _COARSE_TICK else seen
