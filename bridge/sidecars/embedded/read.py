"""The metadata inside a photo, as XMP packets."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bridge.errors import PhotoError
from bridge.photos.metadata.embedded_marks import ARRAYS, Inside, held
from bridge.photos.metadata.record import Metadata
from bridge.sidecars.xmp.packet import Document

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".dng", ".heic", ".heif", ".hif"}


def read_inside(file: str) -> Inside:
    from bridge.photos.metadata.tags import opened

    try:
        with opened(Path(file)) as image:
            return held(image)
    except PhotoError:
        open(file, "rb").close()  # a file that cannot be opened may hold a rating; one without metadata does not
        return Inside()


def documents(inside: Inside) -> tuple[Document | None, Document | None]:
    """The packet, and IPTC and EXIF put as XMP. Only to read: the photos of one camera share them."""
    return _documents(inside) if inside.is_small else _documents.__wrapped__(inside)


@lru_cache(maxsize=32)
def _documents(inside: Inside) -> tuple[Document | None, Document | None]:
    packet, legacy = None, Document() if inside.legacy else None
    if inside.packet:
        with suppress(PhotoError):  # what we cannot read, an editor does not show
            packet = Document(inside.packet.encode(errors="surrogateescape"))
    for name, *texts in inside.legacy:
        assert legacy
        legacy.set(name, texts if ARRAYS[name] else texts[0], ARRAYS[name])
    return packet, legacy


def exposure_time(file: str) -> float | None:
    from bridge.photos.metadata.tags import Tags, opened

    with opened(Path(file)) as image:
        return Tags(image).number("Exif.Photo.ExposureTime", "Exif.Image.ExposureTime")


def metadata_of(file: str | Path) -> Metadata:
    """Exiv2 is imported only when it is needed, which spares most runs its start-up."""
    from bridge.photos.metadata.read import read_record

    return read_record(Path(file))
