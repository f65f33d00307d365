"""What was read from each file, so that an unchanged one is not opened again."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bridge.photos.metadata.embedded_marks import from_note
from bridge.photos.metadata.record import Metadata
from bridge.photos.stamps import file_number, stamp
from bridge.store.database import WITHIN, Database, within


class KnownFile(NamedTuple):
    path: str
    state: str
    record: Metadata
    photo: str | None = None

    @property
    def stamp(self) -> tuple[int, ...]:
        """The file's size and time."""
        return tuple(map(int, self.state.split()[:2]))


class Files:
    """Rows outlive their files: a drive may come back, and a moved file is known by the row that it left."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def at(self, paths: Iterable[Path | str]) -> Iterator[KnownFile]:
        return self._among("files WHERE path IN ({})", map(os.fsencode, paths))

    def in_states(self, states: Iterable[str]) -> Iterator[KnownFile]:
        return self._among("files WHERE state IN ({})", states)

    def mistakable(self, files: Sequence[KnownFile]) -> set[str]:
        """The paths that another file of the same size and time may have taken, as the next RAW of a burst has."""
        query = "SELECT state FROM files WHERE state IN ({}) GROUP BY state HAVING min(digest) != max(digest)"
        shared = {state for (state,) in self._db.among(query, {file.state for file in files})}
        return {file.path for file in files if file.state in shared and not _is_the_one_read(file)}

    def sharing(self, keys: Iterable[str]) -> Iterator[KnownFile]:
        return self._among("match_keys JOIN files USING (path) WHERE key IN ({})", keys)

    def put(self, files: Sequence[tuple[KnownFile, Iterable[str]]]) -> None:
        """Each file comes with its match keys. It stays the same photo as long as its image data is the same."""
        if not files:
            return
        with self._db.transaction():
            self._db.run_many(
                """INSERT INTO files (path, state, digest, record) VALUES (?, ?, ?, ?)
                ON CONFLICT (path) DO UPDATE SET state = excluded.state, record = excluded.record,
                    digest = excluded.digest, photo = CASE digest WHEN excluded.digest THEN photo END""",
                ((os.fsencode(f.path), f.state, f.record.digest, json.dumps(vars(f.record))) for f, _ in files),
            )
            self._db.run_many(
                "INSERT OR IGNORE INTO match_keys VALUES (?, ?)",
                ((key, os.fsencode(file.path)) for file, keys in files for key in keys),
            )

    def photo_ids(self, paths: Iterable[Path | str]) -> dict[str, str]:
        query = "SELECT path, photo FROM files WHERE path IN ({}) AND photo IS NOT NULL"
        return {os.fsdecode(path): photo for path, photo in self._db.among(query, map(os.fsencode, paths))}

    def photos_under(self, root: Path) -> set[str]:
        return {id for (id,) in self._db.run(f"SELECT photo FROM files WHERE {WITHIN}", *within(root)) if id}

    def photos_named(self, stem: str) -> set[str]:
        """Those with a file whose path is this one and an extension."""
        start = os.fsencode(stem)
        rows = self._db.run("SELECT photo FROM files WHERE path > ? AND path < ?", start + b".", start + b"/")
        return {id for (id,) in rows if id}

    def assign(self, photo_ids: Mapping[str, str]) -> None:
        self._db.run_many(
            "UPDATE files SET photo = ? WHERE path = ?", ((photo, os.fsencode(at)) for at, photo in photo_ids.items())
        )

    def _among(self, source: str, keys: Iterable[object]) -> Iterator[KnownFile]:
        """A record that makes no sense is a miss, and its file is read again."""
        for path, state, record, photo in self._db.among(
            f"SELECT path, state, CAST(record AS BLOB), photo FROM {source}", keys
        ):
            try:
                known = KnownFile(os.fsdecode(path), state, Metadata(**json.loads(record)), photo)
            except (ValueError, TypeError):
                continue
            yield known


def _is_the_one_read(file: KnownFile) -> bool:
    note, number = file.record.inside, file.record.file_number
    return bool(note and number) and from_note(note)[0] == stamp(file.path) and number == file_number(file.path)
