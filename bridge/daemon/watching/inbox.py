"""Paths that something happened to, held until they have stopped changing."""

import threading
import time
from pathlib import Path

from bridge.photos.stamps import Stamp, stamp

QUIET_SECONDS = 0.3
CLOSED_SECONDS = 0.05  # long enough for a rename that follows, or for the other half of RAW+JPEG


class Inbox:
    """A writer may only be pausing. Then the file fails to read, and comes back with its next change."""

    def __init__(self) -> None:
        self._waiting: dict[Path, tuple[float, Stamp]] = {}
        self._changed = threading.Condition()
        self._closed = False

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, path: Path, seconds: float = QUIET_SECONDS) -> None:
        state = stamp(path)
        with self._changed:
            self._waiting[path] = time.monotonic() + seconds, state
            self._changed.notify()

    def take(self) -> list[Path] | None:
        """Wait for paths that have settled. None once the inbox is closed."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
            time.sleep(CLOSED_SECONDS / 2)  # so a flood of events does not cost a pass each
            with self._changed:
                if self._closed:
                    return None
                now = time.monotonic()
                if settled := [p for p, (due, _) in list(self._waiting.items()) if due <= now and self._rests(p)]:
                    return settled

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _rests(self, path: Path) -> bool:
        _, before = self._waiting.pop(path)
        if stamp(path) == before:
            return True
        self.put(path)
        return False
