"""Pairs of frames of which the first is the better.

Each pair has a `lead`: the log-odds that a photographer would choose the first. The leads are our assumptions about how
much each fault matters. What the fit learns is how to read those faults from the submodels' features.
"""

import csv
import functools
import itertools
import math
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from bridge.features import Analysis, Blur
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training import cew, degrade
from models.training.people import TRAINING_SITTERS, clip_frames, sitters_pose, sittings
from models.training.sets import photo_set, pictures

Analyse = Callable[[Frame], Analysis]

DOUBLED_BLUR, STOP_UNDER, STOP_OVER, DOUBLED_NOISE = 1.5, 1.1, 1.3, 0.7
CUT_FACE, BLINK, HALF_BLINK, LOOK_AWAY, SMILE = 1.2, 3.2, 1.5, 1.1, 1.7
CUT_CROWN, STOP_OF_SHADOW, FLARE, CHOSEN = 0.6, 0.6, 0.8, 1.2


class Pair(NamedTuple):
    better: Analysis
    worse: Analysis
    lead: float


def photos(each: int) -> Iterator[np.ndarray]:
    """Real photos, with and without people, from sets on which the ensemble is not measured."""
    people = photo_set("people-masks") / "photos"
    for folder in (people, photo_set("coco") / "images/train2017", photo_set("rated"), photo_set("temple")):
        paths = pictures(folder)
        for path in paths[:: max(1, len(paths) // each)][:each]:
            yield decode(path).fitted(1200)
    for path in pictures(people)[1::7][:each]:
        whole = decode(path).fitted(1200)
        yield np.ascontiguousarray(whole[: len(whole) // 2])


def degraded(analyse: Analyse, each: int) -> Iterator[Pair]:
    random = np.random.default_rng(0)
    for photo in photos(each):
        found = analyse(Frame(photo))
        for copy, lead in _copies(photo, found, random):
            # A burst is never framed twice alike, and the fit must learn which traits jump with that.
            top, left, bottom, right = (random.uniform(0, 0.03, 4) * (copy.shape[:2] * 2)).astype(int)
            yield Pair(found, analyse(Frame(np.ascontiguousarray(copy[top : -1 - bottom, left : -1 - right]))), lead)


def _copies(photo: np.ndarray, found: Analysis, random: np.random.Generator) -> Iterator[tuple[np.ndarray, float]]:
    """With one fault each, from barely visible to plain. A soft background is none."""
    height, width = photo.shape[:2]
    blur, under, over, noise = np.exp(random.uniform(*np.log([(0.6, 0.7, 0.7, 4), (3, 3, 2.5, 20)])))
    spread = blur * max(height, width) / 1000
    soft = degrade.defocus(photo, spread) if random.random() < 0.5 else degrade.shake(photo, spread, random)
    softness = DOUBLED_BLUR * math.log2(math.hypot(1, blur / Blur(*found["sharpness"]["sharpest"]).estimate))
    yield soft, softness
    yield degrade.expose(photo, -under), STOP_UNDER * under
    yield degrade.expose(photo, over), STOP_OVER * over
    yield degrade.add_noise(photo, noise, random), DOUBLED_NOISE * math.log2(1 + noise / 3)
    subject = cv2.dilate(found["subject"]["subject"], np.ones((3, 3))) / 255
    if found["subject"]["area"][0] > 0.05:
        yield degrade.blend(soft, photo, subject), softness
        yield degrade.blend(photo, soft, subject), 0.0
    if len(boxes := found["faces"]["box"]):
        box = boxes[np.argmax(boxes[:, 2] - boxes[:, 0])].clip(0, 1)
        left, top, right, bottom = (box * (width, height, width, height)).astype(int)
        missed = photo.copy()
        missed[top:bottom, left:right] = soft[top:bottom, left:right]
        yield missed, softness
        if random.random() < 0.5:
            yield np.ascontiguousarray(photo[:, left + (right - left) // 4 :]), CUT_FACE
        else:
            yield np.ascontiguousarray(photo[top:]), CUT_CROWN
        head = np.zeros((height, width), np.float32)
        cv2.circle(head, ((left + right) // 2, (top + bottom) // 2), int(right - left), 1.0, -1)
        head = cv2.resize(head, (60, 60), interpolation=cv2.INTER_AREA)
        yield degrade.blend(degrade.expose(photo, -under - 1), photo, head), STOP_OF_SHADOW * (under + 1)
        yield degrade.blend(photo // 2 + 125, photo, head), FLARE


def chosen(analyse: Analyse, sets: Collection[str]) -> Iterator[Pair]:
    """Real frames of one series, of which the first was preferred on a contact sheet. They are model-labelled."""
    read = functools.cache(lambda name, file: analyse(decode(photo_set(name) / file)))
    for name, better, worse in choices():
        if name in sets:
            yield Pair(read(name, better), read(name, worse), CHOSEN)


def choices() -> list[list[str]]:
    """The set, and the better and the worse file."""
    with Path(__file__).with_name("frame_choices.csv").open(encoding="utf-8") as table:
        return list(csv.reader(table))[1:]


def blinks(analyse: Analyse, clips: int) -> Iterator[Pair]:
    """A moment of a clip against the blink beside it. A blink is a dip in that face's own eye aspect ratio."""
    for clip in sorted(photo_set("blink-videos").glob("*.mp4"))[:clips]:
        frames = clip_frames(clip, 3)[:70]
        ratios = np.array([analyse(Frame(picture))["eyes"]["ratio"].ravel()[:2].sum() for picture in frames])
        ratios /= np.percentile(ratios, 70)
        wide = np.flatnonzero(ratios > 0.92)
        for blink in np.flatnonzero((ratios > 0) & (ratios < 0.7)):
            lead = BLINK if ratios[blink] < 0.58 else HALF_BLINK
            yield from _alone_and_in_company(analyse, frames[wide[np.abs(wide - blink).argmin()]], frames[blink], lead)


def turned_heads(analyse: Analyse, most: int) -> Iterator[Pair]:
    """Looking at the camera against looking away, up to where the face is lost."""
    for paths in itertools.islice(sittings(TRAINING_SITTERS, 90), most):
        by_pose = {sitters_pose(path): path for path in paths}
        ahead, *turned = (decode(by_pose[pose]).fitted(400) for pose in ((0, 0), (0, 30), (0, -45), (-30, 90)))
        for picture in turned:
            yield from _alone_and_in_company(analyse, ahead, picture, LOOK_AWAY)


def _alone_and_in_company(analyse: Analyse, better: np.ndarray, worse: np.ndarray, lead: float) -> Iterator[Pair]:
    """One blink spoils a group as much as a portrait."""
    for company in ([], [better[:, ::-1]] * 2):
        yield Pair(*(analyse(Frame(np.hstack([one, *company]))) for one in (better, worse)), lead)


def smiles(analyse: Analyse, most: int) -> Iterator[Pair]:
    """A smiling portrait against a straight-faced one."""
    kinds: dict[str, list[Analysis]] = {"0": [], "1": []}
    for row, picture in cew.labelled_faces("genki"):
        if len(kinds[row["smile"]]) < most:
            kinds[row["smile"]].append(analyse(Frame(picture)))
    return (Pair(smiling, straight, SMILE) for smiling, straight in zip(kinds["1"], kinds["0"], strict=False))
