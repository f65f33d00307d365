"""Find every face at little cost: one look at the whole frame, then closer ones only where people may be missed."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from bridge.photos.frame import Frame
from bridge.submodels import face_detector, face_mesh
from bridge.submodels.face_detector import Sighting, Square
from bridge.submodels.face_mesh import Mesh

MOST_FACES = 150
_MOST_VIEWS = 40
_SMALL = 13  # in the detector's pixels; beside a face this small there may be others that it missed
_SMALLEST_VIEW = 1 / 7  # of the long edge; a face that needs more zoom is under 1% of the picture
_SMALLEST_FACE = 14  # in the frame's pixels
_PLAIN_SCORE, _PLAIN_MESH = 0.6, 8.0  # a face with both needs no second look
_MESH_WEIGHT = 0.04  # of presence, beside the detector's score
_HOPELESS, _ENOUGH = 0.3, 0.58


@dataclass(frozen=True)
class Found:
    square: Square
    mesh: Mesh
    confidence: float

    def repeats(self, other: "Found") -> bool:
        """A doubtful profile can be found twice, a little apart. Two people that close would face each other."""
        mine, theirs = self.square, other.square
        close = math.hypot(mine.x - theirs.x, mine.y - theirs.y) < 0.8 * max(mine.side, theirs.side)
        doubtful = close and min(self.mesh.presence, other.mesh.presence) < _PLAIN_MESH
        return mine.overlaps(theirs) or (doubtful and self.mesh.pose()[0] * other.mesh.pose()[0] > 0)


def search(frame: Frame, people: np.ndarray | None) -> list[Found]:
    """`people` is the person mask. Without one, any part of the picture may hold people."""
    whole = Square(frame.width / 2, frame.height / 2, max(frame.width, frame.height))
    finder = _Finder(frame)
    small = finder.look(whole)
    if not finder.faces and (people is None or people.mean() > 0.3):
        finder.look(Square(whole.x, whole.y, whole.side * 2))  # a face that fills the frame is too large to see

    views = deque(_closer_views(frame, whole, people, finder.faces, small))
    while views and finder.looks < _MOST_VIEWS and len(finder.faces) < MOST_FACES:
        view = views.popleft()
        small = finder.look(view)
        if small:
            views.extend(_closer_views(frame, view, people, finder.faces, small))
    return sorted(finder.faces, key=lambda face: face.square.x)


class _Finder:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.faces: list[Found] = []
        self.looks = 0
        self._refused: list[Sighting] = []

    def look(self, view: Square) -> list[Square]:
        """Add the new faces in `view`. Returns the faces there that are near the detector's limit."""
        self.looks += 1
        small = []
        for sighting in face_detector.detect(self.frame, view):
            if not self._is_known(sighting.square) and self._is_worth_checking(sighting):
                self._check(sighting)
            if sighting.seen_at < _SMALL and self._is_known(sighting.square):
                small.append(sighting.square)
        return small

    def _is_known(self, square: Square) -> bool:
        return any(square.overlaps(face.square) for face in self.faces)

    def _is_worth_checking(self, sighting: Sighting) -> bool:
        square = sighting.square
        inside = 0 <= square.x < self.frame.width and 0 <= square.y < self.frame.height
        tried = any(square.overlaps(old.square) and sighting.score < old.score + 0.1 for old in self._refused)
        room = len(self.faces) < MOST_FACES
        return inside and room and not tried and sighting.score > 0.27 and square.side >= _SMALLEST_FACE

    def _check(self, sighting: Sighting) -> None:
        face = _confirmed(self.frame, sighting)
        if face is None:
            self._refused.append(sighting)
            return
        twin = next((known for known in self.faces if face.repeats(known)), None)
        if twin is None or face.confidence > twin.confidence:
            self.faces = [known for known in self.faces if known is not twin] + [face]


def _confirmed(frame: Frame, first: Sighting) -> Found | None:
    """Hands and foliage can fool the detector and true profiles puzzle the mesh, so both have a say."""
    square, mesh = first.square, face_mesh.fit(frame, first.square)
    evidence = first.score + _MESH_WEIGHT * mesh.presence
    if evidence < _HOPELESS:
        return None
    if not (first.score > _PLAIN_SCORE and mesh.presence > _PLAIN_MESH):
        close_up = Square(square.x, square.y, square.side * 4, square.roll)
        again = next((one for one in face_detector.detect(frame, close_up) if one.square.overlaps(square)), None)
        if again is None:
            return None
        square, mesh = again.square, face_mesh.fit(frame, again.square)
        evidence = (evidence + again.score + _MESH_WEIGHT * mesh.presence) / 2
    if evidence < _ENOUGH:
        return None
    # The mesh lands well only when the face is framed as it expects, so it is fitted until it agrees with its frame.
    for _ in range(3):
        if mesh.presence < 0 or mesh.square().matches(square):
            break
        refitted = face_mesh.fit(frame, mesh.square())
        if refitted.presence < min(mesh.presence, _PLAIN_MESH):
            break
        square, mesh = mesh.square(), refitted
    return Found(mesh.square() if mesh.presence > _PLAIN_MESH else square, mesh, min(1.0, evidence))


def _closer_views(
    frame: Frame, view: Square, people: np.ndarray | None, faces: list[Found], small: list[Square]
) -> list[Square]:
    """Squares that enlarge the parts of `view` where there are people whom the faces found do not account for."""
    if view.side / 2 < max(_SMALLEST_VIEW * max(frame.width, frame.height), face_detector.SIZE * 0.6):
        return []
    doubt = _unexplained(frame, view, people, faces, small)
    cell = frame.width / doubt.shape[1]
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(doubt)
    views: list[Square] = []
    for label in sorted(range(1, count), key=lambda one: -boxes[one, cv2.CC_STAT_AREA]):
        left, top, width, height, area = boxes[label] * cell
        # A standing person is about eight faces tall, so this side shows their face at a size the detector likes.
        side = float(np.clip(1.6 * height, view.side / 4, view.side / 2))
        if area * cell < (view.side / 30) ** 2:
            continue
        for x in _centres(left, width, side):
            for y in _centres(top - side / 16, height + side / 16, side):
                window = _cells(Square(x, y, side * 0.8), cell)
                if (labels[window] == label).any() and doubt[window].any():
                    views.append(Square(x, y, side))
                    doubt[window] = 0
    return views


def _unexplained(
    frame: Frame, view: Square, people: np.ndarray | None, faces: list[Found], small: list[Square]
) -> np.ndarray:
    scale = 64 / max(frame.width, frame.height)
    size = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
    cell = frame.width / size[0]
    doubt = np.ones(size[::-1], np.uint8) if people is None else (cv2.resize(people, size) > 0.35).astype(np.uint8)
    for square in small:
        doubt[_cells(Square(square.x, square.y, square.side * 5), cell)] = 1
    for face in faces:
        if face.square.side * face_detector.SIZE / view.side >= _SMALL:
            # A face seen well accounts for its own body, and a neighbour's face would have been seen too.
            x, y, side = face.square.x, face.square.y, face.square.side
            doubt[_cells(Square(x, y + side * 2, side * 7), cell)] = 0
            doubt[_cells(Square(x, y + side * 7, side * 7), cell)] = 0
    inside = np.zeros_like(doubt)
    inside[_cells(view, cell)] = 1
    return doubt & inside


def _centres(start: float, length: float, side: float) -> np.ndarray:
    """Along one axis, with enough overlap that every face lies whole in some view."""
    usable = side * 0.8
    count = math.ceil(length / usable)
    return start + (np.arange(count) + 0.5) * (length / count)


def _cells(square: Square, cell: float) -> tuple[slice, slice]:
    def span(middle: float) -> slice:
        return slice(*(max(0, round((middle + half) / cell)) for half in (-square.side / 2, square.side / 2)))

    return span(square.y), span(square.x)
