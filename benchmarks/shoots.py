"""Shoots of other sizes, derived from a real one. Every frame differs, so none is taken for a copy."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image


def copied(photos: list[Path], folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    return [shutil.copyfile(path, folder / f"{number:04}{path.suffix}") for number, path in enumerate(photos)]


def camera_sized(photos: list[Path], folder: Path) -> list[Path]:
    """24 MP, with enough grain that a file is as large, and as slow to decode, as a camera's fine JPEG."""
    folder.mkdir(parents=True)
    grain = np.random.default_rng(0).integers(0, 11, (4000, 6000, 1), np.uint8).repeat(3, axis=2)
    for path in photos:
        with Image.open(path) as photo:
            large = cv2.add(cv2.resize(np.asarray(photo), (6000, 4000), interpolation=cv2.INTER_CUBIC), grain)
            Image.fromarray(large).save(folder / path.name, quality=95, subsampling=1, exif=photo.getexif())
    return sorted(folder.iterdir())


def long_day(photos: list[Path], folder: Path, count: int) -> list[Path]:
    """Small frames, six seconds apart."""
    made = [folder / f"DSC_{number:05}.JPG" for number in range(count)]
    for first, path in enumerate(photos):
        with Image.open(path) as photo:
            photo.thumbnail((480, 480))
            exif = photo.getexif()
            tags = exif.get_ifd(ExifTags.IFD.Exif)
            tags.pop(ExifTags.Base.MakerNote, None)
            for turn, number in enumerate(range(first, count, len(photos))):
                taken = datetime(2026, 6, 6, 10) + timedelta(seconds=6 * number)
                tags[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
                photo.crop((turn, 0, *photo.size)).save(made[number], exif=exif)
    return made


def rate(photo: Path, stars: int) -> None:
    """As the photographer would, in an editor that writes sidecars."""
    Path(f"{photo}.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{stars}"/>'
        "</rdf:RDF></x:xmpmeta>",
        encoding="utf-8",
    )
