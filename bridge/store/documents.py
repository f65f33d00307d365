"""Small named pieces of plain data: profiles, watched folders, the photographer's notes and corrections."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import starmap
from typing import Any

from bridge.store.database import Database
from bridge.store.errors import checked, reading_back

_BACKUP = "backup.json"
_BACKUP_DUE = "backup.due"  # a file, so that it outlasts a process that is killed


class Documents:
    """The documents of one kind. Nothing can work them out again, so a copy is kept outside the database."""

    def __init__(self, database: Database, kind: str) -> None:
        self._db, self._kind = database, kind

    def get(self, name: str) -> Any:
        """The document, or None."""
        return self.among([name]).get(name)

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        return _parsed(self._db.among("SELECT * FROM documents WHERE kind = ? AND name IN ({})", names, self._kind))

    def all(self) -> dict[str, Any]:
        """In the order of their names."""
        return _parsed(self._db.run("SELECT * FROM documents WHERE kind = ? ORDER BY name", self._kind))

    def put(self, name: str, body: Any) -> None:
        self.update({name: body})

    def update(self, bodies: Mapping[str, Any]) -> None:
        rows = [_row(self._kind, name, json.dumps(body)) for name, body in bodies.items()]
        self._change("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", rows)

    def delete(self, *names: str) -> None:
        self._change("DELETE FROM documents WHERE kind = ? AND name = ?", [(self._kind, name) for name in names])

    def _change(self, sql: str, rows: list[Any]) -> None:
        if rows:
            with self._db.transaction():
                (self._db.folder / _BACKUP_DUE).touch()
                self._db.run_many(sql, rows)


def back_up(database: Database) -> None:
    if not (due := database.folder / _BACKUP_DUE).exists():
        return
    with database.transaction():  # it also keeps other processes off these files
        rows = database.run("SELECT * FROM documents").fetchall()
        # Garbled ones must not replace a good backup. The checksum is much quicker to test than the JSON.
        _parsed(row for row in rows if not isinstance(row[2], str) or zlib.crc32(row[2].encode()) != row[3])
        temporary = due.with_suffix(".tmp")
        with temporary.open("w", encoding="ascii") as file:
            file.write(json.dumps({"version": 1, "documents": [row[:3] for row in rows]}))
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(database.folder / _BACKUP)
        due.unlink(missing_ok=True)


def restore(database: Database) -> None:
    """Add what the backup has and the database lacks."""
    rows = []
    with suppress(FileNotFoundError, ValueError):
        rows = json.loads((database.folder / _BACKUP).read_bytes())["documents"]
    database.run_many("INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?)", starmap(_row, rows))


def check_row(row: Mapping[str, Any]) -> None:
    _parsed([(row["kind"], row["name"], row["body"], row.get("checksum"))])


def _row(kind: str, name: str, body: str) -> tuple[str, str, str, int]:
    return kind, name, body, zlib.crc32(body.encode())


@reading_back()
def _parsed(rows: Iterable[tuple[str, str, str, int | None]]) -> dict[str, Any]:
    return {name: json.loads(checked(str.encode(body), checksum)) for _, name, body, checksum in rows}
