"""What the daemon does about changes in watched folders: new photos at once, floods of them as a backlog."""

import logging
import os
import secrets
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bridge import library
from bridge.daemon.folders import Folders
from bridge.daemon.jobs import Cancelled, Job, Jobs
from bridge.daemon.watching import reconcile
from bridge.daemon.watching.inbox import Inbox
from bridge.library import Failure, Outcome, Session, Tally, add_files
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.scan import PhotoFile, present, scan
from bridge.sidecars import folder_file
from bridge.store.photos import Photo

log = logging.getLogger(__name__)

FILES_AT_ONCE = 8  # more would keep the next one waiting
FAILURES_KEPT = 1000
FIRST_RETRY, LAST_RETRY = 5, 1800  # seconds; the pause doubles while the fault lasts
SECONDS_GIVEN_WAY = 1.0  # at a time, so that a steady stream of photos cannot stop a job altogether
_UNWRITTEN = "unwritten"  # documents, each naming a shoot whose sidecars lag behind an edit


class Intake:
    def __init__(self, session: Callable[[], Session], folders: Folders, unwatched: Callable) -> None:
        self._session, self._folders, self._unwatched = session, folders, unwatched
        self.inbox = Inbox()
        self.jobs = Jobs(session, self._give_way)
        self.failures: dict[str, str] = {}  # by path, until that file is culled or gone
        self.claimed: set[Path] = set()  # files that the studio is culling with their burst
        self._backlog: set[Path] = set()
        self._converting: set[Path] = set()  # the added folders that this run has looked in for old sidecars
        self._unfinished = False  # something could not be written, and no event will tell when it can
        self._pause, self._next_retry = FIRST_RETRY, 0.0
        self._urgent = 0
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="intake")
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._urgent or self.claimed or len(self.inbox)) or any(job.active for job in self.jobs.all())

    @contextmanager
    def urgent(self) -> Iterator[Session]:
        """For work that someone is waiting on: jobs pause meanwhile."""
        with self._changed:
            self._urgent += 1
        try:
            yield self.for_edits(replace(self._session(), progress=self._stop_if_asked))
        finally:
            with self._changed:
                self._urgent -= 1
                self._changed.notify_all()

    def for_edits(self, session: Session) -> Session:
        """Its larger writes are left to the background, and do not flood the watches."""
        return replace(session, write_later=self._write_later, while_writing=self._unwatched)

    def catch_up(self, root: Path) -> None:
        def look(session: Session) -> Iterator[Outcome]:
            if not session.store.ignored.has_baseline(root):
                self._folders.take_stock(root)
            yield from reconcile.catch_up(session, root, self.inbox.put)
            yield from library.take_in(session)

        self._in_background(look, f"Looked for changes in {root}.")

    def catch_up_marks(self, folder: Path) -> None:
        """For a folder that is not watched: no photo there is culled, and no missing sidecar is made."""

        def look(session: Session) -> Iterator[Outcome]:
            for place, _, names in os.walk(folder):
                yield from reconcile.revisit(session, (Path(place, name) for name in names if _is_sidecar(name)))
            yield from library.take_in(session)

        self._in_background(look, f"Looked at the sidecars in {folder}.")

    def convert_old_sidecars(self) -> None:
        """In each added folder, as soon as it is there: editors would copy the critique in them into exports."""
        if roots := [root for root in self._folders.roots() if root not in self._converting and root.is_dir()]:
            self._converting.update(roots)
            self._in_background(
                lambda session: (outcome for root in roots for outcome in library.convert_sidecars(session, root)),
                "Looked for sidecars of release 0.2.",
            )

    def _in_background(self, look: Callable[[Session], Iterable[Outcome]], message: str) -> None:
        def work(session: Session, _: Job) -> str:
            for outcome in look(session):
                self.note(outcome)
            return message

        self.jobs.submit("catch-up", work, background=True)

    def retry(self) -> None:
        """Call it now and then, when there is nothing else to do."""
        if not self._unfinished:
            self._pause = FIRST_RETRY
        elif time.monotonic() >= self._next_retry:
            self._unfinished, self._next_retry = False, time.monotonic() + self._pause
            self._pause = min(2 * self._pause, LAST_RETRY)
            for root in self._folders.roots(watched=True):
                self.catch_up(root)

    def stop(self) -> None:
        self.inbox.close()
        self.jobs.stop()
        self._thread.join()

    def _run(self) -> None:
        while (paths := self.inbox.take()) is not None:
            try:
                with self.urgent() as session:
                    session.store.repairing(lambda: self._handle(session, paths))
            except Cancelled:
                return
            except Exception as error:
                self._unfinished = True  # a full disk, say
                log.exception("could not deal with %d changed files", len(paths))
                for path in paths[:FAILURES_KEPT]:
                    self.note(Failure(str(path), str(error)))

    def _handle(self, session: Session, paths: list[Path]) -> None:
        lists = {path for path in paths if path.name == folder_file.NAME}
        paths, watched = [path for path in paths if path not in lists], self._folders.roots(watched=True)
        marked = [path for path in paths if _is_sidecar(path.name) or not any(map(path.is_relative_to, watched))]
        others = set(paths).difference(marked, self.claimed)
        missing = {path for path in others if not path.exists()}
        folders = {path for path in others - missing if path.is_dir()}
        for path in missing:
            self.failures.pop(str(path), None)
        left_behind = reconcile.depart(session, missing)
        # A folder that was moved in may bring no events of its own, and its files may still be growing.
        for file in scan(folder for folder in folders if folders.isdisjoint(folder.parents)).files:
            if file.path not in others:
                self.inbox.put(file.path)
        named = (path for path in (others - missing - folders) | left_behind if path.suffix.lower() in PHOTO_SUFFIXES)
        files = session.store.ignored.others(present(named))
        now = _most_urgent(files)
        self._put_off({file.path for file in files} - now)
        for result in self._arrive(session, now):
            self.note(result)
        for outcome in library.take_in(session, {path.parent for path in lists}) + reconcile.revisit(session, marked):
            self.note(outcome)

    def _arrive(self, session: Session, paths: set[Path]) -> Iterator[Outcome | Failure]:
        live = [folder.path for folder in self._folders.all() if folder.live]
        # After a rebuild, old files cannot be told from new until the catch-up has taken stock again.
        for root in filter(session.store.ignored.has_baseline, self._folders.roots(watched=True)):
            mine = {path for path in paths if path.is_relative_to(root)}
            from_camera = {path for path in mine if any(map(path.is_relative_to, live))}
            for files, notes in ((from_camera, {"live": True}), (mine - from_camera, {})):
                if files:
                    yield from add_files(session, root, files, notes)

    def _put_off(self, paths: set[Path]) -> None:
        with self._changed:
            if paths and not self._backlog:
                self.jobs.submit("backlog", self._work_off, background=True)
            self._backlog |= paths

    def _work_off(self, session: Session, job: Job) -> str:
        with self._changed:
            paths, self._backlog = self._backlog, set()
        tally = Tally(session.settings.sidecars)
        try:
            for result in self._arrive(session, {file.path for file in session.store.ignored.others(present(paths))}):
                self.note(result)
                job.failures += tally.add(result)
        except Cancelled:
            if job.cancelled:  # or the next catch-up would start it again
                culled = session.store.files.photo_ids(paths)
                session.store.ignored.add(present(path for path in paths if str(path) not in culled))
            raise
        except (OSError, sqlite3.Error):
            self._unfinished = True
            raise
        return "\n".join(tally.summary())

    def note(self, result: Outcome | Failure) -> None:
        if isinstance(result, Outcome):
            self._unfinished |= bool(result.failures)
            for path in result.photo.capture.files:
                self.failures.pop(path, None)
        for path, cause in [result] if isinstance(result, Failure) else result.failures:
            log.warning("%s: %s", path, cause)
            if len(self.failures) < FAILURES_KEPT:
                self.failures[path if isinstance(result, Failure) else result.photo.capture.path] = cause

    def resume_writes(self) -> None:
        """Those that were under way when the daemon was killed."""
        for name, shoot in self._session().store.documents(_UNWRITTEN).all().items():
            self._write_shoot(name, shoot)

    def _write_later(self, photos: list[Photo]) -> None:
        for shoot in {photo.shoot for photo in photos}:
            self._session().store.documents(_UNWRITTEN).put(name := secrets.token_hex(6), shoot)
            self._write_shoot(name, shoot)

    def _write_shoot(self, name: str, shoot: str) -> None:
        def work(session: Session, job: Job) -> str:
            photos = session.store.photos.in_shoot(shoot)
            if photos and not any(os.path.exists(photo.capture.path) for photo in photos):
                return "Its drive is not there, so the sidecars wait for the next start."
            for outcome in library.write_sidecars(self.for_edits(session), photos):
                self.note(outcome)
                job.failures += outcome.failures
            session.store.documents(_UNWRITTEN).delete(name)
            return "The sidecars are up to date." if not job.failures else "Some sidecars could not be written."

        self.jobs.submit("write", work, background=True)

    def _give_way(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._urgent, SECONDS_GIVEN_WAY)

    def _stop_if_asked(self, *_: object) -> None:
        if self.jobs.stopping:
            raise Cancelled


def _is_sidecar(name: str) -> bool:
    return name.lower().endswith(".xmp")


def _most_urgent(files: Iterable[PhotoFile]) -> set[Path]:
    """A frame that comes alone is probably awaited. One of many in its folder is part of a card being copied."""
    paths = [file.path for file in files]
    chosen: set[Path] = set()
    for folder, count in reversed(Counter(path.parent for path in paths).most_common()):
        if len(chosen) + count > FILES_AT_ONCE:
            break
        chosen.update(path for path in paths if path.parent == folder)
    return chosen
