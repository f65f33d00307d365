"""One camera through libgphoto2. Only one thread may use it. Nothing here deletes from the card."""

import posixpath
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from bridge.errors import CullbridgeError

NO_CAMERA = "No camera found. Switch it on, check the cable, and set its USB mode to PTP or PC Remote."
_HOLDERS = {"darwin": "Quit Photos, Image Capture and", "linux": "Eject it in the file manager, and quit"}
HELD = f"Another program holds the camera. {_HOLDERS.get(sys.platform, 'Quit')} any other tethering program."
UNPLUGGED = "The camera has gone. Keep shooting: the frames are fetched when it is back."
UNPLUGGED_FOR_GOOD = "The camera has gone. Plug it back in: what it shoots meanwhile will only be on its card."
_MACOS_SERVICES = ("ptpcamerad", "PTPCamera")  # since macOS 13, and before
_CLAIMS = 5
_EVENTS_AT_ONCE = 100  # a camera that never stops reporting its settings must not keep frames waiting


class CameraGone(CullbridgeError):
    """There is no connection, or it has broken."""


class CameraRefused(CullbridgeError):
    """The camera is still there, but did not do this one thing."""


class CardFile(NamedTuple):
    """A formatted card can repeat a name, so time and size are part of what a file is."""

    time: int
    name: str
    folder: str
    size: int

    @property
    def in_driver(self) -> bool:
        """The driver has already taken it from the camera's memory, and keeps only the last three such files."""
        return self.folder == "/"


def require_gphoto2() -> None:
    try:
        import gphoto2  # noqa: F401
    except ImportError:
        if sys.platform == "win32":
            raise CullbridgeError("gphoto2 does not run on Windows") from None
        raise CullbridgeError("to drive a camera, install Cullbridge with the extra `tether`") from None


def _stop_macos_service() -> bool:
    """Whether it was running. It belongs to the user, and macOS starts it again for whichever program needs it."""
    if sys.platform != "darwin":
        return False
    import psutil

    stopped = False
    for process in psutil.process_iter(["name"]):
        if process.info["name"] in _MACOS_SERVICES:
            with suppress(psutil.Error):
                process.kill()
                stopped = True
                process.wait(0.2)
    return stopped


class Camera:
    def __init__(self) -> None:
        import gphoto2

        self._gp = gphoto2
        try:
            self._camera = self._claim()
        except gphoto2.GPhoto2Error as error:
            absent = dict.fromkeys((gphoto2.GP_ERROR_MODEL_NOT_FOUND, gphoto2.GP_ERROR_IO_USB_FIND), NO_CAMERA)
            held = dict.fromkeys((gphoto2.GP_ERROR_IO_USB_CLAIM, gphoto2.GP_ERROR_IO_LOCK), HELD)
            other = f"The camera does not answer ({error.string}). Switch it off and on."
            raise CameraGone((absent | held).get(error.code, other)) from error
        self.model: str = self._camera.get_abilities().model
        self.serial = self._setting("serialnumber")
        maker = f"{self.model} {self._setting('manufacturer')}".lower()  # a new model may have only a generic name
        self.drops_events = "canon" in maker or "panasonic" in maker  # at each release of the shutter
        self._is_fujifilm = "fuji" in maker

    def record_to_card(self) -> bool:
        """Tethered, many cameras keep frames only in their memory. False if this one cannot be told otherwise."""
        with suppress(CameraRefused), self._talking():
            target = self._camera.get_single_config("capturetarget")
            # The longest, because Sony offers both "card" and "card+sdram", and only the second sends us the frame.
            if cards := [choice for choice in target.get_choices() if "card" in choice.lower()]:
                target.set_value(max(cards, key=len))
                self._camera.set_single_config("capturetarget", target)
                return True
        return False

    def files(self, folder: str = "/") -> list[CardFile]:
        with self._talking():
            names, folders = self._camera.folder_list_files(folder), self._camera.folder_list_folders(folder)
            found = [self._file(folder, name) for name in names.keys()]  # noqa: SIM118
        return found + [file for name in folders.keys() for file in self.files(posixpath.join(folder, name))]  # noqa: SIM118

    def next_file(self, milliseconds: int) -> CardFile | None:
        """The next file that is announced, waiting this long for the first event. Fetch it before asking again."""
        for _ in range(_EVENTS_AT_ONCE):
            with self._talking():
                event, path = self._camera.wait_for_event(milliseconds)
                if event == self._gp.GP_EVENT_FILE_ADDED:
                    return self._file(path.folder, path.name)
            if event == self._gp.GP_EVENT_TIMEOUT:
                break
            milliseconds = 0
        return None

    def in_buffer(self, file: CardFile) -> bool:
        """A Fujifilm holds each frame in a store without folders until it is deleted, and stops shooting when full."""
        if not self._is_fujifilm or file.in_driver or posixpath.dirname(file.folder) != "/":
            return False
        with suppress(CameraRefused), self._talking():
            return not self._camera.folder_list_folders(file.folder).keys()
        return False

    def free(self, file: CardFile) -> None:
        """Only for a file that is in the buffer, and safely on disk."""
        with self._talking():
            self._camera.file_delete(file.folder, file.name)

    def release_shutter(self) -> None:
        with self._talking():
            self._camera.trigger_capture()

    def fetch(self, file: CardFile) -> bytes:
        with self._talking():
            held = self._camera.file_get(file.folder, file.name, self._gp.GP_FILE_TYPE_NORMAL)
            data = bytes(held.get_data_and_size())  # a view of memory that is freed with `held`
        if len(data) < file.size:
            raise CameraRefused(f"it sent {len(data):,} of {file.size:,} bytes")
        return data

    def close(self) -> None:
        with suppress(self._gp.GPhoto2Error):
            self._camera.exit()

    def _claim(self) -> Any:
        """macOS's own service takes every camera, and starts again when it is stopped: we must be the quicker."""
        for claims_left in reversed(range(_CLAIMS)):
            camera = self._gp.Camera()
            try:
                camera.init()
                break
            except self._gp.GPhoto2Error as error:
                if not (claims_left and error.code == self._gp.GP_ERROR_IO_USB_CLAIM and _stop_macos_service()):
                    raise
        return camera

    def _setting(self, name: str) -> str:
        with suppress(CameraRefused), self._talking():
            return self._camera.get_single_config(name).get_value()
        return ""

    def _file(self, folder: str, name: str) -> CardFile:
        try:
            info = self._camera.file_get_info(folder, name)
        except self._gp.GPhoto2Error as error:
            if self._is_connection(error.code):
                raise
            return CardFile(0, name, folder, 0)  # a frame in the camera's memory may have no details
        return CardFile(info.file.mtime, name, folder, info.file.size)

    def _is_connection(self, code: int) -> bool:
        """libgphoto2 numbers the errors of a port from -7 to -99, and those of a camera from -100."""
        return -100 < code <= self._gp.GP_ERROR_IO

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except self._gp.GPhoto2Error as error:
            if self._is_connection(error.code):
                raise CameraGone(UNPLUGGED) from error
            raise CameraRefused(error.string) from error
