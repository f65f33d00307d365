"""The daemon without its HTTP: folders, their watches, and the work that they bring."""

import logging
import os
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from bridge import library, settings
from bridge.daemon.folders import Folders, outermost
from bridge.daemon.instance import Address
from bridge.daemon.live_capture import Studio
from bridge.daemon.memory import Memory
from bridge.daemon.watching.intake import Intake
from bridge.daemon.watching.open_shoots import OpenShoots
from bridge.daemon.watching.renames import inode, renamed
from bridge.daemon.watching.watch import Watch
from bridge.errors import CullbridgeError
from bridge.folders import settings_file
from bridge.library import Analyser, Session
from bridge.workers.pool import WorkerPool

log = logging.getLogger(__name__)

SECONDS_A_ROUND = 1.0
SECONDS_BEFORE_REST = 60
SECONDS_AWAY = 1.5  # before a folder is looked for; a backup program may put it straight back


class Daemon:
    def __init__(self, session: Session, address: Address) -> None:
        self.session, self.store, self.address = session, session.store, address
        self._memory = Memory()
        self.folders = Folders(self.store)
        self.intake = Intake(lambda: self.session, self.folders)
        self.jobs, self.urgent = self.intake.jobs, self.intake.urgent
        self.studio = Studio(self.store, self.folders, self.intake)
        self.watches: dict[Path, Watch] = {}
        self.open_shoots = OpenShoots(self.store)
        self._shown: dict[Path, Watch] = {}  # folders of open shoots, watched only for the photographer's marks
        self._inodes: dict[Path, int | None] = {}  # of those
        self._searched: set[Path] = set()  # folders that were looked for since they went
        self.problem: str | None = None  # with the settings file
        self.stopping = threading.Event()
        self._upkeep = threading.Thread(target=self._keep_up, name="upkeep")
        self._tending = threading.Lock()
        self._settings_time = _settings_time()
        self._last_busy = time.monotonic()
        self._repairs = self.store.repairs

    def watch(self, folder: Path, live: bool = False) -> None:
        """From when this returns, what arrives in the resolved folder is culled."""
        for lost in self.folders.all():  # it may be one that was moved here
            if self.state_of(lost.path) in ("missing", "offline") and lost.path.parent.is_dir() and folder.is_dir():
                with suppress(CullbridgeError), self.urgent() as session:
                    self.relocate(session, lost.path, folder, surely=False)
        self.folders.add(folder, live=live)
        self.tend()

    def state_of(self, folder: Path) -> str:
        """Without its parent, a folder's drive is probably not plugged in."""
        watch = next((watch for watch in list(self.watches.values()) if folder.is_relative_to(watch.root)), None)
        if watch and (watch.root == folder or folder.is_dir()):
            return watch.state
        return "added" if folder.is_dir() else "missing" if folder.parent.is_dir() else "offline"

    def relocate(self, session: Session, old: Path, new: Path, surely: bool = True) -> None:
        """A folder has a new path. Unless the photographer says so, only known files there can prove it."""
        if not library.relocate(session, old, new) and not (surely and not self.store.photos.any_under(old)):
            raise CullbridgeError(f"{new} holds none of the photos that were in {old}")
        with self.store.transaction():
            self.store.ignored.move(old, new)
            self.folders.move(old, new)
        self.folders.add_culled([new])
        self.tend()

    def look_for_lost_folders(self, watched_only: bool = False) -> None:
        """Follow those that were renamed, and drop any that has gone and has no photos left to show."""
        added = {folder.path: folder for folder in self.folders.all()}
        shown = self._inodes.copy()
        for path, folder in added.items():
            if folder.watch or not watched_only or any(inner.is_relative_to(path) for inner in shown):
                if (now := inode(path)) and now != folder.inode:
                    self.folders.put(replace(folder, inode=now))
                elif not (now or folder.watch or self.store.photos.any_under(path)) and path.parent.is_dir():
                    self.folders.remove(path)
                shown[path] = now or folder.inode
        lost = {path: number for path, number in shown.items() if number and not path.exists()}
        unsearched, self._searched = lost.keys() - self._searched, set(lost) | (self._searched - shown.keys())
        for old in unsearched.intersection(outermost(lost)):
            self.jobs.submit("follow", partial(self._follow, old, lost[old]), background=True)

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
            self._inodes = {folder: inode(folder) or self._inodes.get(folder) for folder in shown}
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
        self.studio.tend()

    def start(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            self.folders.add(folder)
        self.jobs.submit("start", _warm_up, background=True)
        self.tend()
        self._upkeep.start()

    def wait(self) -> None:
        """Until it is told to stop."""
        while not self.stopping.wait(SECONDS_A_ROUND):  # Windows delivers Ctrl-C only between waits
            pass

    def wait_for_change(self, cursor: int, seconds: float) -> int:
        return self.store.photos.cursor()

    def close(self) -> None:
        self.stopping.set()
        if self._upkeep.is_alive():
            self._upkeep.join()
        for watch in (*self.watches.values(), *self._shown.values()):
            watch.stop()
        self.studio.close()
        self.intake.stop()

    def _follow(self, old: Path, number: int, session: Session, _: object) -> str:
        if self.stopping.wait(SECONDS_AWAY) or old.exists() or not (new := renamed(old, number)):
            return f"{old} was not found under another name."
        self.relocate(session, old, new, surely=False)
        return f"{old} is now {new}."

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
        self.look_for_lost_folders(watched_only=True)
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
        if (modified := _settings_time()) == self._settings_time:
            return
        self._settings_time = modified
        try:
            self.session, self.problem = replace(self.session, settings=settings.load()), None
        except CullbridgeError as error:
            self.problem = f"{error}. The earlier settings still hold."
            log.warning("%s", self.problem)


def _warm_up(session: Session, _: object) -> str:
    """The first photo should not wait for a download, or for a worker to start."""
    Analyser(session).warm_up()
    return "The model weights are present."


def _settings_time() -> int | None:
    try:
        return settings_file().stat().st_mtime_ns
    except OSError:
        return None
