"""The store as the rest of Cullbridge sees it, and its repair."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from bridge.folders import state_folder
from bridge.store import repair
from bridge.store.database import Database
from bridge.store.documents import Documents, back_up, restore
from bridge.store.errors import Rebuilt, is_damage
from bridge.store.failures import Failures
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
        self.database = Database(self.folder)
        self.transaction = self.database.transaction
        self.files = Files(self.database)
        self.features = FeatureCache(self.database)
        self.results = ResultCache(self.database)
        self.thumbnails = PictureCache(self.folder / "analysed")
        self.failures = Failures(self.database)
        self.photos = Photos(self.database)
        self.ignored = Ignored(self.database)
        self.back_up = partial(back_up, self.database)
        self.profiles = self.documents("profile")
        self.corrections = self.documents("correction")
        self._gate, self._writing = FileLock(self.folder / "gate.lock"), FileLock(self.folder / "writing.lock")
        self.repairs = 0  # whoever keeps state that rests on the database watches this
        self.repairing(self._open)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if self.recover(error):
                raise Rebuilt("the database was damaged and has been rebuilt; run again") from error
            self.repairing(self.back_up)
        finally:
            self.database.close()

    def documents(self, kind: str) -> Documents:
        return Documents(self.database, kind)

    @contextmanager
    def turn_to_write(self) -> Iterator[None]:
        """Be the only one who writes sidecars. Whoever waits holds the gate, so a long job cannot jump the queue."""
        with self._gate.acquire(poll_interval=0.005):
            turn = self._writing.acquire(poll_interval=0.005)
        with turn:
            yield

    def repairing(self, job: Callable[[], T]) -> T:
        """Run a job that is safe to repeat. If it finds the database damaged, repair that and run the job again."""
        try:
            return job()
        except sqlite3.DatabaseError as error:
            if not self.recover(error):
                raise
        return job()

    def recover(self, error: BaseException | None) -> bool:
        """Whatever ends a command, a job or a request comes here. True if it was damage, which is now repaired."""
        if damaged := is_damage(error):
            log.info("the database seems damaged", exc_info=error)
            self.repair()
        return damaged

    def repair(self) -> None:
        """Check the whole database, and rebuild it if it is damaged. Any thread or process may, at any time."""
        with self.database.opening:
            if self.database.was_replaced():  # another process was first, or someone deleted it
                self.database.close()
                self.repairs += 1
            if repair.is_sound(self.database):
                self._open()
                return
            damaged = repair.rebuild(self.database)
            restore(self.database)
            self.repairs += 1
        log.warning("The database was damaged and has been rebuilt. The old one is %s", damaged)

    def _open(self) -> None:
        if self.database.run("SELECT 1 FROM documents LIMIT 1").fetchone() is None:
            restore(self.database)  # the database may have been deleted or emptied
