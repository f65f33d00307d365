"""The numbers that tell two bodies of one model apart."""

import re

from bridge.photos.metadata.tags import Tags

# The number on the body, which an export keeps.
_PRINTED = (
    "Exif.Photo.BodySerialNumber",
    "Exif.Image.CameraSerialNumber",
    "Exif.Nikon3.SerialNumber",
    "Exif.Canon.SerialNumber",
    "Exif.OlympusEq.SerialNumber",
    "Exif.Pentax.SerialNumber",
    "Exif.PentaxDng.SerialNumber",
    "Xmp.aux.SerialNumber",
    "Xmp.exifEX.BodySerialNumber",
)
# The factory's own numbers, or the printed one in another spelling.
_INTERNAL = (
    "Exif.Fujifilm.SerialNumber",
    "Exif.Sony1.SerialNumber",
    "Exif.Sony2.SerialNumber",
    "Exif.Canon.InternalSerialNumber",
    "Exif.Nikon3.SerialNO",
    "Exif.Olympus.SerialNumber2",
    "Exif.Olympus2.SerialNumber2",
    "Exif.OlympusEq.InternalSerialNumber",
    "Exif.Samsung2.0xa002",
    "Exif.Sigma.SerialNumber",
)
# Where Sony's tag 0x9050 has the number, as ExifTool documents it. Only known models: other bytes change every frame.
_SONY_PLACES = (
    (
        r"ILCE-(6100|6300|6400|6500|6600|7C|7M3|7M4|7RM2|7RM[34]A?|7RM5|7SM[23]|9|9M2)|ILCA-99M2|ILME-FX3|ZV-E10",
        0x88,
        6,
    ),
    (r"ILCE-1", 0x8A, 6),
    (r"ILCE-(3000|3500|5000|5100|6000|7|7M2|7R|7S)|NEX-(3N|5R|5T|6|F3)", 0x7C, 4),
    (r"SLT-A(37|57|58|99)V?|ILCA-(68|77M2)", 0xF0, 5),
)


def printed_serial(tags: Tags) -> str:
    return _first(tags, _PRINTED)


def internal_serial(tags: Tags, model: str) -> str:
    panasonic = tags.data("Exif.Panasonic.InternalSerialNumber").strip(b"\0 ").decode(errors="replace")
    return _first(tags, _INTERNAL) or panasonic or _sony_serial(tags, model)


def _first(tags: Tags, keys: tuple[str, ...]) -> str:
    return next((serial for key in keys if (serial := tags.text(key).lstrip("0"))), "")


def _sony_serial(tags: Tags, model: str) -> str:
    """It is enciphered a byte at a time, so it tells bodies apart as it is."""
    for models, start, length in _SONY_PLACES:
        if re.fullmatch(models, model):
            data = tags.data("Exif.Sony1.0x9050") or tags.data("Exif.Sony2.0x9050")
            return data[start : start + length].hex().lstrip("0")
    return ""
