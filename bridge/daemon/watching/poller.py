"""Watching by looking, for network shares, whose changes made elsewhere raise no event here."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import psutil

from bridge.photos.stamps import Stamp, stamp

NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "afp", "webdav", "davfs", "9p", "virtiofs", "vboxsf", "drvfs", "ceph", "fuse.")
SECONDS_A_LOOK = 0.5
IDLE_SHARE = 0.005  # of one core

Listing = dict[str, tuple[int, int] | None]  # a file's size and time, or None for a folder


def is_on_network(folder: Path) -> bool:
    if folder.drive.startswith("\\\\"):
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return mount is not None and (mount.fstype.startswith(NETWORK_SYSTEMS) or "remote" in mount.opts.split(","))


class Poller(threading.Thread):
    """Watchdog's own poller looks at every file each time, which a large library cannot afford.

    This one looks at every folder's time, which moves when a file comes or goes, and at the files of one folder in
    turn, to find those that were changed in place.
    """

    def __init__(self, root: Path, changed: Callable[[Path], None]) -> None:
        super().__init__(name="poller", daemon=True)
        self._changed, self._stopping = changed, threading.Event()
        self._folders: dict[str, tuple[Stamp, Listing]] = {}
        self._turns: deque[str] = deque()
        self._recent: dict[str, float] = {}
        self._look(str(root), report=False)

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        pause = SECONDS_A_LOOK
        while not self._stopping.wait(pause):
            began = time.thread_time()
            self._turns = self._turns or deque(self._folders)
            # A file that has just come may still be growing, and some shares keep times only to the second.
            self._recent = {folder: when for folder, when in self._recent.items() if time.monotonic() - when < 10}
            due = {self._turns.popleft(), *self._recent}
            for folder in list(self._folders):
                if folder in self._folders and (folder in due or stamp(folder) != self._folders[folder][0]):
                    self._look(folder)
            pause = SECONDS_A_LOOK if self._recent else max(SECONDS_A_LOOK, (time.thread_time() - began) / IDLE_SHARE)

    def _look(self, folder: str, report: bool = True) -> None:
        before = self._folders.setdefault(folder, (None, {}))[1]
        try:
            modified = stamp(folder)
            with os.scandir(folder) as entries:
                now = {entry.name: _state(entry) for entry in entries if not entry.name.startswith(".")}
        except OSError:
            return  # it changed under us, or the share has gone; try again next time
        self._folders[folder] = modified, now
        gone = {before[name] for name in before.keys() - now.keys()} - {None}
        alike = {name for name, state in now.items() if state in gone}  # one that has gone may have taken such a name
        for name in alike | {name for name, _ in before.items() ^ now.items()}:
            path = os.path.join(folder, name)
            if name in now and now[name] is None:
                self._look(path, report)
            elif path in self._folders:
                self._folders = {at: seen for at, seen in self._folders.items() if not Path(at).is_relative_to(path)}
            if report:
                self._recent[folder] = time.monotonic()
                self._changed(Path(path))


def _state(entry: os.DirEntry[str]) -> tuple[int, int] | None:
    if entry.is_dir(follow_symlinks=False):
        return None
    status = entry.stat(follow_symlinks=False)
    return status.st_size, status.st_mtime_ns
