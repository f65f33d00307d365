"""Whether the database is damaged, and a new one made from all that can still be read of it."""

import gc
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bridge.store import documents, photos
from bridge.store.database import Database
from bridge.store.errors import Garbled, is_damage

# The tables worth saving. Those that are no caches have a check for each row; a cache checks its rows as it reads them.
# Not the lists of files that the daemon leaves alone: half of one would be worse than none, which is made anew.
_TABLES: dict[str, Callable[[dict[str, Any]], object] | None] = {
    "documents": documents.check_row,
    "photos": photos.check_row,
    "files": None,
    "match_keys": None,
    "features": None,
    "drafts": None,
    "faces": None,
}


def is_sound(database: Database) -> bool:
    """It reads the whole file."""
    try:
        for table, check in _TABLES.items():
            for row in _rows(database.run(f"SELECT * FROM {table}")) if check else ():
                check and check(row)
        return database.run("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise


def rebuild(database: Database) -> Path:
    """Gives the damaged file, which is kept. Call it while holding `database.opening`."""
    damaged, now = database.path, time.strftime("%Y%m%d-%H%M%S")
    database.close()
    gc.collect()  # that closes other threads' connections
    try:
        aside = damaged.replace(damaged.with_name(f"damaged-{now}.db"))
        for ending in ("-shm", "-wal"):
            with suppress(FileNotFoundError):
                Path(f"{damaged}{ending}").replace(f"{aside}{ending}")
        damaged = aside
    except PermissionError:  # Windows renames no file that another process has open
        database.start_anew()
    with closing(sqlite3.connect(damaged)) as old, database.transaction():
        old.text_factory = lambda data: data.decode(errors="replace")
        for table, check in _TABLES.items():
            for row in _readable(old, table):
                with suppress(Garbled, sqlite3.IntegrityError):
                    check and check(row)
                    marks = ",".join("?" * len(row))
                    database.run(f"INSERT INTO {table} ({','.join(row)}) VALUES ({marks})", *row.values())
        database.run("UPDATE counter SET change = max(change, (SELECT ifnull(max(change), 0) FROM photos))")
    return damaged


def _readable(old: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    with suppress(sqlite3.DatabaseError):
        yield from _rows(old.execute(f"SELECT * FROM {table}"))


def _rows(cursor: sqlite3.Cursor) -> Iterator[dict[str, Any]]:
    columns = [column[0] for column in cursor.description]
    return (dict(zip(columns, row, strict=True)) for row in cursor)
