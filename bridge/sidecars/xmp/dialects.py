"""How each editor spells stars, labels and flags, and how it shows that a photo was worked on."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, Final

from bridge.sidecars.marks import COLOURS, PICK, REJECT, Mark
from bridge.sidecars.settings import LabelNames
from bridge.sidecars.xmp.packet import Document, Value, first

LIGHTROOM: Final = "lightroom"
DARKTABLE: Final = "darktable"

# Lightroom's default label set in English, German, French, Spanish, Italian and Dutch.
_DEFAULT_NAMES = (
    "red yellow green blue purple",
    "rot gelb grün blau lila",
    "rouge jaune vert bleu violet",
    "rojo amarillo verde azul púrpura",
    "rosso giallo verde blu viola",
    "rood geel groen blauw paars",
)
_NUMBERED = [(str(number), colour) for number, colour in enumerate(COLOURS)]
_DIGIKAM_COLOURS = {"1": "red", "2": "Orange", "3": "yellow", "4": "green", "5": "blue", "6": "purple"}
DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated")
_TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d):(\d\d)(?::(\d\d))?(\.\d+)?")
_SLIDERS = ("Exposure", "Contrast", "Highlights", "Shadows", "Whites", "Blacks", "Clarity")
_LOCAL_EDITS = ("MaskGroupBasedCorrections", "PaintBasedCorrections", "GradientBasedCorrections", "RetouchAreas")


@dataclass(frozen=True)
class Spelling:
    """One mark in one dialect: the properties that hold it, the main one first."""

    properties: tuple[str, ...]
    decode: Callable[[list[Value]], Mark]
    encode: Callable[[Any], list[Value]]
    # What must stay the same for the mark to count as unchanged, where that is more than its meaning.
    essence: Callable[[list[Value]], object] | None = None

    def checksum(self, values: list[Value]) -> str:
        return f"{zlib.crc32(ascii((self.essence or self.decode)(values)).encode()):08x}"

    @property
    def blank(self) -> list[Value]:
        return [None] * len(self.properties)

    def get(self, document: Document) -> list[Value]:
        return list(map(document.get, self.properties))

    def put(self, document: Document, values: list[Value]) -> None:
        for name, value in zip(self.properties, values, strict=False):
            document.set(name, value)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return 0


def _stars(values: list[Value]) -> int:
    number = _number(first(values[0])) if values[0] else 0
    return REJECT if number < 0 else int(min(number, 5) + 0.5) if number > 0 else 0


def _flag(values: list[Value]) -> int:
    if not any(values):
        return 0
    pick, good = (first(value).lower() for value in values)
    return {"1": PICK, "-1": REJECT}.get(pick, 0) if pick else {"true": PICK, "false": REJECT}.get(good, 0)


def numbered_colours(value: Value) -> list[str]:
    """The colours in darktable's list of labels."""
    numbers = {item.strip() for item in value} if isinstance(value, list) else {first(value)}
    return [colour for number, colour in _NUMBERED if number in numbers]


@cache
def spellings(dialect: str, names: LabelNames) -> dict[str, Spelling]:
    colours = {name: colour for row in _DEFAULT_NAMES for name, colour in zip(row.split(), COLOURS, strict=True)}
    colours |= {name.casefold(): colour for colour, name in names}

    def named_colour(values: list[Value]) -> str:
        text, colour = first(values[0]), first(values[1]).lower()
        return colours.get(text.casefold()) or (colour if colour in COLOURS else text)

    def name_colour(label: str) -> list[Value]:
        return [getattr(names, label), label] if label in COLOURS else [label or None, None]

    if dialect == LIGHTROOM:
        label = Spelling(
            ("xmp:Label", "photoshop:LabelColor"),
            named_colour,
            name_colour,
            lambda values: first(values[0]) or first(values[1]),  # some editors leave the colour stale
        )
    else:
        # darktable never updates xmp:Label, yet prefers it on import, so it must not be left beside the list.
        label = Spelling(
            ("darktable:colorlabels", "xmp:Label", "photoshop:LabelColor"),
            lambda values: next(iter(numbered_colours(values[0])), "") or named_colour(values[1:]),
            lambda label: [[str(COLOURS.index(label))] if label in COLOURS else None, None, None],
            lambda values: (numbered_colours(values[0]), first(values[1])),
        )
    return {
        "stars": Spelling(("xmp:Rating",), _stars, lambda stars: [str(stars)]),
        "label": label,
        "flag": Spelling(
            ("xmpDM:pick", "xmpDM:good"), _flag, lambda flag: [str(flag), str(flag > 0) if flag else None]
        ),
    }


def _percent_stars(text: str) -> int:
    """Windows stores one to five stars as 1, 25, 50, 75 and 99 percent."""
    percent = _number(text)
    return int(min(percent, 100) / 25 + 1.5) if percent > 0 else 0


def _other_flag(values: list[Value]) -> int:
    return {"1": REJECT, "3": PICK}.get(first(values[0]), PICK if first(values[1]).lower() == "true" else 0)


# What ACDSee, Windows, digiKam and Photo Mechanic keep in properties of their own, which we only read.
OTHER_PROGRAMS = {
    "stars": Spelling(
        # The second is in no file: it is our name for the stars in a camera's maker note.
        ("acdsee:rating", "cullbridge:CameraRating", "MicrosoftPhoto:Rating", "MicrosoftPhotoSlash:Rating"),
        lambda values: _stars(values) or _stars(values[1:]) or _percent_stars(first(values[2] or values[3])),
        list,
    ),
    "label": Spelling(("digiKam:ColorLabel",), lambda values: _DIGIKAM_COLOURS.get(first(values[0]), ""), list),
    "flag": Spelling(("digiKam:PickLabel", "photomechanic:Tagged"), _other_flag, list),
}


def seconds(text: str) -> float | None:
    """Like the camera's time, it is read as if it were UTC."""
    if time := _TIME.match(text):
        *parts, fraction = time.groups("0")
        with suppress(ValueError):  # the zeros of a clock that was never set
            return datetime(*map(int, parts), tzinfo=UTC).timestamp() + float(fraction)  # type: ignore[arg-type,misc]
    return None


def saved_by_adobe(document: Document) -> bool:
    return bool(document.get("crs:Version") or document.get("xmp:MetadataDate"))


def import_time(document: Document) -> float:
    """When darktable imported the photo, in milliseconds since 1970. It counts microseconds from the year 1."""
    return _number(document.text("darktable:import_timestamp")) / 1000 - 62_135_596_800_000


def saved_by_darktable(document: Document) -> bool:
    return bool(document.text("darktable:xmp_version") or document.text("darktable:import_timestamp"))


def edited(document: Document) -> bool:
    """Developed or exported. Both editors also save their defaults, and those do not count."""
    if saved_by_darktable(document):
        times = [document.text(f"darktable:{event}_timestamp") for event in ("change", "export", "print")]
        if any(_number(time) > 0 for time in times):
            return True
        if not times[0] and _number(document.text("darktable:history_end")) > 0:  # before darktable 3.2
            return True
    if document.text("crs:HasSettings").lower() != "true" or document.text("crs:AlreadyApplied").lower() == "true":
        return False
    return (
        document.text("crs:HasCrop").lower() == "true"
        or document.text("crs:WhiteBalance") not in ("", "As Shot")
        or any(_number(document.text(f"crs:{slider}2012")) for slider in _SLIDERS)
        or any(_number(document.text(f"crs:{slider}")) for slider in ("Exposure", "Vibrance", "Saturation"))
        or any(document.get(f"crs:{name}") for name in _LOCAL_EDITS)
    )
