"""What Exiv2 is given in place of a file that it reads slowly, or not at all."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

from bridge.errors import PhotoError
from bridge.photos.containers import jxl
from bridge.photos.formats import DAMAGED_OR_SHORT, MAX_UNPACKED_PIXELS, check_size

if TYPE_CHECKING:
    from PIL.Image import Exif

_RAF_SENSOR_ENTRY = 100  # where a RAF's header has the offset and length of the sensor data
_RAF_DIRECTORY_BYTES = 65_536  # the sensor data opens with about 2,000 bytes of tags
_RAF_HEAD_BYTES = 200_000_000
_WIDTH, _HEIGHT, _STRIPS, _TILES = 256, 257, (273, 279), (324, 325)


def stand_in(file: BinaryIO) -> bytes | None:
    """None for a file that Exiv2 should read itself."""
    if is_big_tiff(file):
        return _classic_tiff(file)
    file.seek(0)
    head = file.read(15)
    if head.startswith(jxl.CODESTREAM):  # with no container, it has no metadata
        return jxl.EMPTY_CONTAINER
    return _raf_without_sensor(file) if head == b"FUJIFILMCCD-RAW" else None


def raf_sensor(file: BinaryIO) -> tuple[int, int]:
    file.seek(_RAF_SENSOR_ENTRY)
    return int.from_bytes(file.read(4)), int.from_bytes(file.read(4))


def _raf_without_sensor(file: BinaryIO) -> bytes | None:
    """Exiv2 would read all 25 to 200 MB for the few tags at their start."""
    start, length = raf_sensor(file)
    file.seek(84)
    if not int.from_bytes(file.read(4)) < start < _RAF_HEAD_BYTES:  # the preview comes first in every known model
        return None
    kept = min(length, _RAF_DIRECTORY_BYTES)
    file.seek(0)
    head = file.read(_RAF_SENSOR_ENTRY + 4) + kept.to_bytes(4)
    file.seek(len(head))
    return head + file.read(max(0, start + kept - len(head)))


def is_big_tiff(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(4) == b"II+\0"


def big_tiff_spans(file: BinaryIO) -> list[tuple[int, int]]:
    with _big_tiff_tags(file) as tags:
        offsets, lengths = (tags[tag] for tag in (_STRIPS if _STRIPS[0] in tags else _TILES))
        pairs = [(offsets, lengths)] if isinstance(offsets, int) else zip(offsets, lengths, strict=True)
        return [(abs(int(offset)), abs(int(length))) for offset, length in pairs]


def _classic_tiff(file: BinaryIO) -> bytes:
    """The same tags without the pixels, in the older format."""
    with _big_tiff_tags(file) as tags:
        check_size(int(tags[_WIDTH]), int(tags[_HEIGHT]), MAX_UNPACKED_PIXELS)
        for tag in (*_STRIPS, *_TILES):
            tags.pop(tag, None)
        tags.bigtiff = False
        return tags.tobytes().removeprefix(b"Exif\0\0")


@contextmanager
def _big_tiff_tags(file: BinaryIO) -> Iterator["Exif"]:
    from PIL import Image

    tags = Image.Exif()
    tags.bigtiff, tags.endian = True, "<"
    file.seek(8)
    try:
        with warnings.catch_warnings(action="ignore"):
            tags.load_from_fp(file, int.from_bytes(file.read(8), "little"))
            yield tags
    except PhotoError:
        raise
    except Exception as error:  # a damaged tag can hold a value of any type
        raise PhotoError(DAMAGED_OR_SHORT) from error
