"""Decode a JPEG at a reduced scale, and tell damage from the quirks of real cameras."""

import io
import re
from typing import BinaryIO

import numpy as np
import simplejpeg
from PIL import Image

from bridge.errors import PhotoError
from bridge.photos.containers.jpeg_segments import END_OF_IMAGE, START_OF_IMAGE, Header, read_header
from bridge.photos.formats import CUT_SHORT

_ADOBE_SEGMENT = 0xEE
_STRAY_BYTES = re.compile(r"(\d+) extraneous bytes")
_FEW_BYTES = 32
_HOLE = bytes(512)
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # any but a restart marker ends a scan
_BETWEEN_SCANS = (0xC4, 0xDA, 0xDB, 0xDD)


def reduction(width: int, height: int, edge: int) -> int:
    return next((factor for factor in (8, 4, 2) if max(width, height) >= edge * factor), 1)


def decode_jpeg(data: bytes, edge: int) -> np.ndarray:
    """RGB pixels, or for a print file CMYK as Adobe stores it, inverted."""
    header = read_header(io.BytesIO(data))
    factor = reduction(header.width, header.height, edge)
    try:
        return _decode(data, header, factor)
    except ValueError:
        return _decode_quirky(data, header, factor)


def _decode(data: bytes, header: Header, factor: int, strict: bool = True) -> np.ndarray:
    # The fast DCT is no faster at a reduced scale. Plain upsampling touches only colour, and saves a tenth.
    return simplejpeg.decode_jpeg(
        data,
        "CMYK" if header.channels == 4 else "RGB",
        fastupsample=True,
        min_width=-(-header.width // factor),
        min_height=-(-header.height // factor),
        strict=strict,
    )


def _decode_quirky(data: bytes, header: Header, factor: int) -> np.ndarray:
    """libjpeg reports only its first complaint. Mend the harmless causes, so that they cannot hide a real one."""
    end = _end_of_scans(data, header)
    scan, ended = data[header.segments[-1].end : end], data.startswith(END_OF_IMAGE, end)
    mended = plain_header(io.BytesIO(data), header, header.height) + scan + END_OF_IMAGE
    try:
        pixels = _decode(mended, header, factor)
    except ValueError as error:
        complaint = str(error)
    else:
        if header.progressive and end == len(data):  # it would decode without its last scans too
            raise PhotoError(CUT_SHORT)
        return pixels
    if _is_surplus(complaint, scan, ended):
        return _decode(mended, header, factor, strict=False)
    if end == len(data):
        raise PhotoError(CUT_SHORT)
    if "subsampling" in complaint and _HOLE not in scan:  # legal, but TurboJPEG has no name for it
        with Image.open(io.BytesIO(mended)) as image:
            return np.asarray(image.convert("RGB").reduce(factor))
    raise PhotoError(f"the picture is damaged ({complaint})")


def _end_of_scans(data: bytes, header: Header) -> int:
    """Where the end marker is or, if a trailer has taken its place, the first thing that cannot be picture data."""
    first = header.segments[-1]
    several = header.progressive or data[first.start + 4] < header.channels
    at = first.end
    while marker := _MARKER.search(data, at):
        if not several or marker[0][1] not in _BETWEEN_SCANS:
            return marker.start()
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
    return len(data)


def plain_header(file: BinaryIO, header: Header, rows: int) -> bytes:
    """Only the segments that decoding needs, for a picture of this many rows."""
    plain = START_OF_IMAGE
    for part in header.segments:
        if part.marker < 0xE0 or part.marker == _ADOBE_SEGMENT:
            file.seek(part.start)
            data = file.read(part.end - part.start)
            plain += data[:5] + rows.to_bytes(2) + data[7:] if part == header.frame else data
    # A sequential scan always covers coefficients 0 to 63, but some phones write zeros there.
    return plain if header.progressive else plain[:-3] + bytes([0, 63, 0])


def _is_surplus(complaint: str, scan: bytes, ended: bool) -> bool:
    """Whether the bytes that libjpeg had left over are filler or a trailer. After a hole, real data is left over."""
    stray = _STRAY_BYTES.search(complaint)
    if not stray:
        return False
    picture = scan[: -int(stray[1])]
    if _HOLE in picture or picture.endswith(bytes(_FEW_BYTES)):
        return False
    return not ended or len(scan.rstrip(b"\0")) - len(picture) <= _FEW_BYTES
