"""The daemon runs for weeks, so it gives back the memory that a large job needed."""

import ctypes
import gc
import platform

import psutil

WORTH_IT = 30 << 20
_M_ARENA_MAX = -8  # from glibc's malloc.h


class Memory:
    """Create it before the threads start: glibc would give each a heap of its own, and keep what they free."""

    def __init__(self) -> None:
        self._glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        if self._glibc:
            self._glibc.mallopt(_M_ARENA_MAX, 1)
        self._process = psutil.Process()
        self._least = self._process.memory_info().rss

    def give_back(self) -> None:
        if self._process.memory_info().rss > self._least + WORTH_IT:
            gc.collect()
            if self._glibc:
                self._glibc.malloc_trim(0)
            self._least = self._process.memory_info().rss
