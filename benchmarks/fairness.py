"""Do faces, eyes and focus read the same for everyone and in any light? On faces that the eye net never trained on."""

import math
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.faces import largest
from benchmarks.people import skin_tones
from bridge.culling.choosing.judge import judge_stack
from bridge.culling.people.people import casts
from bridge.culling.scoring import profile
from bridge.culling.shot import Shot
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training import cew, ferplus
from models.training.analysing import analyser
from models.training.sets import SHARED, photo_set, pictures

ADDED_BLUR = 2.0  # hundredths of the face's width: enough to outweigh a picture's own


def lit(colour: tuple[float, float, float]) -> Callable[[np.ndarray], np.ndarray]:
    return lambda picture: picture * np.float32(colour) + cv2.randn(np.empty(picture.shape, np.float32), 0, (3,) * 3)


LIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as shot": lambda picture: picture,
    "backlight": lambda picture: picture * np.float32(0.35) + 70,  # a dim face under a veil of flare
    "candlelight": lambda picture: lit((0.85, 0.5, 0.2))(255 * (picture / np.float32(255)) ** 1.8),
    "dim candlelight": lit((0.42, 0.24, 0.1)),
    "red LEDs": lit((1.2, 0.15, 0.15)),
    "blue LEDs": lit((0.15, 0.2, 1.2)),
    "black-and-white": lambda picture: np.dstack([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)] * 3),
}


class Portrait(NamedTuple):
    picture: np.ndarray
    closed: bool
    groups: set[str]


class Reading(NamedTuple):
    closed: bool
    said: str | None  # None: no face was found
    ratio: float = math.nan
    blur: float = math.nan  # what the added blur reads as


def portraits() -> Iterator[Portrait]:
    labels = tomllib.loads(Path(__file__).with_name("fairness_groups.toml").read_text("utf-8"))

    def groups(name: str, place: int) -> set[str]:
        return {group for group, places in labels[name].items() if str(place) in places.split()}

    for name in ("cew", "genki"):
        faces = cew.labelled_faces(name)
        held_out = (face for face in faces if cew.split_of(face[0].get("group", face[0]["file"])) == "test")
        for place, (row, picture) in enumerate(held_out):
            if "left out" not in (own := groups(name, place)):
                yield Portrait(picture, row.get("closed") == "1", own if "dark skin" in own else own | {"lighter skin"})
    with np.load(SHARED / "faces" / "ferplus.npz") as data:
        for place, face in enumerate(data["images"][data["split"] == ferplus.TEST]):
            if own := groups("ferplus", place):  # they are cut tight, and only 48 pixels wide
                padded = cv2.resize(np.pad(face, 24, "edge"), (192, 192), interpolation=cv2.INTER_CUBIC)
                yield Portrait(np.dstack([padded] * 3), False, {f"small faces: {group}" for group in own})


def frame_in(light: str, picture: np.ndarray) -> Frame:
    return Frame(np.ascontiguousarray(LIGHTS[light](picture).clip(0, 255), np.uint8))


def faces() -> None:
    analyse, everyone = analyser(["eyes", "sharpness"]), list(portraits())

    def read(light: str, portrait: Portrait) -> Reading:
        analysis = analyse(frame_in(light, portrait.picture))
        if (face := largest(analysis)) is None:
            return Reading(portrait.closed, None)
        left, _, right, _ = analysis["faces"]["box"][face] * portrait.picture.shape[1]
        soft = cv2.GaussianBlur(portrait.picture, (0, 0), (right - left) * ADDED_BLUR / 100)
        known = {name: features for name, features in analysis.items() if name != "sharpness"}
        blur = analyse(frame_in(light, soft), known=known)["sharpness"]["face_blur"][face]
        said = casts([Shot("", "", analysis)])[0].eyes[face]
        return Reading(portrait.closed, said, analysis["eyes"]["ratio"][face].max(), blur)

    print(f"{'':34}faces  found  unknown  false blinks  missed blinks  blur of {ADDED_BLUR}")
    for light in LIGHTS:
        readings = [read(light, portrait) for portrait in everyone]
        groups = sorted(set().union(*(portrait.groups for portrait in everyone)))
        for group in groups if light == "as shot" else ("dark skin", "lighter skin"):
            members = [one for one, portrait in zip(readings, everyone, strict=True) if group in portrait.groups]
            report(f"{light}, {group}", members)
        awake = sorted((one for one in readings if not one.closed and one.ratio > 0), key=lambda one: one.ratio)
        report(f"{light}, narrowest fifth", awake[: len(awake) // 5])


def report(name: str, readings: list[Reading]) -> None:
    found = [one for one in readings if one.said]
    said, shut = Counter((one.closed, one.said) for one in found), sum(one.closed for one in found)
    unknown, blur = sum(one.said == "unknown" for one in found), np.median([one.blur for one in found])
    blinks = f"{said[False, 'closed']:7} of {len(found) - shut:3}{said[True, 'open']:8} of {shut:3}"
    print(f"{name:34}{len(readings):5}{len(found):7}{unknown:9}{blinks}{blur:8.2f}", flush=True)


def weddings() -> None:
    """Finished photos, each judged alone: none should be rejected in any light."""
    analyse, counts = analyser(), {light: Counter[str]() for light in LIGHTS}
    for path in pictures(photo_set("delivered"))[::2] + pictures(photo_set("wedding-stages"))[::2]:
        picture = decode(path).fitted(1600)
        for light, count in counts.items():
            (verdict,) = judge_stack([Shot("", "", analyse(frame_in(light, picture)))], "", profile.default())
            count.update([verdict.bucket.value, *verdict.faults], faces=len(verdict.faces))
    for light, count in counts.items():
        print(f"wedding photos, {light}: {dict(sorted(count.items()))}")


if __name__ == "__main__":
    faces()
    skin_tones()
    weddings()
