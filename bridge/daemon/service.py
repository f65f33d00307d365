"""The daemon without its HTTP: folders, their watches, and the work that they bring."""

import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bridge import settings
from bridge.daemon.folders import Folder, Folders, outermost
from bridge.daemon.instance import Address
from bridge.daemon.live_capture import Studio
from bridge.daemon.memory import Memory
from bridge.daemon.watching.intake import Intake
from bridge.daemon.watching.lost import LostFolders, is_mislaid
from bridge.daemon.watching.open_shoots import OpenShoots
from bridge.daemon.watching.watch import Watch
from bridge.errors import CullbridgeError
from bridge.folders import settings_path
from bridge.library import Session, warm_up
from bridge.photos.stamps import stamp
from bridge.store.photos import Photo
from bridge.workers.pool import WorkerPool

log = logging.getLogger(__name__)

SECONDS_A_ROUND = 1.0
SECONDS_BEFORE_REST = 60
# Hearing of our own writes to one photo's sidecars costs as much as looking at this many photos in a catch-up.
LOOKS_A_WRITE = 7
FEW_WRITES = 100  # photos; they are never worth a pause


class Daemon:
    def __init__(self, session: Session, address: Address) -> None:
        self.session, self.store, self.address = session, session.store, address
        self._memory = Memory()
        self.folders = Folders(self.store)
        self.intake = Intake(lambda: self.session, self.folders, self._unwatched)
        self.jobs, self.urgent = self.intake.jobs, self.intake.urgent
        self.studio = Studio(self.store, self.folders, self.intake)
        self.watches: dict[Path, Watch] = {}
        self.open_shoots = OpenShoots(self.store)
        self._shown: dict[Path, Watch] = {}  # folders of open shoots, watched only for the photographer's marks
        self.lost = LostFolders(self.folders, self.intake, self.store)
        self.problem: str | None = None  # with the settings file
        self.stopping = threading.Event()
        self._upkeep = threading.Thread(target=self._keep_up, name="upkeep")
        self._tending = threading.Lock()
        self._settings_stamp = stamp(settings_path())
        self._last_busy = time.monotonic()
        self._repairs = self.store.repairs

    def watch(self, folder: Path, live: bool = False) -> None:
        """From when this returns, what arrives in the resolved folder is culled."""
        self.lost.look_in(folder)
        self.folders.add(folder, live=live)
        self.tend()

    def state_of(self, added: Folder) -> str:
        folder = added.path
        watch = next((watch for watch in list(self.watches.values()) if folder.is_relative_to(watch.root)), None)
        if watch and (watch.root == folder or folder.is_dir()):
            return watch.state
        return "added" if folder.is_dir() else "missing" if is_mislaid(added) else "offline"

    def tend(self) -> None:
        """Make the watches match the folders, and the drives that are there."""
        with self._tending:
            rebuilt, self._repairs = self._repairs != self.store.repairs, self.store.repairs
            roots, prefixes = self.folders.roots(watched=True), self.folders.prefixes()
            shown = [
                folder
                for folder in outermost(self.open_shoots.folders())
                if os.path.join(folder, "").startswith(prefixes) and not any(map(folder.is_relative_to, roots))
            ]
            for watches, wanted, catch_up in (
                (self.watches, roots, self.intake.catch_up),
                (self._shown, shown, self.intake.catch_up_marks),
            ):
                for root in [root for root in watches if root not in wanted or rebuilt]:
                    watches.pop(root).stop()
                for root in wanted:
                    if root not in watches:
                        watches[root] = Watch(root, self.intake.inbox, self.session.settings.daemon.poll)
                    if watches[root].tend():
                        catch_up(root)
        self.intake.convert_old_sidecars()
        self.studio.tend()

    @contextmanager
    def _unwatched(self, photos: Sequence[Photo]) -> Iterator[None]:
        """Pause the watches that writing these photos' sidecars would flood, unless a camera is sending to them."""
        paused = []
        if len(photos) > FEW_WRITES:
            live = [folder.path for folder in self.folders.all() if folder.live]
            with self._tending:
                for root, watch in (self.watches | self._shown).items():
                    if watch.state != "watching" or any(folder.is_relative_to(root) for folder in live):
                        continue
                    prefix = os.path.join(root, "")
                    written = sum(photo.capture.path.startswith(prefix) for photo in photos)
                    if written * LOOKS_A_WRITE > len(self.store.photos.ids_under(root)):
                        watch.pause()
                        paused.append(watch)
        try:
            yield
        finally:
            if paused:
                with self._tending:
                    for watch in paused:
                        watch.pauses -= 1
                if not self.stopping.is_set():
                    self.tend()

    def start(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            self.folders.add(folder)
        self.jobs.submit("start", _warm_up, background=True)
        self.tend()
        self.intake.resume_writes()
        self._upkeep.start()

    def wait(self) -> None:
        """Until it is told to stop."""
        while not self.stopping.wait(SECONDS_A_ROUND):  # Windows delivers Ctrl-C only between waits
            pass

    def close(self) -> None:
        self.stopping.set()
        if self._upkeep.is_alive():
            self._upkeep.join()
        for watch in (*self.watches.values(), *self._shown.values()):
            watch.stop()
        self.studio.close()
        self.intake.stop()

    def _keep_up(self) -> None:
        pause = SECONDS_A_ROUND
        while not self.stopping.wait(pause):
            try:
                self.store.repairing(self._round)
                pause = SECONDS_A_ROUND
            except Exception:
                log.exception("the daemon's upkeep failed")
                pause = SECONDS_BEFORE_REST

    def _round(self) -> None:
        if self.store.database.was_replaced():  # the command line has rebuilt it, or someone deleted it
            self.store.repair()
        self.tend()
        self.lost.look(shown=list(self._shown))
        self.reload_settings()
        if self.intake.busy:
            self._last_busy = time.monotonic()
            return
        self.intake.retry()
        self.store.back_up()
        self._memory.give_back()
        if time.monotonic() - self._last_busy > SECONDS_BEFORE_REST and isinstance(self.session.executor, WorkerPool):
            self.session.executor.rest()

    def reload_settings(self) -> None:
        if (modified := stamp(settings_path())) == self._settings_stamp:
            return
        self._settings_stamp = modified
        try:
            self.session, self.problem = replace(self.session, settings=settings.load()), None
        except CullbridgeError as error:
            self.problem = f"{error}. The earlier settings still hold."
            log.warning("%s", self.problem)


def _warm_up(session: Session, _: object) -> str:
    warm_up(session)
    return "The model weights are present."
