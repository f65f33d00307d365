"""Stacks and buckets on real shoots, from the installed command's JSON."""

import csv
import itertools
import json
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from benchmarks.command import cullbridge
from models.training.sets import SHARED, photo_set, pictures
from tests.support import spoil

Rows = dict[str, dict[str, Any]]


def cull(folder: Path) -> Rows:
    with tempfile.TemporaryDirectory() as home:
        output = cullbridge(Path(home), "cull", "--dry-run", "--json", folder).output
    rows = map(json.loads, output.splitlines())
    return {Path(row["path"]).relative_to(folder.resolve()).as_posix(): row for row in rows}


def labels(name: str) -> list[dict[str, str]]:
    with (SHARED / "labels" / f"{name}.csv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def shares(name: str, rows: Rows) -> None:
    counts = Counter(row["bucket"] for row in rows.values())
    print(f"{name}:", ", ".join(f"{one} {counts[one]} ({counts[one] / len(rows):.1%})" for one in sorted(counts)))


def stacks(name: str, rows: Rows) -> None:
    pairs = itertools.combinations(labels("engagement"), 2)
    stacked, twins, one_pose = np.array(
        [
            [rows[one["file"]]["stack"] == rows[other["file"]]["stack"]]
            + [one[key] == other[key] for key in ("near_duplicate_group", "same_pose_group")]
            for one, other in pairs
        ]
    ).T
    print(f"stacks, {name}: precision {one_pose[stacked].mean():.2f}, recall {stacked[twins].mean():.2f}")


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
    rows = cull(photo_set("engagement"))
    stacks("engagement", rows)
    shares("engagement", rows)
    with tempfile.TemporaryDirectory() as folder:
        spoiled_engagement(Path(folder))
        stacks("spoiled engagement", cull(Path(folder)))
    with tempfile.TemporaryDirectory() as folder:
        headshots(Path(folder))
    for name in ("delivered", "wedding-stages", "shake"):
        shares(name, cull(photo_set(name)))
    blinks()


if __name__ == "__main__":
    main()
