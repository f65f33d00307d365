"""Reading and writing whole files past the system's cache, where it allows that.

A checksum is then of what the disk holds, and a card's gigabytes cost little CPU and push nothing else out of memory.
"""

import errno
import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

_BLOCK_BYTES = 8 << 20  # large, since several files go to one disk at a time
_SECTOR_BYTES = 4096  # without the cache, a disk moves only whole sectors, to and from memory that begins a page
_HEAD_BYTES = 1 << 15  # enough to hold a photo's time, since uncompressed RAWs all have one size

Unbuffered = Any  # a file opened with buffering=0, or a BytesIO

_of_thread = threading.local()


def read_blocks(file: Unbuffered) -> Iterator[memoryview]:
    """From the start. Each block is overwritten by the next one that this thread reads."""
    buffer, left = _buffer(), file.seek(0, os.SEEK_END)
    file.seek(0)
    # The system locks all the memory that it is offered, so a small file is offered little.
    while count := _uncached(file, file.readinto, buffer[: (left // _SECTOR_BYTES + 1) * _SECTOR_BYTES]):
        yield buffer[:count]
        left = max(0, left - count)


def write_block(file: Unbuffered, block: memoryview) -> None:
    while block:
        sectors = len(block) - len(block) % _SECTOR_BYTES
        block = block[_uncached(file, file.write, block[:sectors]) if sectors else file.write(block) :]


def head_of(file: Unbuffered) -> int:
    file.seek(0)
    return xxhash.xxh3_128_intdigest(file.read(_HEAD_BYTES))


def checksum_of(file: Unbuffered) -> int:
    checksum = xxhash.xxh3_128()
    for block in read_blocks(file):
        checksum.update(block)
    return checksum.intdigest()


def checksum_on_disk(path: Path, wanted_again: bool = False) -> int:
    """Of a file that has been flushed. One that is `wanted_again` stays in the cache, where the system allows both."""
    with path.open("rb", buffering=0) as file:
        if wanted_again and sys.platform == "linux":
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_SEQUENTIAL)
            checksum, buffer = xxhash.xxh3_128(), _buffer()
            while count := file.readinto(buffer):
                checksum.update(buffer[:count])
            return checksum.intdigest()
        if sys.platform == "win32":
            return _checksum_unbuffered(file)
        return checksum_of(file)


def _buffer() -> memoryview:
    if not hasattr(_of_thread, "buffer"):
        _of_thread.buffer = memoryview(mmap.mmap(-1, _BLOCK_BYTES))
    return _of_thread.buffer


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _reopen = ctypes.WINFUNCTYPE(wintypes.HANDLE, wintypes.HANDLE, *[wintypes.DWORD] * 3)(
        ("ReOpenFile", ctypes.windll.kernel32)
    )
    _GENERIC_READ, _FILE_SHARE_ALL, _FILE_FLAG_NO_BUFFERING = 0x80000000, 7, 0x20000000

    def _checksum_unbuffered(file: Unbuffered) -> int:
        """Windows bypasses its cache only for a whole handle, which cannot read on from the middle of a sector."""
        handle = _reopen(msvcrt.get_osfhandle(file.fileno()), _GENERIC_READ, _FILE_SHARE_ALL, _FILE_FLAG_NO_BUFFERING)
        if handle == wintypes.HANDLE(-1).value:  # a drive that is a program, such as a cloud folder, may refuse
            return checksum_of(file)
        checksum, buffer, count = xxhash.xxh3_128(), _buffer(), _BLOCK_BYTES
        with open(msvcrt.open_osfhandle(handle, os.O_RDONLY), "rb", buffering=0) as direct:
            while count == _BLOCK_BYTES:
                checksum.update(buffer[: (count := direct.readinto(buffer))])
        return checksum.intdigest()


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
