"""Decode one file to a Frame."""

from pathlib import Path

import cv2
from PIL import Image

from bridge.errors import PhotoError
from bridge.photos.containers.embedded import Embedded, embedded_jpegs
from bridge.photos.containers.layout import read_layout
from bridge.photos.decode import colour
from bridge.photos.decode.bitmaps import as_rgb, decode_bitmap, decode_heif, decode_jxl
from bridge.photos.decode.camera_copy import looks_whole, small_copy
from bridge.photos.decode.jpeg import decode_jpeg
from bridge.photos.decode.raw import decode_raw
from bridge.photos.formats import WORKING_EDGE
from bridge.photos.frame import Frame
from bridge.photos.metadata.read import is_edited
from bridge.photos.metadata.tags import Tags, opened

_DECODER_ERRORS = (OSError, EOFError, SyntaxError, ValueError, RuntimeError, cv2.error, Image.DecompressionBombError)


def decode(path: Path, edge: int = WORKING_EDGE) -> Frame:
    """The picture with at least this long edge if it has it, by the cheapest way. Any failure is a PhotoError."""
    with opened(path, whole=False) as image:
        tags = Tags(image)
        kind = tags.kind(path)
        with path.open("rb") as file:
            layout = read_layout(file, tags, kind)
            jpegs = embedded_jpegs(file)
        try:
            frame = _decode(path, tags, kind, jpegs, edge)
        except MemoryError as error:
            raise PhotoError("there is not enough memory to decode it") from error
        except _DECODER_ERRORS as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the picture's
                raise
            raise PhotoError(f"the picture is damaged ({str(error).strip()})") from error
    stored = jpegs[-1].edge if jpegs else 0 if kind in ("raw", "dng") else max(layout.width, layout.height)
    frame.file, frame.full_edge = path, max(frame.full_edge, stored)
    return frame


def _decode(path: Path, tags: Tags, kind: str, jpegs: list[Embedded], edge: int) -> Frame:
    match kind:
        case "jpeg":
            return _decode_jpeg(path, tags, jpegs, edge)
        case "raw" | "dng":
            return decode_raw(path, tags, kind, jpegs, edge)
        case "heif":
            return decode_heif(path, tags, edge)
        case "jxl":
            return decode_jxl(path, tags, edge)
    return decode_bitmap(path, tags, kind, edge)


def _decode_jpeg(path: Path, tags: Tags, jpegs: list[Embedded], edge: int) -> Frame:
    with path.open("rb") as file:
        pixels = None if is_edited(tags) else small_copy(file, jpegs, edge)
        # A thumbnail need not wait for the whole file, but a verdict must not go to a damaged one.
        if pixels is None or (edge >= WORKING_EDGE and not looks_whole(file, jpegs[-1])):
            file.seek(0)
            pixels = decode_jpeg(file.read(), edge)
    profile = bytes(tags.image.iccProfile().data()) if tags.image.iccProfileDefined() else None
    if pixels.shape[2] == 4:
        inks = Image.frombytes("CMYK", (pixels.shape[1], pixels.shape[0]), (~pixels).tobytes())
        return Frame(as_rgb(colour.print_to_srgb(inks, profile), edge), tags.orientation())
    return Frame(pixels, tags.orientation(), colour.from_profile_or_exif(profile, tags))
