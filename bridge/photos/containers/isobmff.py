"""Where the image data lies in the ISO base media files: HEIF, AVIF and Canon's CR3."""

import io
import re
from collections.abc import Collection, Iterator
from typing import BinaryIO

from bridge.errors import PhotoError
from bridge.photos.formats import CUT_SHORT, NOT_A_PICTURE

Span = tuple[int, int]  # offset and length

_CODED_PICTURES = (b"hvc1", b"av01", b"jpeg")
_XMP_ITEM = rb"mime[^\0]*\0application/rdf\+xml"
_CANON_PREVIEW = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")
_MAX_ENTRIES = 65_536


def media_spans(file: BinaryIO, size: int) -> list[Span]:
    """A CR3's sensor data. Where it is blank, so is the name of its box."""
    spans = [(start, end - start) for name, start, end in boxes(file, 0, size) if name in (b"mdat", bytes(4))]
    if not spans:
        raise PhotoError(CUT_SHORT)
    return spans


def picture_spans(file: BinaryIO, size: int) -> list[Span]:
    """A HEIF's coded pictures. They share their box with the EXIF and XMP, so the item tables must be read."""
    start, end = _child(file, b"meta", 0, size)
    return _item_spans(file, start + 4, end, set(_items(file, start + 4, end, _CODED_PICTURES)))


def main_xmp(file: BinaryIO, size: int) -> bytes:
    """The XMP of a HEIF's main picture. A phone's gain map, depth map and mattes each have their own."""
    start, end = _child(file, b"meta", 0, size)
    start += 4
    file.seek(_child(file, b"pitm", start, end)[0])
    main = _integer(file, 4 if _integer(file, 4) >> 24 else 2)
    described = _described(file, start, end)
    packets = [item for item in _items(file, start, end, (_XMP_ITEM,)) if main in described.get(item, (main,))]
    data = b""
    for offset, length in _item_spans(file, start, end, packets[-1:]):
        file.seek(offset)
        data += file.read(min(length, size))
    return data


def _described(file: BinaryIO, start: int, end: int) -> dict[int, list[int]]:
    """For each item of metadata, the pictures that it is about."""
    described = {}
    for name, body, stop in boxes(file, start, end):
        if name == b"iref":
            file.seek(body)
            id_size = 4 if _integer(file, 1) else 2
            for kind, _, _ in boxes(file, body + 4, stop):
                if kind == b"cdsc":
                    item = _integer(file, id_size)
                    described[item] = [_integer(file, id_size) for _ in range(_integer(file, 2))]
    return described


def _item_spans(file: BinaryIO, start: int, end: int, items: Collection[int]) -> list[Span]:
    file.seek(_child(file, b"iloc", start, end)[0])
    version = _integer(file, 4) >> 24
    offset_size, length_size = divmod(_integer(file, 1), 16)
    base_size, index_size = divmod(_integer(file, 1), 16)
    id_size = 4 if version == 2 else 2
    extents = []
    for _ in range(min(_integer(file, id_size), _MAX_ENTRIES)):
        item = _integer(file, id_size)
        file.seek(4 if version else 2, io.SEEK_CUR)  # construction method and data reference
        base = _integer(file, base_size)
        for _ in range(_integer(file, 2)):
            file.seek(index_size if version else 0, io.SEEK_CUR)
            extents.append((item, base + _integer(file, offset_size), _integer(file, length_size)))
        if len(extents) > _MAX_ENTRIES:
            raise PhotoError(NOT_A_PICTURE)
    return [(offset, length) for item, offset, length in sorted(extents) if item in items]


def cr3_jpegs(file: BinaryIO, size: int) -> Iterator[Span]:
    """A CR3's preview, which has a box of its own, and its full-size JPEG, which is the first track."""
    for name, start, end in boxes(file, 0, size):
        file.seek(start)
        if name == b"uuid" and file.read(16) == _CANON_PREVIEW:
            yield start + 48, end - start - 48
    table = 0, size
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl"):
        table = _child(file, name, *table)
    file.seek(_child(file, b"stsz", *table)[0] + 4)
    length, _, first_length = (_integer(file, 4) for _ in range(3))
    file.seek(_child(file, b"co64", *table)[0] + 8)
    yield _integer(file, 8), length or first_length


def _items(file: BinaryIO, start: int, end: int, kinds: tuple[bytes, ...]) -> list[int]:
    """Those whose entry goes on with one of these patterns after its id."""
    start, end = _child(file, b"iinf", start, end)
    file.seek(start)
    items = []
    for _, entry, _ in boxes(file, start + (8 if _integer(file, 1) else 6), end):
        file.seek(entry)
        item = _integer(file, 4 if _integer(file, 4) >> 24 == 3 else 2)
        if re.match(b"|".join(kinds), file.read(128)[2:]):
            items.append(item)
    return items


def _child(file: BinaryIO, wanted: bytes, start: int, end: int) -> tuple[int, int]:
    for name, body, stop in boxes(file, start, end):
        if name == wanted:
            return body, stop
    raise PhotoError(NOT_A_PICTURE)


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each box's name, and where its content starts and ends."""
    for _ in range(_MAX_ENTRIES):
        if start + 8 > end:
            return
        file.seek(start)
        length, name = _integer(file, 4), file.read(4)
        length = _integer(file, 8) if length == 1 else length or end - start
        if length < 8:
            return
        yield name, file.tell(), start + length
        start += length


def _integer(file: BinaryIO, size: int) -> int:
    return int.from_bytes(file.read(size))
