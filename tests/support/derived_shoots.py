"""Shoots of other sizes, derived from a real one. Every frame differs, so none is taken for a copy."""

import math
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from bridge.photos.metadata.read import read_record
from tests.support.photo_files import exif, jpeg, raf, with_copy, write


def copied(photos: list[Path], folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    return [shutil.copyfile(path, folder / f"{number:04}{path.suffix}") for number, path in enumerate(photos)]


def camera_sized(photos: list[Path], folder: Path, frames: int = 1) -> list[Path]:
    """A hand-held burst of 24 MP JPEGs from each photo, with the small copy and the size of a camera's fine JPEG."""
    grain = np.random.default_rng(0).integers(0, 11, (4000, 6000, 1), np.uint8).repeat(3, axis=2)
    for minute, path in enumerate(photos):
        with Image.open(path) as photo:
            large = cv2.resize(
                np.asarray(photo), (6000 + 21 * frames, 4000 + 14 * frames), interpolation=cv2.INTER_CUBIC
            )
            orientation = photo.getexif().get(ExifTags.Base.Orientation)
        for frame in range(frames):
            pixels = cv2.add(large[14 * frame :, 21 * frame :][:4000, :6000], grain)
            tags = exif(f"2026:06:06 12:{minute:02}:00", f"{2 * frame}", orientation=orientation)
            copy = jpeg(cv2.resize(pixels, (1620, 1080), interpolation=cv2.INTER_AREA), subsampling=1)
            picture = jpeg(pixels, quality=95, subsampling=1, exif=tags)
            write(folder / f"DSC_{minute * frames + frame:04}.JPG", with_copy(picture, copy))
    return sorted(folder.iterdir())


def long_day(photos: list[Path], folder: Path, count: int) -> list[Path]:
    """Small frames, six seconds apart."""
    made = [folder / f"DSC_{number:05}.JPG" for number in range(count)]
    for first, path in enumerate(photos):
        with Image.open(path) as photo:
            photo.thumbnail((480, 480))
            tagged = photo.getexif()
            tags = tagged.get_ifd(ExifTags.IFD.Exif)
            tags.pop(ExifTags.Base.MakerNote, None)
            for turn, number in enumerate(range(first, count, len(photos))):
                taken = datetime(2026, 6, 6, 10) + timedelta(seconds=6 * number)
                tags[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
                photo.crop((turn, 0, *photo.size)).save(made[number], exif=tagged)
    return made


def two_cameras(photos: list[Path], folder: Path, count: int) -> list[Path]:
    """Full-sized RAW+JPEG pairs at the real shoot's pace, each cut a little differently. Gives the JPEGs."""
    made, turns = [], math.ceil(count / len(photos))
    seconds = np.diff([read_record(path).taken or 0 for path in photos], prepend=0).clip(1, 60).cumsum().round()
    for place, path in enumerate(photos):
        with JpegImageFile(path) as photo:
            tagged = photo.getexif()
            tags = tagged.get_ifd(ExifTags.IFD.Exif)
            tags.pop(ExifTags.Base.MakerNote, None)
            taken = datetime(2026, 6, 6, 9) + timedelta(seconds=seconds[place])
            for turn in range(turns):
                number, camera = turn // 2 * len(photos) + place, turn % 2
                tagged[ExifTags.Base.Model] = f"Body {camera}"
                tags[ExifTags.Base.DateTimeOriginal] = (
                    f"{taken + timedelta(seconds=turn // 2 * seconds[-1]):%Y:%m:%d %H:%M:%S}"
                )
                if turn * len(photos) + place < count:
                    made.append(folder / f"camera {camera}" / f"{100 + number // 1000}_FUJI" / f"DSCF{number:04}.JPG")
                    made[-1].parent.mkdir(parents=True, exist_ok=True)
                    # On whole blocks and with the same tables, so that it is as large and as sharp as the original.
                    cut = photo.crop((16 * (turn % 8), 16 * (turn // 8), *photo.size))
                    cut.save(made[-1], exif=tagged, qtables=photo.quantization, subsampling=get_sampling(photo))
                    made[-1].with_suffix(".RAF").write_bytes(raf(made[-1].read_bytes(), made[-1].name.encode() * 99))
    return made


def rate(photo: Path, stars: int) -> None:
    """As the photographer would, in an editor that writes sidecars."""
    Path(f"{photo}.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{stars}"/>'
        "</rdf:RDF></x:xmpmeta>",
        encoding="utf-8",
    )
