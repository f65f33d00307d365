"""The metadata inside a photo, read with exiv2."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bridge.errors import PhotoError
from bridge.sidecars.xmp import Document

SUFFIXES = {".jpg", ".jpeg", ".tif", ".tiff", ".dng", ".heic", ".heif", ".hif"}

# Older than XMP, and imported by editors when XMP does not hide them: the property, its kind of array, its sources.
_LEGACY = (
    ("xmp:Rating", "", ["Exif.Image.Rating"]),
    ("dc:subject", "rdf:Bag", ["Iptc.Application2.Keywords"]),
    ("dc:title", "rdf:Alt", ["Iptc.Application2.ObjectName"]),
    ("dc:description", "rdf:Alt", ["Iptc.Application2.Caption", "Exif.Image.ImageDescription"]),
    ("dc:rights", "rdf:Alt", ["Iptc.Application2.Copyright", "Exif.Image.Copyright"]),
    ("dc:creator", "rdf:Seq", ["Iptc.Application2.Byline", "Exif.Image.Artist"]),
)


_ARRAYS = {name: array for name, array, _ in _LEGACY}
_SMALL = 2000  # characters: what a camera writes, without the padding


class Inside(NamedTuple):
    packet: str = ""  # the XMP, as exiv2 renders it
    legacy: tuple[tuple[str, ...], ...] = ()  # from IPTC and EXIF: a property's name, and then its texts

    @property
    def is_small(self) -> bool:
        return len(self.packet) + sum(len(text) for texts in self.legacy for text in texts) < _SMALL

    def plain(self) -> list[Any]:
        return [self.packet, list(map(list, self.legacy))]

    @classmethod
    def from_plain(cls, values: list[Any]) -> "Inside":
        return cls(values[0], tuple(map(tuple, values[1])))


def read(file: str) -> Inside:
    from bridge.photos.tags import opened, xmp_packet

    found: dict[str, list[str]] = {}
    try:
        with opened(Path(file)) as image:
            packet, exif = xmp_packet(image), image.exifData()
            places = (exif.findKey(key) for key in _exif_keys())
            end = exif.end()
            for datum in [*image.iptcData(), *(place for place in places if place != end)]:
                if text := _decoded(datum.toString()).strip("\0 "):
                    found.setdefault(datum.key(), []).append(text)
    except PhotoError:
        open(file, "rb").close()  # a file that cannot be opened may hold a rating; one without metadata does not
        return Inside()
    held = ((name, next((found[key] for key in keys if key in found), None)) for name, _, keys in _LEGACY if found)
    body, trailer, _ = packet.rpartition("<?xpacket end")
    return Inside((body if trailer else packet).rstrip(), tuple((name, *texts) for name, texts in held if texts))


@cache
def _exif_keys() -> list[Any]:
    import exiv2

    return [exiv2.ExifKey(key) for _, _, keys in _LEGACY for key in keys if key.startswith("Exif")]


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
        legacy.set(name, texts if _ARRAYS[name] else texts[0], _ARRAYS[name])
    return packet, legacy


def _decoded(text: str) -> str:
    """IPTC text that is not UTF-8 is Windows Latin, by the Metadata Working Group's rule."""
    data = text.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def image_digest(file: str) -> str:
    from bridge.photos.metadata import read_record

    return read_record(Path(file)).digest
