"""Metadata inside a photo: read with exiv2, and written with ExifTool when the photographer asks for it."""

import os
import shutil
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
    """The XMP packet as exiv2 renders it, and what IPTC and EXIF say, put as XMP."""
    import exiv2

    from bridge.photos.tags import opened

    found: dict[str, list[str]] = {}
    try:
        with opened(file) as image:
            packet = image.xmpPacket().encode(errors="surrogateescape")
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

    def packet(self, file: Path) -> bytes | None:
        """The photo's XMP exactly as stored. exiv2's rendering is good to read, but would lose details if written."""
        packet = self._run(file, "-b", "-XMP")
        if b"HasExtendedXMP" in packet:
            raise PhotoError("it is in several parts, and writing one would drop the others")
        return packet or None

    def swap(self, file: Path, seen: disk.Stamp, packet: bytes | None) -> None:
        """Replaces or removes the photo's XMP packet, provided that the file is as it was seen."""
        target = disk.writable(file)
        with disk.temporary(target) as new, disk.temporary(target) as source:
            source.write_bytes(packet or b"")
            # ExifTool takes these two names as patterns, so %d stands in for a folder that may have a % in its name.
            change = f"-XMP<=%d{source.name}" if packet else "-XMP="
            self._run(target, change, "-o", f"%d{new.name}")
            if not new.exists():
                said = self._tool.last_stderr.decode(errors="replace").partition(" - ")[0].strip()
                raise PhotoError(f"ExifTool could not write it ({said})")
            if image_digest(new) != image_digest(target):
                raise PhotoError("ExifTool's copy of it had other image data, so it was left alone")
            disk.inherit(target, new)
            with new.open("r+b") as written:
                os.fsync(written.fileno())
            if disk.stamp(file) != seen:
                raise disk.Overtaken
            os.replace(new, target)

    def _run(self, file: Path, *arguments: str) -> bytes:
        import exiftool

        name = os.fsencode(file.absolute())
        if b"\n" in name or b"\r" in name:  # ExifTool reads its arguments one a line
            raise PhotoError("ExifTool cannot take a name with a line break in it")
        if self._tool is None:
            require_exiftool()
            self._tool = exiftool.ExifTool(common_args=["-charset", "filename=utf8"], encoding="utf-8")
            self._tool.run()
        return bytes(self._tool.execute(*arguments, name, raw_bytes=True))
