"""Files that the daemon leaves alone until it is asked."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from bridge.photos.scan import PhotoFile
from bridge.store.database import WITHIN, Database, within


class Ignored:
    """A file is known by its path, which outlasts an editor's save, and by size and time, which outlast a rename."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, files: Iterable[PhotoFile]) -> None:
        rows = ((os.fsencode(path), size, mtime_ns) for path, size, mtime_ns in files)
        self._db.run_many("INSERT OR REPLACE INTO spared VALUES (?, ?, ?)", rows)

    def has_baseline(self, root: Path) -> bool:
        return self._db.run("SELECT 1 FROM baselines WHERE path = ?", os.fsencode(root)).fetchone() is not None

    def add_baseline(self, root: Path) -> None:
        """Once its old files have been added."""
        self._db.run("INSERT OR IGNORE INTO baselines VALUES (?)", os.fsencode(root))

    def under(self, root: Path) -> set[str]:
        return {os.fsdecode(path) for (path,) in self._db.run(f"SELECT path FROM spared WHERE {WITHIN}", *within(root))}

    def count(self, root: Path) -> int:
        return self._db.run(f"SELECT count(*) FROM spared WHERE {WITHIN}", *within(root)).fetchone()[0]

    def others(self, files: Sequence[PhotoFile]) -> list[PhotoFile]:
        """Those that are not ignored. An ignored file stays so under its new name, or at its new size."""
        ignored = {file for file in files if self._has(*file)}
        self.add(ignored)
        return [file for file in files if file not in ignored]

    def _has(self, path: Path, size: int, mtime_ns: int) -> bool:
        if self._db.run("SELECT 1 FROM spared WHERE path = ?", os.fsencode(path)).fetchone():
            return True
        rows = self._db.run("SELECT path FROM spared WHERE size = ? AND mtime_ns = ?", size, mtime_ns).fetchall()
        # On a card's clock, which ticks every two seconds, uncompressed RAWs of one burst have the same size and time.
        if not any(os.path.basename(old) == os.fsencode(path.name) or not os.path.exists(old) for (old,) in rows):
            return False
        culled = "SELECT 1 FROM files JOIN photos ON photos.id = photo WHERE state > ? AND state < ? AND bucket NOTNULL"
        return not self._db.run(culled, f"{size} {mtime_ns} ", f"{size} {mtime_ns}!").fetchone()

    def release(self, paths: Iterable[Path | str]) -> None:
        self._db.run_many("DELETE FROM spared WHERE path = ?", ((os.fsencode(path),) for path in paths))

    def release_under(self, root: Path) -> None:
        if self.count(root):  # or a run that changes nothing would wait for the write lock
            self._db.run(f"DELETE FROM spared WHERE {WITHIN}", *within(root))

    def move(self, old: Path, new: Path) -> None:
        """A folder has a new path."""
        values = os.fsencode(new), len(os.fsencode(old)) + 1, *within(old)
        self._db.run(f"UPDATE OR REPLACE spared SET path = CAST(? || substr(path, ?) AS BLOB) WHERE {WITHIN}", *values)

    def sample(self, root: Path, count: int) -> list[PhotoFile]:
        rows = self._db.run(f"SELECT * FROM spared WHERE {WITHIN} LIMIT ?", *within(root), count)
        return [PhotoFile(Path(os.fsdecode(path)), size, mtime_ns) for path, size, mtime_ns in rows]

    def vacate(self, path: Path) -> None:
        """These files have left, so a new one may take their names. They are still known by size and time."""
        moved = "CAST('moved ' || hex(randomblob(8)) AS BLOB)"
        self._db.run(f"UPDATE spared SET path = {moved} WHERE {WITHIN}", *within(path))
