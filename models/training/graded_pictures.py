"""Photos and crops of them, model-labelled from contact sheets as good or bad (picture_labels.csv).

A good picture has its people well placed, with whole heads and presentable faces.
"""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels.papers.picture_quality import MAP_SIZE, extremes, face_map
from models.training.analysing import analyser
from models.training.sets import SHARED, photo_set

TRAINING_SETS = ("historical", "coco", "people-masks")
HELD_OUT_SHOOTS = ("engagement", "delivered", "wedding-stages", "group-blinks")


@dataclass
class Pictures:
    maps: np.ndarray
    greys: np.ndarray  # the pictures themselves, at the size of the maps
    extremes: np.ndarray
    good: np.ndarray
    qualities: np.ndarray  # a row a picture, padded with NaN

    @property
    def face_counts(self) -> np.ndarray:
        return np.isfinite(self.qualities).sum(1)


def graded_pictures(sets: Collection[str]) -> Pictures:
    """Those of these sets in which a face is found."""
    with Path(__file__).with_name("picture_labels.csv").open(encoding="utf-8") as table:
        labels = [row for row in csv.DictReader(table) if row["set"] in sets]
    analyse, rows, qualities = analyser(["face_quality"]), [], []
    for (name, file), crops in groupby(labels, lambda row: (row["set"], row["file"])):
        whole = decode((SHARED / "photos" / name if name == "historical" else photo_set(name)) / file).fitted(1600)
        for crop in crops:
            box = np.array([float(crop[edge]) for edge in ("left", "top", "right", "bottom")])
            left, top, right, bottom = np.rint(box * (whole.shape[1::-1] * 2)).astype(int)
            frame = Frame(np.ascontiguousarray(whole[top:bottom, left:right]))
            analysis = analyse(frame)
            boxes, quality = analysis["faces"]["box"], analysis["face_quality"]["quality"]
            if len(boxes):
                grey = cv2.cvtColor(frame.resized(*MAP_SIZE[::-1]), cv2.COLOR_RGB2GRAY)
                rows.append((face_map(boxes, quality)[None], grey[None], extremes(boxes), crop["good"] == "1"))
                qualities.append(quality)
    most = max(map(len, qualities))
    padded = np.array([np.pad(row, (0, most - len(row)), constant_values=np.nan) for row in qualities])
    return Pictures(*map(np.array, zip(*rows, strict=True)), padded)
