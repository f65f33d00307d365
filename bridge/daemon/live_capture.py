"""The folder that tethered and uploaded frames go to, its camera, and culling each frame the moment it is saved."""

import logging
import os
import shutil
import threading
import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from bridge.capture.tether import Tether
from bridge.daemon.folders import Folders
from bridge.daemon.jobs import Cancelled
from bridge.daemon.watching.intake import Intake
from bridge.errors import CullbridgeError
from bridge.library import add_files
from bridge.sidecars.disk.files import sweep
from bridge.store.store import Store

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_FRAMES = 3  # of a camera's burst, with the time to cull one
SPARE_BYTES = 10**9  # uploads stop before the disk is too full for sidecars and the database


def trouble_with(folder: Path, coming: int = 0) -> str:
    """Why this folder may not take another frame, or nothing."""
    if not os.path.isdir(folder):
        return "The folder for new frames is missing. Is its drive plugged in?"
    if shutil.disk_usage(folder).free < SPARE_BYTES + coming:
        return "The disk for new frames is nearly full."
    return ""


class Studio:
    def __init__(self, store: Store, folders: Folders, intake: Intake) -> None:
        self._documents, self._folders, self._intake = store.documents("studio"), folders, intake
        self.tether: Tether | None = None
        self._switching = threading.Lock()
        self._saved: dict[str, set[Path]] = defaultdict(set)  # by burst, the frames that wait for their turn
        self._open_until: dict[str, float] = {}  # by burst
        self._saving = threading.Lock()
        self._culler = ThreadPoolExecutor(1, "studio")

    @property
    def folder(self) -> Path | None:
        """The last one that was tethered, for as long as it is watched."""
        path = self._documents.get("folder")
        return Path(path) if path and any(map(Path(path).is_relative_to, self._folders.roots(watched=True))) else None

    def open(self, folder: Path, camera: bool) -> None:
        with self._switching:
            if self.tether and (folder != self.folder or not camera):
                raise CullbridgeError(f"a camera is tethered to {self.folder}; let go of it first")
            self._folders.add(folder, live=True)
            self._documents.put("folder", str(folder))
            sweep(folder, (path.name for path in folder.glob(".*")))
            if camera and not self.tether:
                self.tether = Tether(
                    lambda _: folder,
                    self._on_frame,
                    lambda status: log.info("camera: %s", status),
                )

    def tend(self) -> None:
        """Removing the tethered folder lets go of its camera."""
        with self._switching:
            orphaned = self.tether and self.folder is None
        if orphaned:
            self.release_camera()

    def release_camera(self) -> None:
        with self._switching:
            if self.tether:
                self.tether.close()
            self.tether = None

    def cull(self, paths: list[Path], burst: str) -> Future[None]:
        """These files are whole. Those that are saved while others are being culled go together in the next turn."""
        with self._saving:
            self._saved[burst].update(paths)
            self._intake.claimed.update(paths)
        return self._culler.submit(self._take_turn, burst)

    def expect_more(self, burst: str, seconds: float) -> None:
        now = time.monotonic()
        with self._saving:
            self._open_until = {name: end for name, end in self._open_until.items() if end > now}
            self._open_until[burst] = now + seconds

    def arriving(self) -> frozenset[str]:
        """The bursts whose best frame may be still to come. An empty name stands for the camera's own shutter."""
        tether, now = self.tether, time.monotonic()
        with self._saving:
            names = {name for name, end in self._open_until.items() if end > now} | self._saved.keys()
        return frozenset(names.union(tether.shooting if tether else ()))

    def close(self) -> None:
        self.release_camera()
        self._culler.shutdown()

    def _on_frame(self, path: Path, burst: str) -> None:
        self.expect_more(burst, _SECONDS_BETWEEN_FRAMES)
        self.cull([path], burst)

    def _take_turn(self, burst: str) -> None:
        with self._saving:
            paths = self._saved.pop(burst, set())
        notes = {"live": True, "burst": burst} if burst else {"live": True}
        try:
            with self._intake.urgent() as session:
                for root in self._folders.roots():
                    if mine := [path for path in paths if path.is_relative_to(root)]:
                        for result in add_files(session, root, mine, notes, again=bool(burst)):
                            self._intake.note(result)
        except Exception as error:
            if not isinstance(error, Cancelled):
                log.exception("could not cull %d new frames", len(paths))
            self._intake.claimed.difference_update(paths)
            for path in paths:  # the watcher tries once more, and reports what goes wrong
                self._intake.inbox.put(path)
            raise
        self._intake.claimed.difference_update(paths)
