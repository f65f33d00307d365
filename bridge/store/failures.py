"""The files that a cull could not read. Each is listed until it is changed, removed or culled."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from bridge.store.database import WITHIN, Database, within


class Failures:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, failures: Iterable[tuple[str, str]]) -> None:
        """Each is a path and a cause."""
        rows = ((os.fsencode(path), _stamp(path), cause.encode(errors="replace").decode()) for path, cause in failures)
        self._db.run_many("INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", rows)

    def clear(self, paths: Iterable[str]) -> None:
        listed = self._db.among("SELECT path FROM failures WHERE path IN ({})", map(os.fsencode, paths))
        self._db.run_many("DELETE FROM failures WHERE path = ?", listed)

    def under(self, roots: Iterable[Path]) -> Iterator[tuple[str, str]]:
        """Those that are still as they were when they failed."""
        if self._db.run("SELECT 1 FROM failures LIMIT 1").fetchone():
            for root in roots:
                for path, stamp, cause in self._db.run(
                    f"SELECT * FROM failures WHERE {WITHIN}", *within(root)
                ).fetchall():
                    if stamp and stamp == _stamp(path):
                        yield os.fsdecode(path), cause


def _stamp(path: str | bytes) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"
