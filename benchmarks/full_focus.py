"""Does a portrait beat its twin whose faces are blurred by 1.5 pixels, and do two sharp real frames read alike?"""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from benchmarks.command import cullbridge
from bridge.culling.people.people import casts
from bridge.culling.scoring.full_focus import softer
from bridge.culling.shot import Shot
from bridge.photos.decode import decode
from bridge.submodels.focus.full_focus import measure
from models.training.analysing import analyser
from models.training.sets import SHARED, photo_set, pictures

BLUR = 1.5


def write_twins(path: Path, boxes: np.ndarray, folder: Path, number: int) -> None:
    """A second apart. Every other pair has the soft twin first."""
    with Image.open(path) as photo:
        sharp, exif = np.array(photo), Image.Exif()
    soft = sharp.copy()
    for left, top, right, bottom in (boxes.clip(0, 1) * (sharp.shape[1::-1] * 2)).astype(int):
        soft[top:bottom, left:right] = cv2.GaussianBlur(sharp[top:bottom, left:right], (0, 0), BLUR)
    for second, (name, pixels) in enumerate([("sharp", sharp), ("soft", soft)][:: (-1) ** number]):
        time = f"2026:06:06 {number // 6:02}:{number % 6}0:0{second}"
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: time}
        Image.fromarray(pixels).save(folder / f"{number:03}-{second}-{name}.jpg", quality=92, exif=exif)


def twins(step: int) -> None:
    analyse, count = analyser(["faces"]), 0
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "twins")).mkdir()
        for path in pictures(photo_set("wedding-stages"))[::step]:
            faces = analyse(frame := decode(path))["faces"]
            if frame.full_edge > 5000 and ((faces["box"][:, 2] - faces["box"][:, 0] > 0.04) & (faces["fit"] > 0)).any():
                write_twins(path, faces["box"], folder, count)
                count += 1
        output = cullbridge(Path(work, "home"), "cull", folder, "--dry-run", "--json").output
    rows = {tuple(Path(row["path"]).stem.split("-")[::2]): row for row in map(json.loads, output.splitlines())}
    pairs = [(rows[f"{number:03}", "sharp"], rows[f"{number:03}", "soft"]) for number in range(count)]
    lost = [
        Path(sharp["path"]).name
        for sharp, soft in pairs
        if sharp["stack"] != soft["stack"] or sharp["rank"] > soft["rank"]
    ]
    print(f"the sharp twin wins {count - len(lost)} of {count} pairs of 18 to 20 MP (target 97%)", *lost)


def real_pairs() -> None:
    analyse, series = analyser(["eyes", "people", "sharpness"]), defaultdict(list)
    with (SHARED / "labels/engagement.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            series[row["near_duplicate_group"]].append(photo_set("engagement") / row["file"])
    gaps = {}
    for paths in (paths for paths in series.values() if len(paths) > 1):
        analyses = {path: analyse(decode(path)) for path in paths}
        shots = [Shot(path.stem, "", one | {"full_focus": measure(path, one)}) for path, one in analyses.items()]
        for pair in combinations([shot for shot in shots if len(shot.features.faces)], 2):
            behind = softer(pair, casts(pair))
            gaps[f"{pair[behind.argmax()].id} is softer than {pair[1 - behind.argmax()].id}"] = behind.max()
    print(f"real near-duplicates that read alike: {sum(not gap for gap in gaps.values())} of {len(gaps)}")
    print(*(f"  {words} by {gap:.2f} doublings" for words, gap in gaps.items() if gap), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=1, help="make twins of only every nth photo")
    twins(parser.parse_args().step)
    real_pairs()


if __name__ == "__main__":
    main()
