"""Writing inside a photo with ExifTool, when the photographer asks for it."""

import os
import shutil
from pathlib import Path
from typing import Any

from bridge.errors import CullbridgeError, PhotoError
from bridge.photos.stamps import Stamp, stamp
from bridge.sidecars.disk import files
from bridge.sidecars.embedded import extended
from bridge.sidecars.embedded.read import metadata_of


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

    def packet(self, file: str) -> bytes | None:
        """The photo's XMP exactly as stored. exiv2's rendering is good to read, but would lose details if written."""
        with open(file, "rb") as photo:
            return extended.main_packet(photo) or self._run(file, "-b", "-XMP") or None

    def swap(self, file: str, seen: Stamp, packet: bytes | None) -> None:
        """Replaces or removes the photo's XMP packet, provided that the file is as it was seen."""
        target = files.writable(file)
        with files.temporary(target) as new:
            self._copy(target, packet, new)
            if metadata_of(new).content != metadata_of(target).content:
                raise PhotoError("the new copy of it had other image data, so it was left alone")
            files.inherit(target, str(new))
            with new.open("r+b") as written:
                os.fsync(written.fileno())
            if stamp(file) != seen:
                raise files.Overtaken
            os.replace(new, target)

    def _copy(self, file: str, packet: bytes | None, new: Path) -> None:
        with open(file, "rb") as photo:
            if packet and extended.main_packet(photo):
                with new.open("xb") as copy:
                    extended.copy_with(photo, packet, copy)
                return
        with files.temporary(file) as source:
            source.write_bytes(packet or b"")
            # ExifTool takes these two names as patterns, so %d stands in for a folder that may have a % in its name.
            self._run(file, f"-XMP<=%d{source.name}" if packet else "-XMP=", "-o", f"%d{new.name}")
        said = self._tool.last_stderr.decode(errors="replace").partition(" - ")[0].strip()
        if self._tool.last_status or not new.exists():
            raise PhotoError(f"ExifTool could not write it ({said})")

    def _run(self, file: str, *arguments: str) -> bytes:
        import exiftool

        name = os.fsencode(os.path.abspath(file))
        if b"\n" in name or b"\r" in name:  # ExifTool reads its arguments one a line
            raise PhotoError("ExifTool cannot take a name with a line break in it")
        if self._tool is None:
            require_exiftool()
            self._tool = exiftool.ExifTool(common_args=["-charset", "filename=utf8"], encoding="utf-8")
            self._tool.run()
        return bytes(self._tool.execute(*arguments, name, raw_bytes=True))
