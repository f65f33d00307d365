"""One SQLite file, shared by threads and by processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from bridge.errors import CullbridgeError

# Script n takes the schema from version n to n + 1. Add new ones at the end, and never edit a released one.
MIGRATIONS = ("schema.sql", "checksums.sql", "faces.sql", "failures.sql")
BUSY_SECONDS = 120
VALUES_A_QUERY = 500


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.opening = FileLock(folder / "cullbridge.db.lock")
        self._local = threading.local()
        self._opened: tuple[Path, int] | None = None  # the file and its inode

    @property
    def path(self) -> Path:
        return max(self.folder.glob("cullbridge-*.db"), default=self.folder / "cullbridge.db")

    def start_anew(self) -> None:
        """Under a later name, for when the file in use cannot be moved out of the way."""
        (self.folder / f"cullbridge-{time.time_ns()}.db").touch()

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self._connection().execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        rows = list(rows)
        if rows:  # or a run that changes nothing would wait for the write lock
            with self.transaction():
                self._connection().executemany(sql, rows)

    def among(self, sql: str, keys: Iterable[Any], *values: Any) -> Iterator[Any]:
        """The rows of a query that holds `IN ({})`, for any number of keys. `values` fill the marks before it."""
        remaining = iter(keys)
        while batch := list(islice(remaining, VALUES_A_QUERY)):
            yield from self.run(sql.format(",".join("?" * len(batch))), *values, *batch).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and the only writer meanwhile. An inner one is part of the outer."""
        connection = self._connection()
        if connection.in_transaction:
            yield
            return
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        """The next query opens a new connection. Other threads' are let go and not closed, as they may be in use."""
        local, self._local, self._opened = self._local, threading.local(), None
        if hasattr(local, "connection"):
            local.connection.close()

    def was_replaced(self) -> bool:
        """Whether the file that we have open is no longer the one at our path."""
        try:
            return self._opened not in (None, self._identity())
        except FileNotFoundError:
            return True

    def _identity(self) -> tuple[Path, int]:
        return (path := self.path), path.stat().st_ino

    def _connection(self) -> sqlite3.Connection:
        local = self._local
        if not hasattr(local, "connection"):
            # SQLite does not wait for its lock while it turns WAL on, so two first runs must take turns.
            with self.opening:
                local.connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None)
                try:
                    self._migrate(local.connection)
                except BaseException:
                    vars(local).pop("connection").close()
                    raise
                self._opened = self._opened or self._identity()
        return local.connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise CullbridgeError(f"{self.path} was made by a newer Cullbridge; upgrade this one to use it")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        for number, name in enumerate(MIGRATIONS[version:], version + 1):
            script = (Path(__file__).parent / name).read_text("utf-8")
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")


# A condition on `path` that `within` fills: the folder's descendants, or the file itself.
WITHIN = "(path > ? AND path < ? OR path = ?)"


def within(root: Path | str) -> tuple[bytes, bytes, bytes]:
    prefix = os.fsencode(os.path.join(root, ""))
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1]), os.fsencode(root)
