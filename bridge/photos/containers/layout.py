"""Where in a file its image data lies, and whether all of it is there."""

import io
import struct
from typing import BinaryIO, NamedTuple

from bridge.errors import PhotoError
from bridge.photos.containers import isobmff, jpeg_segments, jxl
from bridge.photos.containers.isobmff import Span
from bridge.photos.formats import CUT_SHORT, MAX_JPEG_BYTES, MAX_PIXELS, MAX_UNPACKED_PIXELS, NOT_A_PICTURE, check_size
from bridge.photos.metadata import exiv2_workarounds
from bridge.photos.metadata.tags import Tags

_DIRECTORIES = ("Image", "Image2", "Image3", *(f"SubImage{number}" for number in range(1, 10)))
_EXTENT_TAGS = (
    ("StripOffsets", "StripByteCounts"),
    ("TileOffsets", "TileByteCounts"),
    ("JPEGInterchangeFormat", "JPEGInterchangeFormatLength"),
)
_TRAILER_BYTES = 65_536
_MAX_REUSE = 100  # a TIFF's blank tiles may share their bytes; with no limit, a small file could take hours to digest


class Layout(NamedTuple):
    width: int
    height: int
    spans: list[Span]


def read_layout(file: BinaryIO, tags: Tags, kind: str) -> Layout:
    """Raises PhotoError for a file that stops before the data it declares, or is past a limit."""
    size = file.seek(0, io.SEEK_END)
    if kind == "jpeg":
        return jpeg_layout(file, size)
    width, height = tags.image.pixelWidth(), tags.image.pixelHeight()
    if kind == "jxl":
        width, height = jxl.picture_size(file, jxl.codestream_spans(file, size))
    check_size(width, height, MAX_PIXELS if kind in ("raw", "dng") else MAX_UNPACKED_PIXELS)
    spans = _spans(file, size, tags, kind)
    _check_present(spans, size)
    spans = [(offset, length) for offset, length in spans if length]
    if kind == "tiff" and sum(length for _, length in spans) > _MAX_REUSE * size:
        raise PhotoError(NOT_A_PICTURE)
    if not spans and kind != "raw":
        raise PhotoError(NOT_A_PICTURE)
    # Old RAW formats do not say where their sensor data is, but it fills most of the file.
    return Layout(width, height, spans or [(size // 4, size // 2)])


def jpeg_layout(file: BinaryIO, size: int) -> Layout:
    if size > MAX_JPEG_BYTES:
        raise PhotoError(f"the file is too large: the limit for a JPEG is {MAX_JPEG_BYTES // 1_000_000} MB")
    header = jpeg_segments.read_header(file)
    start = header.segments[-1].start
    # Photo Mechanic and Canon's software keep their ratings in a trailer after the picture.
    tail = file.seek(max(start, size - _TRAILER_BYTES))
    last_marker = file.read().rfind(jpeg_segments.END_OF_IMAGE)
    end = tail + last_marker if last_marker >= 0 else size
    return Layout(header.width, header.height, [(start, end - start)])


def _spans(file: BinaryIO, size: int, tags: Tags, kind: str) -> list[Span]:
    if kind == "png":
        return _png_spans(file)
    if kind in ("heif", "avif"):
        return isobmff.picture_spans(file, size)
    if kind == "jxl":
        return jxl.codestream_spans(file, size)
    if kind == "webp":
        return _webp_spans(file)
    if kind == "tiff" and exiv2_workarounds.is_big_tiff(file):
        return exiv2_workarounds.big_tiff_spans(file)
    match tags.image.mimeType():
        case "image/x-canon-cr3":
            return isobmff.media_spans(file, size)
        case "image/x-fuji-raf":
            return [exiv2_workarounds.raf_sensor(file)]
        case "image/x-panasonic-rw2":
            return [_panasonic_span(size, tags)]
        case "image/x-canon-crw" | "image/x-minolta-mrw":  # their tags tell only of thumbnails
            return []
    return _tiff_spans(size, tags, kind)


def _png_spans(file: BinaryIO) -> list[Span]:
    spans: list[Span] = []
    at = file.seek(8)
    while len(head := file.read(8)) == 8:
        length, name = struct.unpack(">I4s", head)
        if name == b"IEND":
            return spans
        if not name.isalpha():
            break
        if name in (b"IHDR", b"PLTE", b"IDAT"):
            spans.append((at + 8, length))
        at = file.seek(at + 12 + length)
    raise PhotoError(CUT_SHORT)


def _webp_spans(file: BinaryIO) -> list[Span]:
    spans: list[Span] = []
    at = file.seek(12)
    while len(head := file.read(8)) == 8 and head[:3].isalnum():
        name, length = struct.unpack("<4sI", head)
        if name in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            spans.append((at + 8, length))
        at = file.seek(at + 8 + length + length % 2)
    return spans


def _panasonic_span(size: int, tags: Tags) -> Span:
    """The data runs to the end of the file, and its declared length is that of the unpacked data."""
    start = tags.integer("Exif.PanasonicRaw.RawDataOffset") or tags.integer("Exif.PanasonicRaw.StripOffsets")
    pixels = tags.integer("Exif.PanasonicRaw.SensorWidth") * tags.integer("Exif.PanasonicRaw.SensorHeight")
    # Formats before the eighth take a little over a byte a pixel. The eighth lists stripes, with their sizes in bits.
    least = pixels if tags.integer("Exif.PanasonicRaw.0x002d") < 8 else 0
    offsets, bits = (_stripe_list(tags.data(f"Exif.PanasonicRaw.{tag}")) for tag in ("0x0044", "0x0046"))
    if not least:
        _check_present([(offset, -(-length // 8)) for offset, length in zip(offsets, bits, strict=False)], size)
    return start, max(size - start, least, 1)


def _stripe_list(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{min(data[0], 5)}I", data, 2) if len(data) == 50 else ()


def _tiff_spans(size: int, tags: Tags, kind: str) -> list[Span]:
    everything: list[Span] = []
    full_size: list[Span] = []
    for directory in _DIRECTORIES:
        prefix = f"Exif.{directory}."
        for offsets, lengths in _EXTENT_TAGS:
            spans = list(zip(tags.integers(prefix + offsets), tags.integers(prefix + lengths), strict=False))
            everything += spans
            if not tags.integer(prefix + "NewSubfileType"):
                full_size += spans
    _check_present(everything, size)
    # Editors redraw the previews in a DNG or TIFF.
    return everything if kind == "raw" else full_size or everything


def _check_present(spans: list[Span], size: int) -> None:
    if any(offset + length > size for offset, length in spans):
        raise PhotoError(CUT_SHORT)
