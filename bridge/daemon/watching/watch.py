"""One watched folder, whose drive may come and go."""

import logging
import os
import time
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from bridge.daemon.watching.inbox import CLOSED_SECONDS, QUIET_SECONDS, Inbox
from bridge.daemon.watching.poller import Poller, is_on_network
from bridge.photos.scan import is_photo
from bridge.sidecars import folder_file

log = logging.getLogger(__name__)

# Events miss some things, such as what lies behind a link.
SECONDS_BETWEEN_CATCH_UPS = 3600

# Not those for reading a file, which an editor and our own workers raise by the thousand.
_EVENTS = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileClosedEvent, events.FileMovedEvent),
    *(events.FileDeletedEvent, events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
    events.EventsLostEvent,
]


class Watch(events.FileSystemEventHandler):
    def __init__(self, root: Path, inbox: Inbox, poll: bool) -> None:
        self.root, self._inbox, self._poll = root, inbox, poll
        self._watcher: BaseObserver | Poller | None = None
        self._identity: tuple[int, int] | None = None
        self._next_catch_up = 0.0
        self.pauses = 0  # while there are any, `tend` leaves it stopped

    @property
    def state(self) -> str:
        if self.pauses:
            return "watching"
        return "offline" if self._watcher is None else "polling" if isinstance(self._watcher, Poller) else "watching"

    def tend(self) -> bool:
        """Follow the folder as it vanishes and returns. True when there may be changes that no event told of."""
        if self.pauses:
            return False
        try:
            status = os.stat(self.root)
            identity = status.st_dev, status.st_ino
        except OSError:
            identity = None
        if identity != self._identity or self._has_died():
            self.stop()
            self._identity, self._next_catch_up = identity, 0.0
            if identity:
                self._start()
            log.info("%s: %s", self.root, self.state)
        if self._watcher is None or time.monotonic() < self._next_catch_up:
            return False
        self._next_catch_up = time.monotonic() + SECONDS_BETWEEN_CATCH_UPS
        return True

    def pause(self) -> None:
        """Once `pauses` is back at 0, `tend` starts it again and asks for a catch-up."""
        self.stop()
        self._identity, self.pauses = None, self.pauses + 1

    def stop(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._watcher = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._next_catch_up = 0.0
            return
        if isinstance(event, events.DirDeletedEvent) and Path(os.fsdecode(event.src_path)) == self.root:
            self._identity = None  # a new folder of that name may get the same inode
            return
        is_whole = isinstance(event, events.FileClosedEvent | events.FileMovedEvent)
        # Windows cannot tell whether what was deleted was a folder.
        may_be_folder = event.is_directory or isinstance(event, events.FileDeletedEvent)
        if event.src_path:
            seconds = CLOSED_SECONDS if is_whole and not event.dest_path else QUIET_SECONDS
            self._notice(Path(os.fsdecode(event.src_path)), may_be_folder, seconds)
        if event.dest_path:
            self._notice(Path(os.fsdecode(event.dest_path)), event.is_directory, CLOSED_SECONDS)

    def _notice(self, path: Path, may_be_folder: bool = True, seconds: float = QUIET_SECONDS) -> None:
        if path.suffix.lower() == ".xmp" or path.name == folder_file.NAME:
            wanted = is_photo(path.with_suffix(".jpg"), self.root)
        else:
            wanted = is_photo(path, self.root) or (may_be_folder and is_photo(path / "any.jpg", self.root))
        if wanted:
            self._inbox.put(path, seconds)

    def _start(self) -> None:
        if not self._poll and not is_on_network(self.root):
            observer = Observer()
            try:
                observer.schedule(self, str(self.root), recursive=True, event_filter=_EVENTS)
                observer.start()
                self._watcher = observer
                return
            except OSError as error:
                log.warning("%s will be polled, since the system cannot watch it: %s", self.root, error)
        self._watcher = Poller(self.root, self._notice)
        self._watcher.start()

    def _has_died(self) -> bool:
        watcher = self._watcher
        return isinstance(watcher, BaseObserver) and not all(emitter.is_alive() for emitter in watcher.emitters)
