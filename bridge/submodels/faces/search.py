"""Find every face at little cost: one look at the whole frame, then closer ones only where people may be missed."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from bridge.photos.frame import Frame
from bridge.submodels.faces import detector
from bridge.submodels.faces.check import Found, confirmed
from bridge.submodels.faces.detector import Sighting, Square

MOST_FACES = 150
_MOST_VIEWS = 100
_SMALLEST_FACE = 14  # in the frame's pixels
_FIRST_VIEW, _SECOND_VIEW, _WIDE_VIEW = 11, 7.5, 14  # in face widths
_GROUP = 5
_CLOSE_UP = 0.15  # of the long edge; beside a face this wide, one that the first look misses is a bystander
_CELLS = 64  # along the long edge, for the map of where people are


def search(frame: Frame, people: np.ndarray | None) -> list[Found]:
    """`people` is the person mask. Without one, any part of the picture may hold people."""
    finder = _Finder(frame)
    whole = Square(frame.width / 2, frame.height / 2, max(frame.width, frame.height))
    finder.look(whole)
    if not finder.faces and (people is None or people.mean() > 0.3):
        finder.look(whole, detector.SIZE // 2)  # a face that fills the frame is too large to see
    finder.look_beside_faces()
    close_up = any(face.square.side > _CLOSE_UP * whole.side for face in finder.faces)
    for view in () if close_up else _unexplained_people(frame, people, finder.faces):
        finder.look(view)
        finder.look_beside_faces()
    if len(finder.faces) >= _GROUP:
        finder.look_beside_faces(_WIDE_VIEW, reach=6)  # the next row, or those who stand apart
        finder.look_beside_faces(_SECOND_VIEW)  # in a crowd each look misses some, and at another size it misses others
    return sorted(finder.faces, key=lambda face: face.square.x)


class _Finder:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.faces: list[Found] = []
        self._views: list[Square] = []
        self._refused: list[Sighting] = []

    def look(self, view: Square, size: int = detector.SIZE) -> None:
        if len(self._views) < _MOST_VIEWS:
            self._views.append(view)
            for sighting in detector.detect(self.frame, view, size):
                if self._is_worth_checking(sighting):
                    self._check(sighting)

    def look_beside_faces(self, widths: float = _FIRST_VIEW, reach: float = 0) -> None:
        """People stand together, so one small face leads to the next. `widths` and `reach` are in face widths."""
        for face in self.faces:  # the list grows as we go
            x, y, side = face.square.x, face.square.y, face.square.side
            for across, down in ((0, 0), (-reach, 0), (reach, 0), (0, -reach), (0, reach)):
                spot = Square(x + across * side, y + down * side, 4 * side)
                if self._is_inside(spot) and not self._has_seen(spot, 1.35 * widths * side):
                    self.look(Square(spot.x, spot.y, widths * side))

    def _has_seen(self, spot: Square, widest: float) -> bool:
        left, top = max(1, spot.x - spot.side / 2), max(1, spot.y - spot.side / 2)
        right = min(self.frame.width - 1, spot.x + spot.side / 2)
        bottom = min(self.frame.height - 1, spot.y + spot.side / 2)
        return any(
            2 * max(view.x - left, right - view.x, view.y - top, bottom - view.y) <= view.side <= widest
            for view in self._views
        )

    def _is_inside(self, square: Square) -> bool:
        return 0 <= square.x < self.frame.width and 0 <= square.y < self.frame.height

    def _is_worth_checking(self, sighting: Sighting) -> bool:
        square = sighting.square
        if sighting.score < 0.27 or square.side < _SMALLEST_FACE or len(self.faces) >= MOST_FACES:
            return False
        tried = any(square.overlaps(old.square) and sighting.score < old.score + 0.1 for old in self._refused)
        return self._is_inside(square) and not tried and not any(square.overlaps(face.square) for face in self.faces)

    def _check(self, sighting: Sighting) -> None:
        face = confirmed(self.frame, sighting)
        if face is None:
            self._refused.append(sighting)
            return
        twin = next((known for known in self.faces if face.repeats(known)), None)
        if twin is None:
            self.faces.append(face)
        elif face.confidence > twin.confidence:
            self.faces[[known is twin for known in self.faces].index(True)] = face


def _unexplained_people(frame: Frame, people: np.ndarray | None, faces: list[Found]) -> Iterator[Square]:
    """Views of the people whom no face accounts for. `faces` grows meanwhile, and each one spares further views."""
    long_edge = max(frame.width, frame.height)
    if long_edge < 1.2 * detector.SIZE:
        return
    cell = long_edge / _CELLS
    size = max(1, round(frame.width / cell)), max(1, round(frame.height / cell))
    doubt = np.ones(size[::-1], np.uint8) if people is None else (cv2.resize(people, size) > 0.3).astype(np.uint8)
    _explain(doubt, faces, cell)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(doubt)
    for label in sorted(range(1, count), key=lambda one: -boxes[one, cv2.CC_STAT_AREA]):
        left, top, width, height = boxes[label, :4] * cell
        # A standing person is about eight faces tall, and a wide mass of people may be several rows of them.
        side = float(np.clip(height * (1.6 if width < 2 * height else 1), long_edge / 6, long_edge / 2))
        for y in _centres(top - side / 16, height + side / 16, side):
            for x in _centres(left, width, side):
                window = _cells(Square(x, y, side * 0.8), cell)
                if np.count_nonzero(doubt[window] & (labels[window] == label)) >= 4:
                    doubt[window] = 0
                    yield Square(x, y, side)
                    _explain(doubt, faces, cell)


def _explain(doubt: np.ndarray, faces: list[Found], cell: float) -> None:
    """A face accounts for its own body, and for the neighbours that were looked for beside it."""
    for face in faces:
        x, y, side = face.square.x, face.square.y, face.square.side
        for below in (2, 7):
            doubt[_cells(Square(x, y + side * below, side * 7), cell)] = 0


def _centres(start: float, length: float, side: float) -> np.ndarray:
    """Along one axis, with enough overlap that every face lies whole in some view."""
    usable = side * 0.8
    count = math.ceil(length / usable)
    return start + (np.arange(count) + 0.5) * (length / count)


def _cells(square: Square, cell: float) -> tuple[slice, slice]:
    def span(middle: float) -> slice:
        return slice(*(max(0, round((middle + half) / cell)) for half in (-square.side / 2, square.side / 2)))

    return span(square.y), span(square.x)
