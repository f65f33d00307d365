"""The photos from which the subject mask learns, and those on which it is scored."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from bridge.photos.decode import decode
from models.training.cew import labelled_faces
from models.training.sets import SHARED, photo_set, pictures

_PERSON = 1
_DINING_TABLE = 67  # a "thing" to COCO, but a backdrop to a photographer
_FLOWERS_AND_FOOD = (119, 122, 196)  # "stuff" to COCO


@dataclass
class Masked:
    source: str
    picture: np.ndarray  # RGB
    masks: np.ndarray | None = None  # rows, columns, then people and prominent objects, each 0 or 255


def _read(path: Path) -> np.ndarray:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)


def coco(split: str) -> Iterator[Masked]:
    """`train`, or `val`, which is kept for scoring."""
    folder = photo_set("coco")
    labels = folder / "panoptic_segmentation" / "annotations" / f"panoptic_{split}2017"
    index = json.loads(labels.with_suffix(".json").read_bytes())
    things = {kind["id"] for kind in index["categories"] if kind["isthing"]}
    kinds = things.union(_FLOWERS_AND_FOOD) - {_PERSON, _DINING_TABLE}
    for entry in index["annotations"]:
        ids = _read(labels / entry["file_name"]) @ np.array([1, 256, 256**2])
        people = [part["id"] for part in entry["segments_info"] if part["category_id"] == _PERSON]
        areas = {part["id"]: part["area"] for part in entry["segments_info"] if part["category_id"] in kinds}
        prominent = [one for one, area in areas.items() if area >= max(areas.values()) / 5]
        masks = np.dstack([np.isin(ids, people), np.isin(ids, prominent)]) * np.uint8(255)
        path = (folder / "images" / f"{split}2017" / entry["file_name"]).with_suffix(".jpg")
        yield Masked("coco", _read(path), masks)


def training_photos() -> Iterator[Masked]:
    """Those without masks are for the teacher to label."""
    yield from coco("train")
    folder = photo_set("people-masks")
    for path in pictures(folder / "photos"):
        person = loadmat(folder / "annotations" / "pixel-level" / f"{path.stem}.mat")["groundtruth"] > 0
        yield Masked("people", _read(path), np.dstack([person, np.zeros_like(person)]) * np.uint8(255))
    for path in pictures(SHARED / "photos" / "historical"):
        yield Masked("historical", _read(path))
    for path in pictures(photo_set("rated")) + pictures(photo_set("temple")):
        yield Masked("travel", decode(path).fitted(480))
    for path in pictures(photo_set("scenes"))[::8]:
        yield Masked("scenes", _read(path))
    for _, picture in islice(labelled_faces("genki"), 0, None, 12):
        yield Masked("heads", picture)
