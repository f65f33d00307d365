"""Keep a camera connected, release its shutter on request, and save every new frame."""

import io
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bridge.capture.camera import NO_CAMERA, UNPLUGGED, Camera, CameraGone, CameraRefused, CardFile
from bridge.capture.saving import save_new
from bridge.errors import CullbridgeError
from bridge.photos.formats import PHOTO_SUFFIXES

MAX_BURST = 100
RETRY_SECONDS = 1.0
_POLL_SECONDS = 0.05
_BUSY_SECONDS = 3.0  # a camera refuses the shutter while it focuses or empties its buffer
_FRAME_SECONDS = 15.0  # a frame that comes later than this after our release is the photographer's own
_PAIR_SECONDS = 60  # between the halves of RAW+JPEG on the card; a name that comes back later is another frame
_FETCHES = 3
_UNLISTED = "The camera does not list its card. What was shot while it was away waits there."

log = logging.getLogger(__name__)


class Status(NamedTuple):
    connected: bool
    model: str = ""
    message: str = ""


class Tether:
    """A thread that owns the camera. What the card held when the camera was first seen is left there."""

    def __init__(
        self,
        folder_for: Callable[[str], Path],
        on_frame: Callable[[Path, str], object],
        on_status: Callable[[Status], None],
    ) -> None:
        """The first two are given the name of the frame's burst, which is empty for a single frame."""
        self._folder_for, self._on_frame, self._on_status = folder_for, on_frame, on_status
        self.status = Status(False, message="Looking for a camera.")
        self._cards: dict[tuple[str, str], set[CardFile]] = {}  # for each body, the files that need no fetching
        self._releases: deque[str] = deque()
        self._awaited: deque[tuple[str, float]] = deque()  # the burst and time of each release without a frame yet
        self._bursts: dict[str, tuple[str, float]] = {}  # the same by stem, which a RAW shares with its JPEG
        self._waiting: dict[CardFile, tuple[str, int]] = {}  # each with its burst and its failed fetches
        self._saved: dict[str, tuple[Path, int]] = {}  # by stem on the card, the last file's new path and its time
        self._left: dict[CardFile, str] = {}  # why each is not here
        self._refused_since: float | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tether", daemon=True)
        self._thread.start()

    def shoot(self, count: int, burst: str) -> None:
        """Returns at once."""
        if not self.status.connected:
            raise CullbridgeError(self.status.message)
        if len(self._releases) + count > MAX_BURST:
            raise CullbridgeError("The camera is still shooting the last burst.")
        self._releases.extend([burst] * count)

    def close(self) -> None:
        """Frames that were announced are still fetched."""
        self._stopping.set()
        self._thread.join(60)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                camera = Camera()
                try:
                    self._serve(camera)
                finally:
                    camera.close()
            except CameraGone as error:
                seen_before = self._cards and str(error) == NO_CAMERA
                self._report(Status(False, message=UNPLUGGED if seen_before else str(error)))
            except Exception as error:  # whatever it was, the next frame must still be fetched
                if not isinstance(error, CameraRefused):
                    log.exception("tethering failed")
                self._report(Status(False, message=f"The camera failed ({error}). Connecting again."))
            self._releases.clear()  # a shutter that fires minutes later would only startle
            self._stopping.wait(RETRY_SECONDS)

    def _serve(self, camera: Camera) -> None:
        note = "" if camera.record_to_card() else "Check in the camera's menu that it also records to its card."
        body = camera.model, camera.serial()
        # A camera that has never listed its card still announces each new frame.
        behind, asked = not self._catch_up(camera, body) and body in self._cards, time.monotonic()
        done = self._cards.get(body, set())
        self._report(Status(True, camera.model, _UNLISTED if behind else note))
        while True:
            stopping, began = self._stopping.is_set(), time.monotonic()
            busy = bool(self._releases or self._waiting)
            for file in camera.news(0 if busy else round(1000 * _POLL_SECONDS / 2)):
                self._expect(file)
            if self._releases and not stopping:
                self._release(camera)
            elif self._waiting:
                if not self._fetch(camera, next(iter(self._waiting)), done, note) and stopping:
                    return
            elif stopping:
                return
            elif behind and began > asked + RETRY_SECONDS:
                behind, asked = not self._catch_up(camera, body), time.monotonic()
                self._report(Status(True, camera.model, _UNLISTED if behind else note))
            else:
                time.sleep(max(0.0, began + _POLL_SECONDS - time.monotonic()))  # some drivers do not wait

    def _catch_up(self, camera: Camera, body: tuple[str, str]) -> bool:
        """Expect what was shot while the camera was away. False if it will not list its card."""
        try:
            on_card = sorted(camera.files())
        except CameraRefused:
            return False
        done = self._cards.setdefault(body, set(on_card))
        self._waiting = {file: self._waiting[file] for file in on_card if file in self._waiting}
        self._left.clear()  # these get another try, or are on a card that has been taken out
        for file in on_card:
            if file not in done:
                self._expect(file)
        return True

    def _expect(self, file: CardFile) -> None:
        name = PurePosixPath(file.name)
        if name.suffix.lower() not in PHOTO_SUFFIXES or file in self._waiting:
            return
        now = time.monotonic()
        while self._awaited and self._awaited[0][1] < now - _FRAME_SECONDS:
            self._awaited.popleft()
        self._bursts = {stem: known for stem, known in self._bursts.items() if known[1] > now - _FRAME_SECONDS}
        if name.stem not in self._bursts:
            self._bursts[name.stem] = (self._awaited.popleft()[0] if self._awaited else "", now)
        self._waiting[file] = (self._bursts[name.stem][0], 0)

    def _release(self, camera: Camera) -> None:
        try:
            camera.release_shutter()
        except CameraRefused as error:
            self._refused_since = self._refused_since or time.monotonic()
            if time.monotonic() - self._refused_since < _BUSY_SECONDS:
                time.sleep(_POLL_SECONDS)
                return
            self._releases.clear()
            message = f"The camera did not shoot ({error}). Check that it can focus and that its card has room."
            self._report(Status(True, camera.model, message))
        else:
            self._awaited.append((self._releases.popleft(), time.monotonic()))
        self._refused_since = None

    def _fetch(self, camera: Camera, file: CardFile, done: set[CardFile], note: str) -> bool:
        burst, failures = self._waiting[file]
        try:
            path = self._save(camera.fetch(file), file, burst)
        except CameraRefused as error:
            # It goes to the back of the line, and in the end waits for the next connection.
            del self._waiting[file]
            if failures + 1 < _FETCHES:
                self._waiting[file] = (burst, failures + 1)
            message = self._left[file] = f"The camera did not hand over {file.name} ({error}). It is still on the card."
        except OSError as error:
            message = f"Cannot save {file.name}: {error.strerror}. It is still on the card, and will be tried again."
        else:
            del self._waiting[file]
            done.add(file)
            self._on_frame(path, burst)
            self._left.pop(file, None)
            self._report(self.status._replace(message=next(iter(self._left.values()), note)))
            return True
        self._report(self.status._replace(message=message))
        self._stopping.wait(RETRY_SECONDS)
        return False

    def _save(self, data: bytes, file: CardFile, burst: str) -> Path:
        name, folder = PurePosixPath(file.name), self._folder_for(burst)
        last, written = self._saved.get(name.stem, (None, 0))
        is_pair = last and last.parent == folder and abs(file.time - written) <= _PAIR_SECONDS
        path = save_new(io.BytesIO(data), folder / name.name, last if is_pair else None)
        self._saved[name.stem] = path, file.time
        return path

    def _report(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self._on_status(status)
