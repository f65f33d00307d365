"""A JPEG whose XMP runs over several segments. ExifTool would drop the others, so we replace the first ourselves."""

import shutil
from typing import BinaryIO

from bridge.errors import PhotoError
from bridge.photos.containers.jpeg_segments import Segment, read_header

_MAIN, _EXTENSION, _MPF = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0", b"MPF\0"
_MAX_SEGMENT = 0xFFFF
_OUR_PROPERTIES = (b":Rating", b":Label", b":subject", b":hierarchicalSubject", b":pick", b"cullbridge:")


def main_packet(file: BinaryIO) -> bytes | None:
    """The first part, or None for any other file. Raises PhotoError if that part cannot safely be changed."""
    if (main := _main_segment(file)) is None:
        return None
    return _body(file, main).removeprefix(_MAIN)


def copy_with(file: BinaryIO, packet: bytes, copy: BinaryIO) -> None:
    """Every other byte stays as it is."""
    main, length = _main_segment(file), 2 + len(_MAIN) + len(packet)
    if main is None or length > _MAX_SEGMENT:
        raise PhotoError("the first part of its XMP has no room left")
    file.seek(0)
    copy.write(file.read(main.start + 2) + length.to_bytes(2) + _MAIN + packet)
    file.seek(main.end)
    shutil.copyfileobj(file, copy)


def _main_segment(file: BinaryIO) -> Segment | None:
    file.seek(0)
    if file.read(2) != b"\xff\xd8":
        return None
    parts = [(part, _body(file, part)) for part in read_header(file).segments if part.marker in (0xE1, 0xE2)]
    main = next((part for part, body in parts if body.startswith(_MAIN)), None)
    # Each extension opens with a 32-byte id, its whole length and its offset.
    rest = b"".join(body[len(_EXTENSION) + 40 :] for _, body in parts if body.startswith(_EXTENSION))
    if main is None or not rest:
        return None
    if any(name in rest for name in _OUR_PROPERTIES):
        raise PhotoError("it is in several parts, and a later one holds marks or keywords")
    if any(body.startswith(_MPF) and part.start < main.start for part, body in parts):
        raise PhotoError("it is in several parts, and a change would displace the file's other pictures")
    return main


def _body(file: BinaryIO, segment: Segment) -> bytes:
    file.seek(segment.start + 4)
    return file.read(max(0, segment.end - segment.start - 4))
