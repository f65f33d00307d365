"""A private copy of a database. Even a reader's lock on the original could make the editor's next write fail."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bridge.errors import CullbridgeError
from bridge.photos.stamps import stamp

# Recent changes are in the write-ahead log, and a rollback journal undoes a change that is half made.
_COMPANIONS = ("-wal", "-journal")
_ATTEMPTS = 10


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory(prefix="cullbridge-") as folder:
        copy = Path(folder) / "catalog"
        _copy(path.resolve(), copy)
        with closing(sqlite3.connect(copy)) as database:
            database.text_factory = lambda data: data.decode(errors="surrogateescape")
            yield database


def _copy(path: Path, copy: Path) -> None:
    for _ in range(_ATTEMPTS):
        # The log may grow meanwhile: SQLite reads it up to its last whole commit. The main file must hold still.
        before = stamp(path)
        shutil.copyfile(path, copy)
        for part in _COMPANIONS:
            Path(f"{copy}{part}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{part}", f"{copy}{part}")
        if stamp(path) == before:
            return
        time.sleep(0.2)
    raise CullbridgeError(f"{path} keeps changing; try again when the editor is idle")
