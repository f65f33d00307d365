"""Which way the people are: faces in the three cameras, and the vote over the last frames."""

import math
from collections import Counter, deque
from collections.abc import Sequence

import cv2
import numpy as np

from bridge.photos.frame import Frame
from bridge.robot.senses import FACE_CAMERAS
from bridge.robot.settings import RobotSettings
from bridge.submodels.faces.detector import Square, detect

WEIGHTS = ("face_detector",)
_SURE = 0.65  # the back of a head can score 0.55
_TILE = 1.1  # times the height, so that tiles overlap by about a face


def count_faces(pictures: Sequence[np.ndarray], smallest: float) -> list[int]:
    """For each picture. They are joined side by side, so a face across two cameras is found once, and whole."""
    height, width = pictures[0].shape[:2]
    joined = Frame(cv2.hconcat([cv2.resize(picture, (width, height)) for picture in pictures]))
    side = _TILE * height
    faces: list[Square] = []
    # The detector takes a square, and in one square around the whole strip a face would be four pixels wide.
    for x in np.linspace(side / 2, joined.width - side / 2, math.ceil(joined.width / height)):
        for sighting in detect(joined, Square(x, height / 2, side)):
            square = sighting.square
            if sighting.score >= _SURE and square.side >= smallest * height and not any(map(square.overlaps, faces)):
                faces.append(square)
    cameras = np.clip([int(face.x // width) for face in faces], 0, len(pictures) - 1).astype(int)
    return np.bincount(cameras, minlength=len(pictures)).tolist()


class Vote:
    def __init__(self, settings: RobotSettings) -> None:
        self._needed = settings.vote_frames
        self._leaders: deque[str | None] = deque(maxlen=settings.vote_window)

    def cast(self, counts: Sequence[int]) -> str | None:
        """The camera that has had the most faces often enough. A tie goes to the one that is ahead in the vote."""
        votes = Counter(self._leaders)
        most = [camera for camera, count in zip(FACE_CAMERAS, counts, strict=True) if count == max(counts) > 0]
        leader = max(most, key=votes.__getitem__, default=None)
        self._leaders.append(leader)
        if leader is None or self._leaders.count(leader) < self._needed:
            return None
        self._leaders.clear()
        return leader
