"""The store as the rest of Cullbridge sees it, and its repair."""

import gc
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from bridge.folders import state_folder
from bridge.store.database import Database
from bridge.store.documents import Documents, Shelf
from bridge.store.errors import Garbled, is_damage
from bridge.store.features import FeatureCache
from bridge.store.files import Files
from bridge.store.ignored import Ignored
from bridge.store.photos import Photos
from bridge.store.pictures import PictureCache
from bridge.store.result_cache import ResultCache

T = TypeVar("T")
log = logging.getLogger(__name__)


class Store:
    """Safe to share between threads, and to open in several processes."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or state_folder()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.database = Database(self.folder / "cullbridge.db")
        self.transaction = self.database.transaction
        self.files = Files(self.database)
        self.features = FeatureCache(self.database)
        self.results = ResultCache(self.database)
        self.thumbnails = PictureCache(self.folder / "analysed")
        self.photos = Photos(self.database)
        self.ignored = Ignored(self.database)
        self._shelf = Shelf(self.database, self.folder / "backup.json")
        self.back_up = self._shelf.back_up
        self.profiles = self.documents("profile")
        self.corrections = self.documents("correction")
        self._gate, self._writing = FileLock(self.folder / "gate.lock"), FileLock(self.folder / "writing.lock")
        self.repairs = 0  # whoever keeps state that rests on the database watches this
        self.repairing(self._open)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.repairing(self.back_up)
        finally:
            self.database.close()

    def documents(self, kind: str) -> Documents:
        return Documents(self._shelf, kind)

    @contextmanager
    def turn_to_write(self) -> Iterator[None]:
        """Be the only one who writes sidecars. Whoever waits holds the gate, so a long job cannot jump the queue."""
        with self._gate.acquire(poll_interval=0.005):
            turn = self._writing.acquire(poll_interval=0.005)
        with turn:
            yield

    def repairing(self, job: Callable[[], T]) -> T:
        """Run a job that is safe to repeat. If it finds the database damaged, rebuild that and run the job again."""
        seen = self.repairs
        try:
            return job()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            log.info("the database seems damaged", exc_info=error)
        self.repair(seen)
        return job()

    def repair(self, seen: int) -> None:
        """Set the database aside and start a new one with the documents, unless another thread or process was first.

        `seen` is what `repairs` was before the damage showed.
        """
        path = self.database.path
        with self.database.opening:
            if seen != self.repairs:
                return
            replaced = self.database.was_replaced()
            self.database.close()
            gc.collect()  # that closes other threads' connections, and Windows renames no open file
            self.repairs += 1
            if replaced:
                self._open()
                return
            aside = path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.db")
            for ending in ("-shm", "-wal", ""):
                with suppress(FileNotFoundError):
                    Path(f"{path}{ending}").replace(f"{aside}{ending}")
            self._shelf.restore(aside)
        log.warning("The database was damaged and has been rebuilt; photos will be analysed again. It is now %s", aside)

    def check(self) -> None:
        """Read the whole database, and repair it if it is damaged."""

        def read_through() -> None:
            (finding,) = self.database.run("PRAGMA integrity_check(1)").fetchone()
            if finding != "ok":
                raise Garbled(finding)

        self.repairing(read_through)

    def _open(self) -> None:
        if self.database.run("SELECT 1 FROM documents LIMIT 1").fetchone() is None:
            self._shelf.restore()  # the database may have been deleted or emptied
