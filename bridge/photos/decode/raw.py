"""A camera RAW as a Frame: from its preview, and from the sensor data only when it has none."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tiff

from bridge.errors import PhotoError
from bridge.photos.containers.embedded import Embedded
from bridge.photos.containers.jpeg_segments import START_OF_IMAGE
from bridge.photos.containers.previews import MIN_EDGE, preview_data
from bridge.photos.decode import colour
from bridge.photos.decode.bitmaps import as_rgb, reduced
from bridge.photos.decode.camera_copy import small_copy, without_bars
from bridge.photos.decode.jpeg import decode_jpeg
from bridge.photos.formats import CUT_SHORT, MAX_UNPACKED_PIXELS, WORKING_EDGE, check_size
from bridge.photos.frame import Frame
from bridge.photos.metadata.tags import Tags

_CLOSE_LOOK = 3200
_FULL_SIZE = 2000  # a preview this large has the shape of the picture, and a smaller one may be padded to fit a screen


def decode_raw(path: Path, tags: Tags, kind: str, jpegs: list[Embedded], edge: int) -> Frame:
    preview = _from_preview(path, tags, kind, jpegs, edge)
    if preview is None:
        return _demosaic(path, edge)
    # Only a close look on screen is worth the seconds that the sensor data takes.
    sensor = max(tags.image.pixelWidth(), tags.image.pixelHeight())
    if edge > _CLOSE_LOOK and max(preview.width, preview.height) < min(edge, sensor / 2):
        with contextlib.suppress(PhotoError):
            return _demosaic(path, edge)
    return preview


def _from_preview(path: Path, tags: Tags, kind: str, jpegs: list[Embedded], edge: int) -> Frame | None:
    for pixels in _previews(path, tags, jpegs, edge):
        if max(pixels.shape[:2]) >= min(MIN_EDGE, edge):
            if not jpegs or jpegs[-1].edge < _FULL_SIZE:
                pixels = without_bars(pixels, tags.image.pixelWidth(), tags.image.pixelHeight())
            return Frame(
                pixels,
                preview_orientation(len(pixels), pixels.shape[1], tags),
                colour.from_exif(tags) if kind == "raw" else None,
            )
    return None


def _previews(path: Path, tags: Tags, jpegs: list[Embedded], edge: int) -> Iterator[np.ndarray]:
    """Those that decode, cheapest first. Exiv2 knows of more than we do, but reads them all just to list them."""
    with path.open("rb") as file:
        if (copy := small_copy(file, jpegs, edge)) is not None:
            yield copy
        if jpegs and jpegs[-1].edge >= min(edge, WORKING_EDGE):
            with contextlib.suppress(PhotoError):
                yield decode_jpeg(jpegs[-1].read(file), edge)
    for data in preview_data(tags.image, edge):
        with contextlib.suppress(PhotoError, OSError, ValueError):  # a file can list a preview that is not there
            yield decode_jpeg(data, edge) if data.startswith(START_OF_IMAGE) else _unwrap(data, edge)


def _unwrap(data: bytes, edge: int) -> np.ndarray:
    """A preview that comes as a TIFF, as those of a DNG do. Pillow refuses the kinds that hold sensor data."""
    image = Image.open(io.BytesIO(data), formats=("TIFF",))
    check_size(*image.size, MAX_UNPACKED_PIXELS)
    strips = image.getexif().get(Tiff.StripOffsets)
    if isinstance(strips, int) and data.startswith(START_OF_IMAGE, strips):
        return decode_jpeg(data[strips:], edge)
    return as_rgb(image, edge)


def preview_orientation(rows: int, columns: int, tags: Tags) -> int:
    """The RAW's own, unless the preview has been turned already: then it does not lie the way the sensor does."""
    sensor_is_tall = tags.image.pixelHeight() > tags.image.pixelWidth()
    turned = rows != columns and (rows > columns) != sensor_is_tall
    return 1 if turned and tags.orientation() >= 5 else tags.orientation()


def _demosaic(path: Path, edge: int) -> Frame:
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            width, height = raw.sizes.width, raw.sizes.height
            check_size(width, height, MAX_UNPACKED_PIXELS)
            blank = raw.raw_image.min() == raw.raw_image.max()
            pixels = raw.postprocess(half_size=max(width, height) >= 2 * edge, use_camera_wb=True)
    except rawpy.LibRawIOError as error:
        raise PhotoError(CUT_SHORT) from error
    except rawpy.LibRawError as error:
        raise PhotoError("the RAW has no usable preview, and its sensor data cannot be read") from error
    # LibRaw fills in what is missing with black, and says nothing.
    if blank or not pixels.any():
        raise PhotoError("the RAW has no usable preview, and its sensor data is blank; is it still being copied?")
    return Frame(reduced(pixels, edge))
