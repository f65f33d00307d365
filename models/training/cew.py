"""Closed Eyes in the Wild, split by person so that training, tuning and testing never share one."""

import csv
import tarfile
import zlib
from collections.abc import Iterator

import cv2
import numpy as np

from bridge.features import Features
from bridge.photos.frame import Frame
from bridge.submodels.faces import landmarks
from models.training.sets import SHARED


def split_of(group: str) -> str:
    share = zlib.crc32(group.encode()) % 10
    return "test" if share < 2 else "validation" if share < 3 else "train"


def labelled_faces(name: str) -> Iterator[tuple[dict[str, str], np.ndarray]]:
    """Each row of the table of the set `name` (cew or genki), with its RGB picture."""
    with (SHARED / "faces" / f"{name}.csv").open(encoding="utf-8") as table:
        rows = {row["file"]: row for row in csv.DictReader(table)}
    with tarfile.open(SHARED / "faces" / f"{name}.tar") as archive:
        for member in archive:
            if member.name in rows and (file := archive.extractfile(member)):
                yield rows[member.name], cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_COLOR_RGB)


def main_face(frame: Frame) -> Features | None:
    """The `faces` features of the one face that a portrait is about."""
    found = landmarks.measure(frame, {"subject": {"person": np.full((2, 2), 255, np.uint8)}})
    if not len(found["box"]):
        return None
    boxes = found["box"]
    best = np.argmax(boxes[:, 2] - boxes[:, 0] - np.abs((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5).sum(axis=1))
    return {name: array if name in ("frame", "full_edge") else array[[best]] for name, array in found.items()}
