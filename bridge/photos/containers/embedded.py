"""Find the JPEGs of one picture that a file holds, reading only their headers."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from bridge.errors import PhotoError
from bridge.photos.containers.isobmff import Span, cr3_jpegs
from bridge.photos.containers.jpeg_segments import START_OF_IMAGE, Header, read_header

_UNSOUND = (PhotoError, struct.error, OverflowError, ValueError)
_PICTURE_CODINGS = (0xC0, 0xC1, 0xC2)  # sensor data comes as lossless JPEG
_MULTI_PICTURE_SEGMENT, _PICTURE_LIST, _LARGE_THUMBNAIL = 0xE2, 0xB002, 1
_PANASONIC_PREVIEW, _PHOTOMETRIC, _SUBDIRECTORIES = 0x2E, 0x106, 0x14A
_EXTENTS = ((0x111, 0x117), (0x201, 0x202))  # the tags with the offset and length of a strip, and of a JPEG
_RGB, _YCBCR = 2, 6
_MAX_DIRECTORIES, _MAX_PICTURES = 16, 16


class Embedded(NamedTuple):
    offset: int
    length: int
    header: Header

    @property
    def edge(self) -> int:
        return max(self.header.width, self.header.height)

    def read(self, file: BinaryIO) -> bytes:
        file.seek(self.offset)
        return file.read(self.length)


def embedded_jpegs(file: BinaryIO) -> list[Embedded]:
    """Smallest first: a RAW's previews, or a JPEG's small copies and then the JPEG itself."""
    size, spans, found = file.seek(0, io.SEEK_END), [], []
    with suppress(*_UNSOUND):
        for span in _spans(file, size):
            spans.append(span)
    for offset, length in spans[:_MAX_PICTURES]:
        with suppress(*_UNSOUND):
            if 0 < length <= size - offset and _read(file, offset, 2) == START_OF_IMAGE:
                header = read_header(file, offset)
                if header.frame.marker in _PICTURE_CODINGS and header.width and header.height:
                    found.append(Embedded(offset, length, header))
    return sorted(found, key=lambda one: (one.offset == 0, one.edge))


def smallest_for(jpegs: list[Embedded], edge: int) -> Embedded | None:
    return next((one for one in jpegs if one.edge >= edge), None)


def _spans(file: BinaryIO, size: int) -> Iterator[Span]:
    head = _read(file, 0, 92)
    if head.startswith(START_OF_IMAGE):
        yield 0, size
        yield from _large_thumbnails(file)
    elif head.startswith(b"FUJIFILMCCD-RAW"):
        yield struct.unpack_from(">II", head, 84)
    elif head.startswith(b"ftypcrx ", 4):
        yield from cr3_jpegs(file, size)
    elif head.startswith((b"II", b"MM")):
        for tags in _directories(file, 0):
            if _PANASONIC_PREVIEW in tags:
                yield tags[_PANASONIC_PREVIEW][::-1]
            # A lossy DNG keeps its sensor data as an ordinary JPEG.
            if tags.get(_PHOTOMETRIC, (1, _YCBCR))[1] in (_RGB, _YCBCR):
                yield from ((tags[at][1], tags[n][1]) for at, n in _EXTENTS if n in tags and tags.get(at, (0,))[0] == 1)


def _large_thumbnails(file: BinaryIO) -> Iterator[Span]:
    """Of the multi-picture format. Its other pictures, such as gain maps, have other types."""
    for marker, start, _ in read_header(file).segments:
        if marker == _MULTI_PICTURE_SEGMENT and _read(file, start + 4, 4) == b"MPF\0":
            base = start + 8
            length, at = next(_directories(file, base), {}).get(_PICTURE_LIST, (0, 0))
            entry = _byte_order(file, base) + "III4x"
            entries = _read(file, base + at, min(length, 16 * _MAX_PICTURES))
            for kind, size, offset in struct.iter_unpack(entry, entries):
                if kind >> 16 & 0xFF == _LARGE_THUMBNAIL:
                    yield base + offset, size


def _directories(file: BinaryIO, base: int) -> Iterator[dict[int, tuple[int, int]]]:
    """Of the TIFF structure at `base`. Each tag has its count, and its value or the offset of its values."""
    order = _byte_order(file, base)
    waiting = list(struct.unpack(order + "I", _read(file, base + 4, 4)))
    for _ in range(_MAX_DIRECTORIES):
        if not (waiting := [offset for offset in waiting if offset]):
            return
        (count,) = struct.unpack(order + "H", _read(file, base + waiting.pop(0), 2))
        tags = {
            tag: (number, struct.unpack_from(order + ("H" if kind == 3 else "I"), value)[0])
            for tag, kind, number, value in struct.iter_unpack(order + "HHI4s", file.read(12 * count))
        }
        waiting += struct.unpack(order + "I", file.read(4))
        number, at = tags.get(_SUBDIRECTORIES, (1, 0))
        number = min(number, _MAX_DIRECTORIES)
        waiting += [at] if number == 1 else struct.unpack(f"{order}{number}I", _read(file, base + at, 4 * number))
        yield tags


def _byte_order(file: BinaryIO, base: int) -> str:
    return "<" if _read(file, base, 2) == b"II" else ">"


def _read(file: BinaryIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)
