"""One camera through libgphoto2. Only one thread may use it. Nothing here deletes from the card."""

import posixpath
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from bridge.errors import CullbridgeError

NO_CAMERA = "No camera found. Switch it on, check the cable, and set its USB mode to PTP or PC Remote."
_HOLDERS = {"darwin": "Quit Photos, Image Capture and", "linux": "Eject it in the file manager, and quit"}
HELD = f"Another program holds the camera. {_HOLDERS.get(sys.platform, 'Quit')} any other tethering program."
UNPLUGGED = "The camera has gone. Keep shooting: the frames are fetched when it is back."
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


def require_gphoto2() -> None:
    try:
        import gphoto2  # noqa: F401
    except ImportError:
        if sys.platform == "win32":
            raise CullbridgeError("gphoto2 does not run on Windows") from None
        raise CullbridgeError("driving a camera needs gphoto2: pip install 'cullbridge[tether]'") from None


class Camera:
    def __init__(self) -> None:
        import gphoto2

        self._gp = gphoto2
        self._camera = gphoto2.Camera()
        try:
            self._camera.init()
        except gphoto2.GPhoto2Error as error:
            absent = dict.fromkeys((gphoto2.GP_ERROR_MODEL_NOT_FOUND, gphoto2.GP_ERROR_IO_USB_FIND), NO_CAMERA)
            held = dict.fromkeys((gphoto2.GP_ERROR_IO_USB_CLAIM, gphoto2.GP_ERROR_IO_LOCK), HELD)
            other = f"The camera does not answer ({error.string}). Switch it off and on."
            raise CameraGone((absent | held).get(error.code, other)) from error
        self.model: str = self._camera.get_abilities().model

    def serial(self) -> str:
        with suppress(CameraRefused), self._talking():
            return self._camera.get_single_config("serialnumber").get_value()
        return ""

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

    def news(self, milliseconds: int) -> Iterator[CardFile]:
        """The files that have been announced, waiting this long for the first event."""
        for _ in range(_EVENTS_AT_ONCE):
            with self._talking():
                event, path = self._camera.wait_for_event(milliseconds)
                file = self._file(path.folder, path.name) if event == self._gp.GP_EVENT_FILE_ADDED else None
            if file:
                yield file
            if event == self._gp.GP_EVENT_TIMEOUT:
                return
            milliseconds = 0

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
