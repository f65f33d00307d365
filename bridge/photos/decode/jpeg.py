"""Decode a JPEG at a reduced scale, and tell damage from the quirks of real cameras."""

import io
import re
import struct
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import simplejpeg
from PIL import Image

from bridge.errors import PhotoError
from bridge.photos.containers.jpeg_segments import END_OF_IMAGE, Header, read_header
from bridge.photos.formats import CUT_SHORT

_ADOBE_SEGMENT = 0xEE
_STRAY_BYTES = re.compile(r"(\d+) extraneous bytes")
_FEW_BYTES = 32
_HOLE = bytes(512)
_PICTURE_LIST = 0xB002  # of the multi-picture format
_MAX_COPY_BYTES = 20_000_000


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


def camera_copy(path: Path, edge: int) -> np.ndarray | None:
    """The small copy that cameras put behind a JPEG. Other pictures there, such as gain maps, have other types."""
    unsound = suppress(PhotoError, OSError, ValueError, SyntaxError, EOFError, struct.error)
    with unsound, warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        image = Image.open(file, formats=("JPEG",))
        aspect = image.width / image.height
        for place, entry in enumerate(getattr(image, "mpinfo", {}).get(_PICTURE_LIST, ())):
            if entry["Attribute"]["MPType"].startswith("Large Thumbnail") and entry["Size"] < _MAX_COPY_BYTES:
                image.seek(place)
                if max(image.size) >= edge and abs(image.width / image.height - aspect) < 0.02:
                    file.seek(image.offset)  # type: ignore[attr-defined]
                    return decode_jpeg(file.read(entry["Size"]), edge)
    return None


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
    scan = data[header.segments[-1].end :]
    end = scan.find(END_OF_IMAGE)
    if end < 0 and header.progressive:
        raise PhotoError(CUT_SHORT)
    scan = scan if end < 0 else scan[:end]
    mended = _plain_header(data, header) + scan + END_OF_IMAGE
    try:
        return _decode(mended, header, factor)
    except ValueError as error:
        complaint = str(error)
    if end < 0:
        raise PhotoError(CUT_SHORT)
    if _is_padding(complaint, scan):
        return _decode(mended, header, factor, strict=False)
    if "subsampling" in complaint and _HOLE not in scan:  # legal, but TurboJPEG has no name for it
        with Image.open(io.BytesIO(mended)) as image:
            return np.asarray(image.convert("RGB").reduce(factor))
    raise PhotoError(f"the picture is damaged ({complaint})")


def _plain_header(data: bytes, header: Header) -> bytes:
    """Only the segments that decoding needs."""
    needed = (part for part in header.segments if part.marker < 0xE0 or part.marker == _ADOBE_SEGMENT)
    plain = data[:2] + b"".join(data[part.start : part.end] for part in needed)
    # A sequential scan always covers coefficients 0 to 63, but some phones write zeros there.
    return plain if header.progressive else plain[:-3] + bytes([0, 63, 0])


def _is_padding(complaint: str, scan: bytes) -> bool:
    """Whether the bytes that libjpeg had left over are filler. After a hole, real data is left over."""
    stray = _STRAY_BYTES.search(complaint)
    if not stray:
        return False
    picture = scan.rstrip(b"\0")
    return abs(int(stray[1]) - (len(scan) - len(picture))) <= _FEW_BYTES and _HOLE not in picture
