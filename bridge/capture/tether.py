"""Keep a camera connected, release its shutter on request, and save every new frame.

A frame may exist nowhere but in the driver's small cache. So each file is fetched and saved before anything else is
asked of the camera.
"""

import io
import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bridge.capture.camera import (
    NO_CAMERA,
    UNPLUGGED,
    UNPLUGGED_FOR_GOOD,
    Camera,
    CameraGone,
    CameraRefused,
    CardFile,
)
from bridge.capture.saving import made_folder, save_new
from bridge.capture.shutter import Shutter
from bridge.errors import CullbridgeError
from bridge.folders import state_folder
from bridge.photos.formats import PHOTO_SUFFIXES

MAX_BURST = 100
RETRY_SECONDS = 1.0
_POLL_SECONDS = 0.05
_BUSY_SECONDS = 3.0  # a camera refuses the shutter while it focuses or empties its buffer
_PAIR_SECONDS = 60  # between the halves of RAW+JPEG on the card; a name that comes back later is another frame
_FETCHES = 3
_UNLISTED = "The camera does not list its card. What was shot while it was away waits there."

log = logging.getLogger(__name__)


class Status(NamedTuple):
    connected: bool
    model: str = ""
    message: str = ""


class _Fetched(NamedTuple):
    file: CardFile
    burst: str
    data: bytes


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
        self._shutter = Shutter()
        self._cards: dict[tuple[str, str], set[CardFile]] = {}  # for each body, the files that need no fetching
        self._done: set[CardFile] = set()  # those of the present body
        self._waiting: dict[CardFile, tuple[str, int]] = {}  # each with its burst and its failed fetches
        self._unsaved: _Fetched | None = None
        self._to_free: list[CardFile] = []  # saved, and still in the camera's buffer
        self._saved: dict[str, tuple[Path, int]] = {}  # by stem on the card, the last file's new path and its time
        self._left: dict[CardFile, str] = {}  # why each is not here
        self._note = ""  # what the status says when all is well
        self._from_card = True  # whether the last frame was read from the card, and not from the camera's memory
        self._refused_since: float | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tether", daemon=True)
        self._thread.start()

    def shoot(self, count: int, burst: str) -> None:
        """Returns at once."""
        if not self.status.connected:
            raise CullbridgeError(self.status.message)
        if len(self._shutter.wanted) + count > MAX_BURST:
            raise CullbridgeError("The camera is still shooting the last burst.")
        self._shutter.wanted.extend([burst] * count)

    @property
    def shooting(self) -> list[str]:
        """The burst of each frame that is still to be shot."""
        return list(self._shutter.wanted.copy())

    def close(self) -> None:
        """Frames that were already shot are still fetched."""
        self._stopping.set()
        self._thread.join(60)

    def _run(self) -> None:
        while True:
            try:
                with closing(Camera()) as camera:
                    if self._serve(camera):
                        continue
            except CameraGone as error:
                gone = str(error) == UNPLUGGED or (self._cards and str(error) == NO_CAMERA)
                unplugged = UNPLUGGED if self._from_card else UNPLUGGED_FOR_GOOD
                self._report(Status(False, message=unplugged if gone else str(error)))
            except Exception as error:  # whatever it was, the next frame must still be fetched
                if not isinstance(error, CameraRefused):
                    log.exception("tethering failed")
                self._report(Status(False, message=f"The camera failed ({error}). Connecting again."))
            self._shutter.wanted.clear()  # a shutter that fires minutes later would only startle
            if self._stopping.wait(RETRY_SECONDS):
                break
        self._rescue()

    def _serve(self, camera: Camera) -> bool:
        """True to connect again at once: only a new connection lists the card anew, and shows a missed frame."""
        self._note = "" if camera.record_to_card() else "Check in the camera's menu that it also records to its card."
        self._to_free.clear()
        # A camera that has never listed its card still announces each new frame.
        behind = not self._catch_up(camera) and (camera.model, camera.serial) in self._cards
        if behind or not self.status.connected:
            self._report(Status(True, camera.model, _UNLISTED if behind else self._note))
        released, retried = False, time.monotonic()
        while True:
            stopping, began = self._stopping.is_set(), time.monotonic()
            if stopping:
                self._shutter.wanted.clear()
            if self._unsaved or self._waiting:
                if not self._take(camera) and self._stopping.wait(RETRY_SECONDS) and stopping:
                    return False
            elif file := camera.next_file(round(1000 * _POLL_SECONDS / 2)):
                self._expect(file)
            elif began > retried + RETRY_SECONDS and (behind or self._to_free):
                retried = began
                self._free(camera)
                if behind and self._catch_up(camera):
                    behind = False
                    self._report(Status(True, camera.model, self._note))
            elif (settled := self._shutter.settled()) and self._shutter.wanted:
                released = True
                self._release(camera)
            elif settled and released and self._from_card and (camera.drops_events or self._shutter.overdue):
                return True
            elif settled and stopping:
                return False
            else:
                time.sleep(max(0.0, began + _POLL_SECONDS - time.monotonic()))  # some drivers do not wait

    def _catch_up(self, camera: Camera) -> bool:
        """Expect what was shot while the camera was away. False if it will not list its card."""
        body = camera.model, camera.serial
        self._done = self._cards.get(body, set())
        try:
            listed = sorted(camera.files())
        except CameraRefused:
            return False
        buffered = set(filter(camera.in_buffer, listed))
        self._done = self._cards.setdefault(body, set(listed) - buffered)
        self._waiting = {file: self._waiting[file] for file in listed if file in self._waiting}
        self._left.clear()  # these get another try, or are on a card that has been taken out
        for file in listed:
            if file in buffered or file not in self._done:
                self._expect(file)
        return True

    def _expect(self, file: CardFile) -> None:
        if PurePosixPath(file.name).suffix.lower() in PHOTO_SUFFIXES and file not in self._waiting:
            self._waiting[file] = (self._shutter.burst_of(file.name), 0)

    def _release(self, camera: Camera) -> None:
        try:
            camera.release_shutter()
        except CameraRefused as error:
            self._refused_since = self._refused_since or time.monotonic()
            if time.monotonic() - self._refused_since < _BUSY_SECONDS:
                time.sleep(_POLL_SECONDS)
                return
            self._shutter.wanted.clear()
            message = f"The camera did not shoot ({error}). Check that it can focus and that its card has room."
            self._report(Status(True, camera.model, message))
        else:
            self._shutter.released(self._shutter.wanted.popleft())
        self._refused_since = None

    def _take(self, camera: Camera) -> bool:
        """Fetch and save the next file. One that cannot be saved stays in memory, and the others in the camera."""
        if not (fetched := self._unsaved or self._fetch(camera)):
            return False
        self._unsaved, file = fetched, fetched.file
        try:
            path = self._save(fetched, self._folder_for(fetched.burst))
        except OSError as error:
            message = f"Cannot save {file.name}: {error.strerror}. It is being kept, and will be tried again."
            self._report(self.status._replace(message=message))
            return False
        self._unsaved = None
        self._done.add(file)
        self._on_frame(path, fetched.burst)
        if buffered := camera.in_buffer(file):
            self._to_free.append(file)
            self._free(camera)
        self._from_card = not (buffered or file.in_driver)
        self._left.pop(file, None)
        self._report(self.status._replace(message=next(iter(self._left.values()), self._note)))
        return True

    def _fetch(self, camera: Camera) -> _Fetched | None:
        file, (burst, failures) = next(iter(self._waiting.items()))
        try:
            fetched = _Fetched(file, burst, camera.fetch(file))
        except CameraRefused as error:
            # It goes to the back of the line, and in the end waits for the next connection.
            del self._waiting[file]
            if failures + 1 < _FETCHES:
                self._waiting[file] = (burst, failures + 1)
            where = "Unless it is also on the card, shoot it again." if file.in_driver else "It is still on the card."
            self._left[file] = f"The camera did not hand over {file.name} ({error}). {where}"
            self._report(self.status._replace(message=self._left[file]))
            return None
        del self._waiting[file]
        return fetched

    def _free(self, camera: Camera) -> None:
        for file in list(self._to_free):
            with suppress(CameraRefused):  # it is busy, and is asked again
                camera.free(file)
                self._to_free.remove(file)

    def _save(self, fetched: _Fetched, folder: Path) -> Path:
        name = PurePosixPath(fetched.file.name.removeprefix("capt_"))  # Sony's driver puts it before the camera's name
        last, written = self._saved.get(name.stem, (None, 0))
        is_pair = last and last.parent == folder and abs(fetched.file.time - written) <= _PAIR_SECONDS
        path = save_new(io.BytesIO(fetched.data), folder / name.name, last if is_pair else None)
        self._saved[name.stem] = path, fetched.file.time
        return path

    def _rescue(self) -> None:
        """The folder still refuses a frame that may exist nowhere else."""
        if self._unsaved:
            try:
                path = self._save(self._unsaved, made_folder(state_folder() / "rescued"))
            except (OSError, CullbridgeError) as error:
                message = f"{self._unsaved.file.name} could not be saved ({error}). Look for it on the card."
            else:
                message = f"The folder did not take the last frame, so it was saved as {path}."
            log.warning("%s", message)
            self._report(Status(False, message=message))

    def _report(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self._on_status(status)
