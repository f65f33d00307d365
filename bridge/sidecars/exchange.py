"""Swapping two files' names in one step, which Python has no call for."""

import ctypes
import os
import sys
from pathlib import Path

_HERE = -100  # AT_FDCWD
_SWAP = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP


def exchange(one: Path, other: Path) -> bool:
    """False, with nothing done, where the system or the file system cannot."""
    if sys.platform == "win32":
        return False
    system, names = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    if hasattr(system, "renameat2"):
        return system.renameat2(_HERE, names[0], _HERE, names[1], _SWAP) == 0
    return hasattr(system, "renamex_np") and system.renamex_np(*names, _SWAP) == 0
