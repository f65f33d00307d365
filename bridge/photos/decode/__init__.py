"""Decode one file to a Frame."""

from pathlib import Path

import cv2
from PIL import Image

from bridge.errors import PhotoError
from bridge.photos.containers.layout import read_layout
from bridge.photos.decode import colour
from bridge.photos.decode.bitmaps import as_rgb, decode_bitmap, decode_heif
from bridge.photos.decode.jpeg import camera_copy, decode_jpeg
from bridge.photos.decode.raw import decode_raw
from bridge.photos.formats import WORKING_EDGE
from bridge.photos.frame import Frame
from bridge.photos.metadata.tags import Tags, opened

_DECODER_ERRORS = (OSError, EOFError, SyntaxError, ValueError, RuntimeError, cv2.error, Image.DecompressionBombError)


def decode(path: Path, edge: int = WORKING_EDGE) -> Frame:
    """The picture, reduced by 2, 4 or 8 as far as leaves this long edge. Any failure is a PhotoError."""
    with opened(path, whole=False) as image:
        tags = Tags(image)
        kind = tags.kind(path)
        with path.open("rb") as file:
            read_layout(file, tags, kind)
        try:
            if kind == "jpeg":
                return _decode_jpeg(path, tags, edge)
            if kind in ("raw", "dng"):
                return decode_raw(path, tags, kind, edge)
            return decode_heif(path, tags, edge) if kind == "heif" else decode_bitmap(path, tags, edge)
        except MemoryError as error:
            raise PhotoError("there is not enough memory to decode it") from error
        except _DECODER_ERRORS as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the picture's
                raise
            raise PhotoError(f"the picture is damaged ({str(error).strip()})") from error


def _decode_jpeg(path: Path, tags: Tags, edge: int) -> Frame:
    # Only for the screen: what is judged must be the picture itself.
    pixels = camera_copy(path, edge) if edge < WORKING_EDGE else None
    if pixels is None:
        pixels = decode_jpeg(path.read_bytes(), edge)
    profile = bytes(tags.image.iccProfile().data()) if tags.image.iccProfileDefined() else None
    if pixels.shape[2] == 4:
        inks = Image.frombytes("CMYK", (pixels.shape[1], pixels.shape[0]), (~pixels).tobytes())
        return Frame(as_rgb(colour.print_to_srgb(inks, profile), edge), tags.orientation())
    return Frame(pixels, tags.orientation(), colour.from_profile_or_exif(profile, tags))
