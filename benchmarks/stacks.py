"""Stacks of spoiled frames, of headshots and of blinks, from the installed command's JSON."""

import itertools
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from benchmarks import choosing
from benchmarks.choosing import labels, stacks
from models.training.sets import photo_set, pictures
from tests.support import spoil


def cull(folder: Path) -> choosing.Rows:
    with tempfile.TemporaryDirectory() as home:
        return choosing.cull(Path(home), folder)


def spoiled_engagement(folder: Path) -> None:
    """Each frame is left alone, loosely reframed, blurred, shaken or dimmed, at random."""
    random = np.random.default_rng(7)
    for path in pictures(photo_set("engagement")):
        with Image.open(path) as file:
            exif = file.getexif()
            file.thumbnail((1200, 1200))
            photo = [
                lambda one: one,
                lambda one: spoil.reframed(one, random, 0.2),
                lambda one: spoil.blurred(one, random.uniform(2, 6)),
                lambda one: spoil.streaked(one, random.uniform(10, 25), random.uniform(0, np.pi)),
                lambda one: spoil.grainy(spoil.exposed(one, -random.uniform(1.5, 3.5)), 3, random),
            ][random.integers(5)](file)
            (folder / path.name).write_bytes(spoil.as_jpeg(photo, exif))


def headshots(folder: Path) -> None:
    """Pointing'04's held-out people, three frames each, one after another before one backdrop."""
    exif = Image.Exif()
    for sitter, (turn, pose) in itertools.product(range(8, 16), enumerate(("+0+0", "+0+15", "+0-15"))):
        path = next((photo_set("head-pose") / f"Person{sitter:02}").glob(f"person{sitter:02}1??{pose}.jpg"))
        taken = datetime(2026, 6, 6) + timedelta(seconds=10 * sitter + 2 * turn)
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
        with Image.open(path) as photo:
            (folder / f"{sitter:02}-{turn}.jpg").write_bytes(spoil.as_jpeg(photo, exif))
    found = {(name[:2], row["stack"]) for name, row in cull(folder).items()}
    count = len({stack for _, stack in found})
    print(f"headshots of 8 people: {count} stacks, {len(found) - count} people in another's stack")


def blinks() -> None:
    rows = cull(photo_set("group-blinks"))
    leaders = [(row["series"], row["verdict"]) for row in labels("group-blinks") if rows[row["file"]]["rank"] == 1]
    print("group-blinks, leaders:", leaders)
    print("  ", dict(Counter((row["verdict"], rows[row["file"]]["bucket"]) for row in labels("group-blinks"))))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        spoiled_engagement(Path(folder))
        stacks("spoiled engagement", cull(Path(folder)))
    with tempfile.TemporaryDirectory() as folder:
        headshots(Path(folder))
    blinks()


if __name__ == "__main__":
    main()
