"""Reading and writing whole files past the system's cache, where it allows that.

A checksum is then of what the disk holds, and a card's gigabytes cost little CPU and push nothing else out of memory.
"""

import errno
import io
import mmap
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

_BLOCK_BYTES = 8 << 20  # large, since several files go to one disk at a time
_SECTOR_BYTES = 4096  # without the cache, a disk moves only whole sectors, to and from memory that begins a page
_HEAD_BYTES = 1 << 15  # enough to hold a photo's time, since uncompressed RAWs all have one size
_PREVIEW_BYTES = 4 << 20  # metadata and previews come first in a file

Unbuffered = Any  # a file opened with buffering=0, or a BytesIO

_of_thread = threading.local()


def checksum_of(file: Unbuffered, on_block: Callable[[memoryview], object] = lambda block: None) -> int:
    """From the start. Each block is overwritten by the next one that this thread reads."""
    checksum, buffer = xxhash.xxh3_128(), _buffer()
    left = len(file.getvalue()) if isinstance(file, io.BytesIO) else os.fstat(file.fileno()).st_size
    file.seek(0)
    # The system locks all the memory that it is offered, so a small file is offered little.
    while left > 0 and (count := _uncached(file, file.readinto, buffer[: (left // _SECTOR_BYTES + 1) * _SECTOR_BYTES])):
        checksum.update(buffer[:count])
        on_block(buffer[:count])
        left -= count
    return checksum.intdigest()


def checksum_on_disk(path: Path) -> int:
    """Of a file that has been flushed."""
    with path.open("rb", buffering=0) as file:
        if sys.platform == "win32":
            with _past_cache(file) as direct:
                return checksum_of(direct)
        if sys.platform == "linux":  # for a disk that cannot bypass the cache
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return checksum_of(file)


def keep_at_hand(path: Path) -> None:
    """Have the system fetch what a cull reads of this photo, so that the cull need not queue behind the copying."""
    if sys.platform == "linux":
        with suppress(OSError), path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, _PREVIEW_BYTES, os.POSIX_FADV_WILLNEED)


def write_block(file: Unbuffered, block: memoryview) -> None:
    while block:
        sectors = len(block) - len(block) % _SECTOR_BYTES
        block = block[_uncached(file, file.write, block[:sectors]) if sectors else file.write(block) :]


def head_of(file: Unbuffered) -> int:
    file.seek(0)
    return xxhash.xxh3_128_intdigest(file.read(_HEAD_BYTES))


def _buffer() -> memoryview:
    if not hasattr(_of_thread, "buffer"):
        if sys.platform == "linux":
            memory = mmap.mmap(-1, _BLOCK_BYTES, mmap.MAP_PRIVATE)
            with suppress(OSError):  # large pages are quicker to lock, and reach the disk in one piece
                memory.madvise(mmap.MADV_HUGEPAGE)
        else:
            memory = mmap.mmap(-1, _BLOCK_BYTES)
        _of_thread.buffer = memoryview(memory)
    return _of_thread.buffer


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _reopen = ctypes.WINFUNCTYPE(wintypes.HANDLE, wintypes.HANDLE, *[wintypes.DWORD] * 3)(
        ("ReOpenFile", ctypes.windll.kernel32)
    )
    _GENERIC_READ, _FILE_SHARE_ALL, _FILE_FLAG_NO_BUFFERING = 0x80000000, 7, 0x20000000

    def _past_cache(file: Unbuffered) -> Unbuffered:
        """Windows bypasses its cache only for a whole handle."""
        handle = _reopen(msvcrt.get_osfhandle(file.fileno()), _GENERIC_READ, _FILE_SHARE_ALL, _FILE_FLAG_NO_BUFFERING)
        if handle == wintypes.HANDLE(-1).value:  # a drive that is a program, such as a cloud folder, may refuse
            return file
        return open(msvcrt.open_osfhandle(handle, os.O_RDONLY), "rb", buffering=0)


def _uncached(file: Unbuffered, move: Callable[[memoryview], int], block: memoryview) -> int:
    _bypass_cache(file, True)
    try:
        return move(block)
    except OSError as error:
        if error.errno != errno.EINVAL:  # which says that this disk, or this place in the file, needs the cache
            raise
    finally:
        _bypass_cache(file, False)
    return move(block)


def _bypass_cache(file: Unbuffered, bypass: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            if sys.platform == "darwin":
                fcntl.fcntl(file.fileno(), fcntl.F_NOCACHE, bypass)
            else:
                fcntl.fcntl(file.fileno(), fcntl.F_SETFL, os.O_DIRECT if bypass else 0)
