"""Pairs of frames of which the first is the better."""

import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np

from bridge.features import Analysis
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training import cew, degrade
from models.training.people import TRAINING_SITTERS, clip_frames, sittings
from models.training.sets import photo_set, pictures

Analyse = Callable[[Frame], Analysis]
Pair = tuple[Analysis, Analysis]


def photos(each: int) -> Iterator[np.ndarray]:
    """Real photos, with and without people, from sets that nothing is measured on."""
    folders = photo_set("people-masks") / "photos", photo_set("coco") / "images/train2017"
    for folder in (*folders, photo_set("rated"), photo_set("temple")):
        paths = pictures(folder)
        for path in paths[:: max(1, len(paths) // each)][:each]:
            yield decode(path).fitted(1200)
    for path in pictures(photo_set("people-masks") / "photos")[1::7][:each]:
        whole = decode(path).fitted(1200)
        yield np.ascontiguousarray(whole[: len(whole) // 2])


def degraded(photo: np.ndarray, found: Analysis, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Copies with one fault each, from barely visible to plain."""
    height, width = photo.shape[:2]
    spread = max(height, width) / 1000 * float(np.exp(random.uniform(np.log(0.6), np.log(3))))
    soft = degrade.defocus(photo, spread) if random.random() < 0.5 else degrade.shake(photo, spread, random)
    yield soft
    yield degrade.expose(photo, -random.uniform(0.7, 3))
    yield degrade.expose(photo, random.uniform(0.7, 2.5))
    yield degrade.add_noise(photo, random.uniform(4, 20), random, grain=random.choice([0, 0.6]))
    if len(boxes := found["faces"]["box"]):
        box = boxes[np.argmax(boxes[:, 2] - boxes[:, 0])].clip(0, 1)
        left, top, right, bottom = (box * (width, height, width, height)).astype(int)
        missed = photo.copy()
        missed[top:bottom, left:right] = soft[top:bottom, left:right]
        yield missed
        if random.random() < 0.5:  # the edge runs through the face
            yield np.ascontiguousarray(photo[:, left + (right - left) // 4 :])
    elif found["subject"]["area"][0] > 0.05:
        yield degrade.blend(soft, photo, found["subject"]["subject"] / 255)


def blinks(analyse: Analyse, clips: int) -> Iterator[Pair]:
    """A moment of a clip against the blink after it. A blink is a dip in that face's own eye aspect ratio."""
    for clip in sorted(photo_set("blink-videos").glob("*.mp4"))[:clips]:
        frames = [analyse(Frame(picture)) for picture in clip_frames(clip, 3)[:70]]
        frames = [one for one in frames if len(one["faces"]["box"]) == 1 and one["eyes"]["readable"].all()]
        ratios = np.array([one["eyes"]["ratio"].mean() for one in frames])
        usual = np.percentile(ratios, 70) if frames else 0
        wide = np.flatnonzero(ratios > 0.92 * usual)
        for blink in np.flatnonzero(ratios < 0.7 * usual):
            yield frames[wide[np.abs(wide - blink).argmin()]], frames[blink]


def turned_heads(analyse: Analyse, most: int) -> Iterator[Pair]:
    """Looking at the camera against looking away, up to where the face is lost."""
    for paths in itertools.islice(sittings(TRAINING_SITTERS, 90), most):
        by_pose = {tuple(map(int, re.findall(r"[+-]\d+", path.stem))): path for path in paths}
        ahead = analyse(decode(by_pose[0, 0]))
        for pose in ((0, 30), (0, -45), (-30, 0), (-30, 90)):
            yield ahead, analyse(decode(by_pose[pose]))


def smiles(analyse: Analyse, most: int) -> Iterator[Pair]:
    """A smiling portrait against a straight-faced one."""
    kinds: dict[str, list[Analysis]] = {"0": [], "1": []}
    for row, picture in cew.labelled_faces("genki"):
        if len(kinds[row["smile"]]) < most:
            kinds[row["smile"]].append(analyse(Frame(picture)))
    return zip(kinds["1"], kinds["0"], strict=False)
