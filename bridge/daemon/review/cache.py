"""Pictures kept on disk, so that a shoot is decoded for the page only once."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

LIMIT = 500_000_000


class PictureCache:
    """Past its limit in bytes, the pictures seen longest ago go. A full disk only makes it slower."""

    def __init__(self, folder: Path, limit: int = LIMIT) -> None:
        self._folder, self._limit = folder, limit
        self._room = 0  # bytes that may be added before the folder is measured again
        self._adding = threading.Lock()

    def get(self, key: str, make: Callable[[], bytes]) -> bytes:
        path = self._folder / f"{key}.jpg"
        with suppress(OSError):
            data = path.read_bytes()
            if data.endswith(b"\xff\xd9"):  # else it is being written, or a crash cut it short
                os.utime(path)
                return data
        data = make()
        with self._adding, suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            if self._room < len(data):
                self._make_room()
            self._room -= len(data)
            path.write_bytes(data)
        return data

    def _make_room(self) -> None:
        files = sorted((file.stat().st_mtime_ns, file.stat().st_size, file.path) for file in os.scandir(self._folder))
        self._room = self._limit - sum(size for _, size, _ in files)
        for _, size, path in files:
            if self._room >= self._limit // 5:
                break
            os.unlink(path)
            self._room += size
