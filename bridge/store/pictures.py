"""JPEGs kept on disk, so that a photo need not be decoded again."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from bridge.code_digest import code_digest

LIMIT = 1_000_000_000


def thumbnail_key(digest: str) -> str:
    return f"{digest}-{code_digest('bridge.workers.views')}"


class PictureCache:
    """Past its limit in bytes, the pictures seen longest ago go. A full disk only makes it slower."""

    def __init__(self, folder: Path, limit: int = LIMIT) -> None:
        self._folder, self._limit = folder, limit
        self._room = 0  # bytes that may be added before the folder is measured again
        self._adding = threading.Lock()

    def get(self, key: str) -> bytes | None:
        path = self._folder / f"{key}.jpg"
        with suppress(OSError):
            data = path.read_bytes()
            if data.endswith(b"\xff\xd9"):  # else it is being written, or a crash cut it short
                os.utime(path)
                return data
        return None

    def put(self, key: str, data: bytes) -> None:
        with self._adding, suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            if self._room < len(data):
                self._make_room()
            self._room -= len(data)
            (self._folder / f"{key}.jpg").write_bytes(data)

    def _make_room(self) -> None:
        files = sorted((file.stat().st_mtime_ns, file.stat().st_size, file.path) for file in os.scandir(self._folder))
        self._room = self._limit - sum(size for _, size, _ in files)
        for _, size, path in files:
            if self._room >= self._limit // 5:
                break
            os.unlink(path)
            self._room += size
