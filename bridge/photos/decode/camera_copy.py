"""The copy of about 1,620 pixels that cameras store beside the picture, when it truly shows that picture."""

import math
from io import BufferedReader

import cv2
import numpy as np

from bridge.errors import PhotoError
from bridge.photos.containers.embedded import Embedded, smallest_for
from bridge.photos.containers.jpeg_segments import END_OF_IMAGE
from bridge.photos.decode.jpeg import decode_jpeg, reduction
from bridge.photos.decode.partial import top_rows

_SAME_SHAPE = 0.015  # a camera stretches its copy to a whole number of blocks
_BAR_LEVEL = 24
_EDITOR_SEGMENTS = {0xE0, 0xEE}  # JFIF and Adobe, which software writes and cameras do not
_BAND = 1 / 32  # of the picture's height, which is decoded to compare the two
_MOST_DIFFERENCE, _LEAST_DETAIL = 5.0, 0.7
_PIECE_BYTES = 1 << 18


def small_copy(file: BufferedReader, jpegs: list[Embedded], edge: int) -> np.ndarray | None:
    """The pixels of the smallest of `jpegs` that is enough for this edge, if it shows what the last one does."""
    copy = smallest_for(jpegs, edge)
    if copy is None or copy.edge >= (picture := jpegs[-1]).edge or _signs(picture) - _signs(copy):
        return None
    try:
        pixels = decode_jpeg(copy.read(file), edge)
    except PhotoError:
        return None
    width, height, *_ = picture.header
    pixels = without_bars(pixels, width, height)
    if pixels.shape[2] != 3 or abs(pixels.shape[1] * height / (pixels.shape[0] * width) - 1) > _SAME_SHAPE:
        return None
    return pixels if _shows(pixels, file, picture) else None


def without_bars(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Cut to the shape of a picture of this size, if all that goes is black."""
    rows, columns = pixels.shape[:2]
    if not width or not height:
        return pixels
    left = max(0, round((columns - rows * width / height) / 2))
    top = max(0, round((rows - columns * height / width) / 2))
    # The picture bleeds a little into its bars.
    along, bar = (pixels.swapaxes(0, 1), left - 3) if left else (pixels, top - 3)
    if bar < 1 or max(along[:bar, ::8].max(), along[-bar:, ::8].max()) > _BAR_LEVEL:
        return pixels
    return np.ascontiguousarray(pixels[top : rows - top, left : columns - left])


def looks_whole(file: BufferedReader, jpeg: Embedded) -> bool:
    """Whether the picture's data runs to its end marker with no hole or foreign data, at a tenth of decoding's cost."""
    at = jpeg.header.segments[-1].end
    while file.seek(at) and len(piece := file.read(_PIECE_BYTES + 1)) > 1:
        data = np.frombuffer(piece, np.uint8)
        markers = np.flatnonzero((data[:-1] == 0xFF) & (data[1:] != 0))
        markers = markers[(data[markers + 1] & 0xF8 != 0xD0) & (data[markers + 1] != 0xFF)]  # restarts and fill
        if len(markers):
            end = int(markers[0])
            return piece.startswith(END_OF_IMAGE, end) and not _has_hole(data[:end])
        if _has_hole(data):
            return False
        at += _PIECE_BYTES
    return False


def _has_hole(data: np.ndarray) -> bool:
    """A lost sector reads as one byte over and over."""
    starts = data[: len(data) // 256 * 256].view(np.uint64)[::32]
    return bool((starts == (starts & 0xFF) * 0x0101010101010101).any())


def _signs(jpeg: Embedded) -> set[int]:
    return {segment.marker for segment in jpeg.header.segments} & _EDITOR_SEGMENTS


def _shows(copy: np.ndarray, file: BufferedReader, picture: Embedded) -> bool:
    """An editor can change the picture and leave the copy, so their top rows must agree in colour and in detail."""
    width, height, *_ = picture.header
    factor = reduction(width, height, max(copy.shape[:2]))  # no smaller, or it would lose detail
    rows = max(1, round(_BAND * len(copy)))
    top = top_rows(file, picture, math.ceil(rows * height / len(copy)), factor)
    if top is None:
        return False
    band = cv2.resize(top[: max(1, round(rows * height / factor / len(copy)))], (copy.shape[1], rows))
    copy = copy[:rows]
    difference = cv2.absdiff(_colours(band), _colours(copy)).mean()
    return bool(difference < _MOST_DIFFERENCE) and _detail(band) > _LEAST_DETAIL * _detail(copy)


def _colours(band: np.ndarray) -> np.ndarray:
    columns = max(1, band.shape[1] // 16)
    return cv2.resize(band[:, : 16 * columns], (columns, 1), interpolation=cv2.INTER_AREA)


def _detail(band: np.ndarray) -> float:
    """In levels. The half level keeps two blank skies alike."""
    grey = cv2.cvtColor(band, cv2.COLOR_RGB2GRAY)
    return 0.5 + cv2.norm(cv2.Laplacian(grey, cv2.CV_16S), cv2.NORM_L1) / grey.size
