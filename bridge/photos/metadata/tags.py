"""Open a file with Exiv2, and look its tags up."""

import contextlib
import math
import mmap
from collections.abc import Iterator
from pathlib import Path

import exiv2

from bridge.errors import PhotoError
from bridge.photos.containers.isobmff import main_xmp
from bridge.photos.containers.previews import preview_data
from bridge.photos.formats import DAMAGED_OR_SHORT, NOT_A_PICTURE, RAW_SUFFIXES
from bridge.photos.metadata.exiv2_workarounds import stand_in

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)

# Exiv2's own range checks reach Python as built-in errors.
EXIV2_ERRORS = (exiv2.Exiv2Error, RuntimeError, OverflowError, ValueError, IndexError)

_KINDS = {f"image/{kind}": kind for kind in ("jpeg", "png", "tiff", "heif", "avif", "webp", "jxl")}
_KINDS["image/heic"] = "heif"


class Tags:
    """A file's EXIF and XMP. A tag that is absent or malformed reads as empty."""

    def __init__(self, image: exiv2.Image) -> None:
        self.image = image
        self._data = {datum.key(): datum for data in (image.xmpData(), image.exifData()) for datum in data}

    def text(self, *keys: str) -> str:
        """The first of these tags that has a value."""
        for key in keys:
            if key in self._data:
                raw = self._data[key].toString().encode(errors="surrogateescape")
                if text := raw.decode(errors="replace").strip("\0 "):
                    return text
        return ""

    def integers(self, key: str) -> list[int]:
        return [int(word) for word in self.text(key).split() if word.isdecimal()]

    def integer(self, key: str) -> int:
        return next(iter(self.integers(key)), 0)

    def number(self, *keys: str) -> float | None:
        above, _, below = self.text(*keys).partition(" ")[0].partition("/")
        try:
            value = float(above) / float(below or 1)
        except (ValueError, ZeroDivisionError):
            return None
        return value if math.isfinite(value) else None

    def data(self, key: str) -> bytes:
        """A tag whose values are bytes."""
        return bytes(value & 0xFF for value in self.integers(key))

    def orientation(self) -> int:
        value = self.integer("Exif.Image.Orientation") or self.integer("Exif.PanasonicRaw.Orientation")
        return value if 1 <= value <= 8 else 1

    def kind(self, path: Path) -> str:
        mime = self.image.mimeType()
        kind = _KINDS.get(mime, "raw" if mime.startswith("image/x-") else None)
        if kind is None:
            raise PhotoError(NOT_A_PICTURE)
        if kind in ("tiff", "raw") and "Exif.Image.DNGVersion" in self._data:
            return "dng"
        # Many makers' RAW files are TIFF files in all but name.
        return "raw" if kind == "tiff" and path.suffix.lower() in RAW_SUFFIXES else kind


def xmp_packet(image: exiv2.Image) -> str:
    """As Exiv2 renders it. It does not look where an RW2 has one: in a tag, or from the camera, in the preview."""
    packet = image.xmpPacket()
    if packet or image.mimeType() != "image/x-panasonic-rw2":
        return packet
    if tagged := Tags(image).data("Exif.PanasonicRaw.0x02bc"):
        return tagged.decode(errors="surrogateescape")
    with contextlib.suppress(*EXIV2_ERRORS):
        for data in preview_data(image):
            preview = exiv2.ImageFactory.open(data)
            preview.readMetadata()
            return preview.xmpPacket()
    return ""


@contextlib.contextmanager
def opened(path: Path, whole: bool = True) -> Iterator[exiv2.Image]:
    """The file with its metadata read. Whatever fails while it is open becomes a PhotoError.

    Unless `whole`, a JPEG, PNG or JPEG XL with damaged metadata gives what could be read: its pixels may be sound.
    """
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise PhotoError("the file is empty; is it still being copied?")
            name = str(path.absolute())
            source: bytes | str | mmap.mmap = stand_in(file) or name
            # Exiv2 cannot open names that are not UTF-8, nor on Windows those outside the code page.
            if source is name and not name.isascii():
                source = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        image = exiv2.ImageFactory.open(source)
        try:
            image.readMetadata()
        except EXIV2_ERRORS as error:
            if whole or image.mimeType() not in ("image/jpeg", "image/png", "image/jxl"):
                raise PhotoError(DAMAGED_OR_SHORT) from error
        if _KINDS.get(image.mimeType()) in ("heif", "avif"):
            _keep_main_xmp(image, path)
        yield image
    except OSError as error:
        raise PhotoError(f"it cannot be read: {error.strerror or error}") from error
    except EXIV2_ERRORS as error:
        raise PhotoError(NOT_A_PICTURE) from error


def _keep_main_xmp(image: exiv2.Image, path: Path) -> None:
    """Of several packets Exiv2 keeps the last, which is seldom the picture's own."""
    with path.open("rb") as file, contextlib.suppress(PhotoError, *EXIV2_ERRORS):
        image.setXmpPacket(main_xmp(file, path.stat().st_size).decode(errors="replace").rstrip("\0"))
