"""Two renames that Python has no call for: one that swaps two files, and one that never overwrites."""

import ctypes
import os
import sys
from pathlib import Path

if sys.platform == "linux" and hasattr(_system := ctypes.CDLL(None), "renameat2"):
    _SWAP, _IF_FREE = 2, 1  # RENAME_EXCHANGE, RENAME_NOREPLACE
    _HERE = -100  # AT_FDCWD

    def _rename(old: bytes, new: bytes, how: int) -> bool:
        return bool(_system.renameat2(_HERE, old, _HERE, new, how) == 0)

elif sys.platform == "darwin":
    _SWAP, _IF_FREE = 2, 4  # RENAME_SWAP, RENAME_EXCL
    _system = ctypes.CDLL(None)

    def _rename(old: bytes, new: bytes, how: int) -> bool:
        return bool(_system.renamex_np(old, new, how) == 0)

else:
    _SWAP = _IF_FREE = 0

    def _rename(old: bytes, new: bytes, how: int) -> bool:
        return False


def exchange(one: str, other: str) -> bool:
    """False, with nothing done, where the system or the file system cannot."""
    return _rename(os.fsencode(one), os.fsencode(other), _SWAP)


def rename_if_free(old: str | Path, new: str | Path) -> None:
    """Raises FileExistsError rather than overwrite."""
    if _rename(os.fsencode(old), os.fsencode(new), _IF_FREE):
        return
    if sys.platform != "win32":  # there, no rename overwrites
        try:
            os.link(old, new)
        except OSError:  # or a file system without links
            if os.path.lexists(new):
                raise FileExistsError from None
        else:
            os.unlink(old)
            return
    os.rename(old, new)
