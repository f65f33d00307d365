"""Metadata inside a photo: read with exiv2, and written with ExifTool when the photographer asks for it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.errors import CullbridgeError, PhotoError
from bridge.sidecars import disk
from bridge.sidecars.xmp import Document

SUFFIXES = {".jpg", ".jpeg", ".tif", ".tiff", ".dng", ".heic", ".heif", ".hif"}

# Older than XMP, and imported by editors when XMP does not hide them: the property, its kind of array, its sources.
_LEGACY = (
    ("xmp:Rating", "", ["Exif.Image.Rating"]),
    ("dc:subject", "rdf:Bag", ["Iptc.Application2.Keywords"]),
    ("dc:title", "rdf:Alt", ["Iptc.Application2.ObjectName"]),
    ("dc:description", "rdf:Alt", ["Iptc.Application2.Caption", "Exif.Image.ImageDescription"]),
    ("dc:rights", "rdf:Alt", ["Iptc.Application2.Copyright", "Exif.Image.Copyright"]),
    ("dc:creator", "rdf:Seq", ["Iptc.Application2.Byline", "Exif.Image.Artist"]),
)


def read(file: Path) -> tuple[bytes | None, Document | None]:
    """The XMP packet as stored, and what IPTC and EXIF say, put as XMP."""
    import exiv2

    from bridge.photos import metadata

    found: dict[str, list[str]] = {}
    try:
        with metadata.opened(file) as image:
            image.clearXmpData()  # or xmpPacket() gives exiv2's own rendering of it
            packet = image.xmpPacket().encode(errors="surrogateescape").strip(b"\0 \t\r\n")
            exif = image.exifData()
            keys = (exiv2.ExifKey(key) for _, _, sources in _LEGACY for key in sources if key.startswith("Exif"))
            for datum in [*image.iptcData(), *(exif[key.key()] for key in keys if exif.findKey(key) != exif.end())]:
                if text := _decoded(datum.toString()).strip("\0 "):
                    found.setdefault(datum.key(), []).append(text)
    except PhotoError:
        file.open("rb").close()  # a file that cannot be opened may hold a rating; one without metadata does not
        return None, None
    legacy = None
    for name, array, sources in _LEGACY:
        if texts := next((found[key] for key in sources if key in found), None):
            legacy = legacy or Document()
            legacy.set(name, texts if array else texts[0], array)
    return packet or None, legacy


def _decoded(text: str) -> str:
    """IPTC text that is not UTF-8 is Windows Latin, by the Metadata Working Group's rule."""
    data = text.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def image_digest(file: Path) -> str:
    from bridge.photos import metadata

    return metadata.read_record(file).digest


def require_exiftool() -> None:
    if not shutil.which("exiftool"):
        raise CullbridgeError("writing inside photos needs ExifTool: install it from exiftool.org and put it on PATH")


class Embedder:
    """One ExifTool process, started when first needed."""

    def __init__(self) -> None:
        self._tool: Any = None

    def close(self) -> None:
        if self._tool is not None:
            self._tool.terminate()
            self._tool = None

    def swap(self, file: Path, seen: disk.Stamp, packet: bytes | None) -> None:
        """Replaces or removes the photo's XMP packet, provided that the file is as it was seen."""
        target = disk.writable(file)
        with disk.temporary(target) as new, disk.temporary(target) as source:
            source.write_bytes(packet or b"")
            # Names reach ExifTool one a line, and the output and packet names are patterns in which % is special.
            if any(character in str(target) for character in "\r\n"):
                raise PhotoError("ExifTool cannot take a name with a line break in it")
            change = f"-XMP<=%d{source.name}" if packet else "-XMP="
            said = self._run(change, "-o", f"%d{new.name}", str(target.absolute()))
            if not new.exists():
                raise PhotoError(f"ExifTool could not write it ({said.partition(' - ')[0].strip()})")
            if image_digest(new) != image_digest(target):
                raise PhotoError("ExifTool's copy of it had other image data, so it was left alone")
            disk.inherit(target, new)
            with new.open("r+b") as written:
                os.fsync(written.fileno())
            if disk.stamp(file) != seen:
                raise disk.Overtaken
            os.replace(new, target)

    def _run(self, *arguments: str) -> str:
        import exiftool

        if self._tool is None:
            require_exiftool()
            self._tool = exiftool.ExifTool(common_args=["-charset", "filename=utf8"], encoding="utf-8")
            self._tool.run()
        with suppress(UnicodeDecodeError):
            self._tool.execute(*map(os.fsencode, arguments))
        return str(self._tool.last_stderr)
