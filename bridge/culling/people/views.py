"""One good view of each person in a stack. The recogniser looks at that, and their other faces follow it."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.people.matching import Matcher
from bridge.culling.people.people import principals
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot

_RULES = RULES.recognition

# All that grouping knows of one face.
FACE = np.dtype(
    [
        ("box", "<f4", 4),
        ("counts", "?"),  # it is no bystander
        ("clarity", "<f4"),  # how well it can be recognised; from 1 it is clear
        ("view", "<i4"),  # which of its stack's views it follows
        ("leads", "?"),  # it is that view
        ("appearance", "<f2", 64),
        ("vector", "<f2", 128),
        ("spread", "<f2"),  # 0 without a vector
        ("stack", "S16"),
        ("person", "S16"),  # empty for nobody that we know
        ("key", "?"),
    ]
)


def wanted(stack: Sequence[Shot]) -> set[str]:
    """The ids of the photos that the recogniser has to see."""
    return {id for id, faces in faces_of(stack).items() if faces["leads"].any()}


def faces_of(stack: Sequence[Shot]) -> dict[str, np.ndarray]:
    """Each photo's faces, as yet without vector, stack or person."""
    found = {shot.id: np.zeros(0, FACE) for shot in stack}
    if not (peopled := [shot for shot in stack if len(shot.features.faces)]):
        return found
    matcher = Matcher([shot.features for shot in peopled])
    faces = np.zeros(len(matcher.frame_of), FACE)
    faces["box"] = np.concatenate([frame.faces.box for frame in matcher.frames]).clip(0, 1)
    persons = {shot: matcher.persons[matcher.faces_of(place)] for place, shot in enumerate(peopled)}
    faces["counts"] = np.isin(matcher.persons, list(principals(persons)))
    faces["clarity"] = np.concatenate([_clarity(frame) for frame in matcher.frames])
    faces["appearance"] = np.nan_to_num(np.concatenate([frame.appearance for frame in matcher.frames]))
    faces["view"] = _views(matcher, faces["clarity"])
    faces["leads"] = faces["view"] == np.arange(len(faces))
    return found | {shot.id: faces[matcher.faces_of(place)] for place, shot in enumerate(peopled)}


def _clarity(frame: PhotoFeatures) -> np.ndarray:
    faces, blur = frame.faces, np.nan_to_num(frame.sharpness.face_blur)
    pixels, turn = faces.widths * faces.frame.max(), (np.abs(faces.pose[:, :2]) / _RULES.clear_turn).max(axis=1)
    clear = (pixels >= _RULES.clear_width) & (turn < 1) & (faces.fit > _RULES.clear_fit) & (blur < _RULES.clear_blur)
    return clear + np.minimum(pixels / _RULES.full_width, 1) / (1 + turn**2 + (blur / _RULES.clear_blur) ** 2) * 0.99


def _views(matcher: Matcher, clarity: np.ndarray) -> np.ndarray:
    """For each face, the face that it follows. Frames are picked one by one, first the one that serves most people."""
    persons, views = matcher.persons, np.full(len(clarity), -1)
    needed = np.where(clarity >= 1, *_RULES.follows)
    while (waiting := views < 0).any():
        best = np.zeros(persons.max() + 1)
        np.maximum.at(best, persons[waiting], clarity[waiting])
        good = waiting & (clarity >= _RULES.nearly_best * best[persons])
        frame = np.bincount(matcher.frame_of, good * (1 + clarity)).argmax()
        for face in np.flatnonzero(good & (matcher.frame_of == frame)):
            views[waiting & (persons == persons[face]) & ~(matcher.likeness[face] < needed)] = face
            views[face] = face
    seen = np.isin(matcher.frame_of, matcher.frame_of[views])
    return np.where(seen & (clarity >= 1), np.arange(len(views)), views)  # their own vectors come at no cost


def face_at(faces: np.ndarray, x: float, y: float) -> int | None:
    """The nearest of the faces whose box holds this point."""
    low, high = faces["box"][:, :2], faces["box"][:, 2:]
    (holding,) = np.nonzero(((low <= (x, y)) & (high >= (x, y))).all(axis=1))
    return min(holding.tolist(), key=lambda face: np.hypot(*(low[face] + high[face]) / 2 - (x, y)), default=None)


def middle(box: Sequence[float]) -> tuple[float, float]:
    return round(float(box[0] + box[2]) / 2, 4), round(float(box[1] + box[3]) / 2, 4)
