"""The marks, keywords and captions inside a photo, which a sidecar would hide."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from bridge.photos.stamps import Stamp

if TYPE_CHECKING:
    import exiv2

# Older than XMP, and imported by editors when XMP does not hide them: the property, its kind of array, its sources.
_LEGACY = (
    ("xmp:Rating", "", ["Exif.Image.Rating"]),
    ("MicrosoftPhoto:Rating", "", ["Exif.Image.RatingPercent"]),
    ("cullbridge:CameraRating", "", ["Exif.Sony1.Rating", "Exif.Sony2.Rating", "Exif.Fujifilm.Rating"]),
    ("dc:subject", "rdf:Bag", ["Iptc.Application2.Keywords"]),
    ("dc:title", "rdf:Alt", ["Iptc.Application2.ObjectName"]),
    ("dc:description", "rdf:Alt", ["Iptc.Application2.Caption", "Exif.Image.ImageDescription"]),
    ("dc:rights", "rdf:Alt", ["Iptc.Application2.Copyright", "Exif.Image.Copyright"]),
    ("dc:creator", "rdf:Seq", ["Iptc.Application2.Byline", "Exif.Image.Artist"]),
)
ARRAYS = {name: array for name, array, _ in _LEGACY}
_SMALL = 2000  # characters: what a camera writes, without the padding


class Inside(NamedTuple):
    packet: str = ""  # the XMP, as exiv2 renders it
    legacy: tuple[tuple[str, ...], ...] = ()  # from IPTC and EXIF: a property's name, and then its texts

    @property
    def is_small(self) -> bool:
        return len(self.packet) + sum(len(text) for texts in self.legacy for text in texts) < _SMALL


def held(image: "exiv2.Image") -> Inside:
    from bridge.photos.metadata.tags import xmp_packet

    packet, exif = xmp_packet(image), image.exifData()
    places, end = map(exif.findKey, _exif_keys()), exif.end()
    found: dict[str, list[str]] = {}
    for datum in [*image.iptcData(), *(place for place in places if place != end)]:
        if text := _decoded(datum.toString()).strip("\0 "):
            found.setdefault(datum.key(), []).append(text)
    legacy = ((name, next((found[key] for key in keys if key in found), None)) for name, _, keys in _LEGACY if found)
    body, trailer, _ = packet.rpartition("<?xpacket end")
    return Inside((body if trailer else packet).rstrip(), tuple((name, *texts) for name, texts in legacy if texts))


def noted(seen: Stamp, inside: Inside) -> str:
    """For a Metadata record: what the file held when it had this stamp. Empty if that is too much to keep."""
    return json.dumps([seen, inside]) if inside.is_small else ""


def from_note(note: str) -> tuple[Stamp, Inside]:
    seen, (packet, legacy) = json.loads(note)
    return seen, Inside(packet, tuple(map(tuple, legacy)))


@cache
def _exif_keys() -> list[Any]:
    import exiv2

    return [exiv2.ExifKey(key) for _, _, keys in _LEGACY for key in keys if key.startswith("Exif")]


def _decoded(text: str) -> str:
    """IPTC text that is not UTF-8 is Windows Latin, by the Metadata Working Group's rule."""
    data = text.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
