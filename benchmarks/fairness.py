"""Do faces, eyes and focus read the same for everyone and in any light? On CEW's test split."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.faces import largest
from bridge.culling.cast import casts
from bridge.culling.shot import Shot
from bridge.features import Analysis
from bridge.photos.frame import Frame
from models.training import cew
from models.training.analysing import analyser

# Places in the test split. Model-labelled, from contact sheets.
GLASSES = """77 81 91 114 115 125 138 151 152 161 184 190 194 243 252 261 294 297 305 307 309 310 315 317 324 340 347
348 354 368 382 392 397 402 407 409 415 416 419 421 423 427 430 437 440 450 454 455"""
CHILDREN = "20 21 22 29 33 34 53 67 76 90 117 118 129 130 135 136 139 154 155 159 163 165 169 170 175 181 217 219 312"
DARK_SKIN = "63 66 72 103 121 123 140 168 182 184 198 215 221 244 245 255 272 291 330 367 373 385 423 424 436 452"

LIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "backlight": lambda picture: picture * 0.35 + 70,  # a dim face under a veil of flare
    "candlelight": lambda picture: picture * (0.42, 0.24, 0.1) + np.random.default_rng(0).normal(0, 3, picture.shape),
    "black-and-white": lambda picture: np.dstack([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)] * 3),
}


class Reading(NamedTuple):
    closed: bool
    said: str | None  # None: no face was found
    ratio: float = math.nan
    blur: float = math.nan  # of the face, in hundredths of its width


def read(analysis: Analysis, closed: bool) -> Reading:
    if (face := largest(analysis)) is None:
        return Reading(closed, None)
    said = casts([Shot("", "", analysis)])[0].eyes[face]
    return Reading(closed, said, analysis["eyes"]["ratio"][face].max(), analysis["sharpness"]["face_blur"][face])


def report(name: str, readings: list[Reading]) -> None:
    found = [one for one in readings if one.said]
    unknown = sum(one.said == "unknown" for one in found)
    false_blinks = sum(one.said == "closed" and not one.closed for one in found)
    missed = sum(one.said == "open" and one.closed for one in found)
    blur = np.median([one.blur for one in found if not one.closed] or [math.nan])  # the open faces are of one source
    print(f"{name:18}{len(readings):6}{len(found):7}{unknown:9}{false_blinks:13}{missed:14}{blur:7.2f}")


def main() -> None:
    analyse = analyser(["eyes", "sharpness"])
    rows = [(row, picture) for row, picture in cew.labelled_faces("cew") if cew.split_of(row["group"]) == "test"]

    def readings(change: Callable[[np.ndarray], np.ndarray]) -> list[Reading]:
        frames = (Frame(change(picture).clip(0, 255).astype(np.uint8)) for _, picture in rows)
        return [read(analyse(frame), row["closed"] == "1") for frame, (row, _) in zip(frames, rows, strict=True)]

    print(f"{'':18} faces  found  unknown  false blink  missed blink   blur")
    plain = readings(lambda picture: picture)
    report("everyone", plain)
    for name, places in (("dark skin", DARK_SKIN), ("glasses", GLASSES), ("children", CHILDREN)):
        report(name, [plain[int(place)] for place in places.split()])
    awake = sorted((one for one in plain if not one.closed and one.ratio > 0), key=lambda one: one.ratio)
    report("narrowest eyes", awake[: len(awake) // 5])
    for name, change in LIGHTS.items():
        lit = readings(change)
        report(name, lit)
        report("  with dark skin", [lit[int(place)] for place in DARK_SKIN.split()])


if __name__ == "__main__":
    main()
