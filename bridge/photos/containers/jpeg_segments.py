"""The segments of a JPEG's header."""

import struct
from typing import BinaryIO, NamedTuple

from bridge.errors import PhotoError
from bridge.photos.formats import CUT_SHORT, MAX_PIXELS, MAX_UNPACKED_PIXELS, NOT_A_PICTURE, check_size

START_OF_IMAGE, END_OF_IMAGE = b"\xff\xd8", b"\xff\xd9"
START_OF_SCAN = 0xDA
_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_STEPS = 100_000  # segments and stray bytes; a camera writes about ten


class Segment(NamedTuple):
    marker: int
    start: int
    end: int


class Header(NamedTuple):
    width: int
    height: int
    channels: int
    progressive: bool
    segments: list[Segment]  # the last one opens the first scan

    @property
    def frame(self) -> Segment:
        """The segment that gives the size and the kind of coding."""
        return next(part for part in self.segments if part.marker in _START_OF_FRAME)


def read_header(file: BinaryIO, start: int = 0) -> Header:
    """Raises PhotoError for a header that is incomplete or declares too many pixels."""
    segments = []
    frame = None
    at = start + 2
    for _ in range(_MAX_STEPS):
        file.seek(at)
        head = file.read(10)
        if len(head) < 10:
            raise PhotoError(CUT_SHORT)
        if head[0] != 0xFF or head[1] in (0x00, 0xFF):  # some cameras leave stray bytes between segments
            at += 1
            continue
        marker, length, _, height, width, channels = struct.unpack(">xBHBHHB", head)
        segments.append(Segment(marker, at, at + 2 + length))
        at += 2 + length
        if marker in _START_OF_FRAME:
            progressive = marker & 3 == 2
            check_size(width, height, MAX_UNPACKED_PIXELS if progressive else MAX_PIXELS)
            frame = (width, height, channels, progressive)
        elif marker == START_OF_SCAN and frame:
            return Header(*frame, segments)
    raise PhotoError(NOT_A_PICTURE)
