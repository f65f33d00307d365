"""The size of a JPEG XL picture and where its data lies. Its decoder tells neither before it has unpacked it all."""

from typing import BinaryIO

from bridge.errors import PhotoError
from bridge.photos.containers.isobmff import Span, boxes
from bridge.photos.formats import CUT_SHORT

CODESTREAM = b"\xff\x0a"
EMPTY_CONTAINER = b"\0\0\0\x0cJXL \r\n\x87\n\0\0\0\x14ftypjxl \0\0\0\0jxl \0\0\1\0free".ljust(288, b"\0")
_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def codestream_spans(file: BinaryIO, size: int) -> list[Span]:
    file.seek(0)
    if file.read(2) == CODESTREAM:
        return [(0, size)]
    # A part of the stream opens with its number.
    starts = [
        (start + 4 * (name == b"jxlp"), end) for name, start, end in boxes(file, 0, size) if name in (b"jxlc", b"jxlp")
    ]
    if not starts:
        raise PhotoError(CUT_SHORT)
    return [(start, max(0, end - start)) for start, end in starts]


def picture_size(file: BinaryIO, spans: list[Span]) -> tuple[int, int]:
    """From the stream's size header, whose fields are packed from the lowest bit up."""
    head = b""
    for offset, length in spans[:12]:
        file.seek(offset)
        head += file.read(min(length, 12))
    bits = int.from_bytes(head[2:12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height = side()
    ratio = _RATIOS[take(3)]
    return height * ratio[0] // ratio[1] if ratio else side(), height
