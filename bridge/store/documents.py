"""Small named pieces of plain data: profiles, watched folders, the photographer's notes and corrections."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bridge.store.database import Database


class Documents:
    """The documents of one kind."""

    def __init__(self, shelf: "Shelf", kind: str) -> None:
        self._shelf, self._db, self._kind = shelf, shelf.database, kind

    def get(self, name: str) -> Any:
        """The document, or None."""
        return self.among([name]).get(name)

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        rows = self._db.among("SELECT name, body FROM documents WHERE kind = ? AND name IN ({})", names, self._kind)
        return {name: json.loads(body) for name, body in rows}

    def all(self) -> dict[str, Any]:
        """In the order of their names."""
        rows = self._db.run("SELECT name, body FROM documents WHERE kind = ? ORDER BY name", self._kind)
        return {name: json.loads(body) for name, body in rows}

    def put(self, name: str, body: Any) -> None:
        self.update({name: body})

    def update(self, bodies: Mapping[str, Any]) -> None:
        self._db.run_many(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)",
            ((self._kind, name, json.dumps(body)) for name, body in bodies.items()),
        )
        self._shelf.changed |= bool(bodies)

    def delete(self, *names: str) -> None:
        self._db.run_many("DELETE FROM documents WHERE kind = ? AND name = ?", ((self._kind, name) for name in names))
        self._shelf.changed |= bool(names)


class Shelf:
    """Documents of every kind. Nothing can work them out again, so a copy is kept outside the database."""

    def __init__(self, database: Database, backup: Path) -> None:
        self.database, self._backup = database, backup
        self.changed = False

    def back_up(self) -> None:
        if not self.changed:
            return
        self.changed = False
        with self.database.transaction():  # it also keeps other processes off the temporary file
            rows = self.database.run("SELECT kind, name, body FROM documents").fetchall()
            temporary = self._backup.with_suffix(".tmp")
            with temporary.open("w", encoding="ascii") as file:
                file.write(json.dumps({"version": 1, "documents": rows}))
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(self._backup)

    def restore(self) -> None:
        """Add what the backup has and the database lacks."""
        try:
            rows = json.loads(self._backup.read_bytes())["documents"]
        except (FileNotFoundError, ValueError):
            return
        self.database.run_many("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", rows)
