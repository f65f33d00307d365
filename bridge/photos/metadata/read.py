"""Read one file's Metadata, without decoding it."""

import calendar
import math
import re
from datetime import datetime
from pathlib import Path, PureWindowsPath

from bridge.photos import names
from bridge.photos.containers.digest import image_digest, whole_digest
from bridge.photos.containers.layout import read_layout
from bridge.photos.metadata.embedded_marks import held, noted
from bridge.photos.metadata.record import Metadata
from bridge.photos.metadata.serials import internal_serial, printed_serial
from bridge.photos.metadata.tags import EXIV2_ERRORS, Tags, opened
from bridge.photos.stamps import Stamp, file_number, lasting, stamp

# A time, and the tag with its fraction of a second. The plain DateTime is left out: editors overwrite it.
_TIMES = (
    ("Exif.Photo.DateTimeOriginal", "Exif.Photo.SubSecTimeOriginal"),
    ("Exif.Image.DateTimeOriginal", "Exif.Photo.SubSecTimeOriginal"),
    ("Xmp.exif.DateTimeOriginal", ""),
    ("Xmp.photoshop.DateCreated", ""),
    ("Exif.Photo.DateTimeDigitized", "Exif.Photo.SubSecTimeDigitized"),
)
_TIME = re.compile(r"(\d{4})\D+(\d\d?)\D+(\d\d?)\D+(\d\d?)\D+(\d\d?)(?:[:.] ?(\d\d?)(?:[.,](\d+))?)?")
# Programs that render pixels. Those that only copy or tag, such as Nikon Transfer, also sign the Software tag.
_EDITORS = re.compile(
    r"photoshop|lightroom|camera raw|darktable|rawtherapee|capture one|capture nx|nx studio|dxo|gimp|affinity|luminar"
    r"|on1 |pixelmator|photomator|snapseed|silkypix|digital photo professional|imaging edge|topaz|evoto|exposure x",
    re.IGNORECASE,
)


def read_record(path: Path) -> Metadata:
    seen, number = lasting(stamp(path)), file_number(path)
    with opened(path, whole=False) as image, path.open("rb") as file:
        tags = Tags(image)
        kind = tags.kind(path)
        layout = read_layout(file, tags, kind)
        taken, subsecond = _capture_time(tags)
        model = tags.text("Exif.Image.Model", "Exif.PanasonicRaw.Model", "Xmp.tiff.Model")
        return Metadata(
            digest=image_digest(file, layout.spans, tags, kind),
            kind=kind,
            width=layout.width,
            height=layout.height,
            orientation=tags.orientation(),
            model=model,
            serial=printed_serial(tags),
            internal_serial=internal_serial(tags, model),
            taken=taken,
            subsecond=subsecond,
            light=_light(tags),
            bias=tags.number("Exif.Photo.ExposureBiasValue", "Exif.Image.ExposureBiasValue"),
            series=_series(tags),
            edited=kind not in ("raw", "dng") and is_edited(tags),
            made_from=_made_from(tags) or (_original_beside(path) if taken is None else ""),
            whole=whole_digest(file, layout.spans, kind),
            inside=_inside(seen, tags),
            file_number=number,
        )


def _inside(seen: Stamp, tags: Tags) -> str:
    try:
        return noted(seen, held(tags.image))
    except EXIV2_ERRORS:
        return ""


def _capture_time(tags: Tags) -> tuple[float | None, bool]:
    for time_key, fraction_key in _TIMES:
        if match := _TIME.match(tags.text(time_key)):
            year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
            # Some phones count the hours from 1 to 24, and a leap second is the 60th.
            hour, second = 0 if hour == 24 else hour, 59 if second == 60 else second
            try:
                seconds = calendar.timegm(datetime(year, month, day, hour, minute, second).timetuple())
            except ValueError:  # a clock that was never set writes zeros
                continue
            fraction = match[7] or tags.text(fraction_key)
            return (seconds + float(f"0.{fraction}"), True) if fraction.isdecimal() else (float(seconds), False)
    return None, False


def _light(tags: Tags) -> float | None:
    shutter = tags.number("Exif.Photo.ExposureTime", "Exif.Image.ExposureTime")
    # A manual lens reports no aperture. Frames are compared only with their neighbours, so any constant will do.
    aperture = tags.number("Exif.Photo.FNumber", "Exif.Image.FNumber") or 1
    iso = tags.number("Exif.Photo.ISOSpeedRatings", "Exif.Image.ISOSpeedRatings", "Exif.PanasonicRaw.ISOSpeed") or 100
    if shutter is None or min(shutter, aperture, iso) <= 0:
        return None
    return round(math.log2(shutter) + math.log2(iso / 100) - 2 * math.log2(aperture), 3)


def _series(tags: Tags) -> str:
    # Olympus: the mode (5 is bracketing), the shot's number, and a bit for each thing that varies.
    drive, _, varied, *_ = [*tags.integers("Exif.OlympusCs.DriveMode"), 0, 0, 0]
    varied = varied if drive == 5 else 0
    panasonic = tags.integer("Exif.Panasonic.BurstMode")
    if varied & 0b1001000 or panasonic == 3 or tags.integer("Exif.CanonCs.0x0032") == 1:
        return "focus"
    if (
        tags.integer("Exif.Photo.ExposureMode") == 2
        or tags.integer("Exif.CanonFi.BracketMode") == 1
        # With bit 6 or 8 as well, Nikon varies white balance or tone and not exposure.
        or tags.integer("Exif.Nikon3.ShootingMode") & 0b101010000 == 0b10000
        or 5 in (tags.integer("Exif.Sony1.ReleaseMode"), tags.integer("Exif.Sony2.ReleaseMode"))
        or panasonic == 2
        or drive in (2, 4)
        or varied & 1
    ):
        return "bracket"
    if tags.text("Exif.CanonPa.PanoramaFrame") or tags.integer("Exif.OlympusCs.PanoramaMode"):
        return "panorama"
    return ""


def is_edited(tags: Tags) -> bool:
    # Lightroom sets AlreadyApplied to False when it only saves its settings into a camera's file.
    if applied := tags.text("Xmp.crs.AlreadyApplied"):
        return applied == "True"
    return bool(_EDITORS.search(tags.text("Exif.Image.Software", "Xmp.xmp.CreatorTool")))


def _made_from(tags: Tags) -> str:
    source = tags.text("Xmp.crs.RawFileName", "Xmp.xmpMM.PreservedFileName", "Xmp.xmpMM.DerivedFrom")
    # darktable puts a name in DerivedFrom, where Adobe puts a structure.
    return PureWindowsPath(source).name[:255] if "." in source else ""


def _original_beside(path: Path) -> str:
    stem = names.stem(path.name)
    if names.unedited(stem) == stem or names.camera_names(stem):  # a camera's name is proof enough
        return ""
    from bridge.photos.originals import original_of  # it brings the decoders, which few files need here

    return original_of(path)
