"""Decide whether what the detector saw is a face, and settle its landmarks."""

import math
from dataclasses import dataclass

from bridge.photos.frame import Frame
from bridge.submodels.faces import detector
from bridge.submodels.faces import mesh as face_mesh
from bridge.submodels.faces.detector import Sighting, Square
from bridge.submodels.faces.mesh import Mesh

_PLAIN_SCORE, _PLAIN_MESH = 0.6, 8.0  # a face with both needs no second look
_MESH_WEIGHT = 0.04  # of presence, beside the detector's score
_CLOSE_SIZE, _CLOSE_FACE = 128, 48  # pixels of the second look, and of the face in it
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
        return mine.overlaps(theirs) or (doubtful and self.mesh.pose[0] * other.mesh.pose[0] > 0)


def confirmed(frame: Frame, first: Sighting) -> Found | None:
    """Hands and foliage can fool the detector and true profiles puzzle the mesh, so both have a say."""
    square, mesh = first.square, face_mesh.fit(frame, first.square)
    evidence = first.score + _MESH_WEIGHT * mesh.presence
    if evidence < _HOPELESS:
        return None
    if not (first.score > _PLAIN_SCORE and mesh.presence > _PLAIN_MESH):
        close_up = Square(square.x, square.y, square.side * _CLOSE_SIZE / _CLOSE_FACE, square.roll)
        again = next(
            (one for one in detector.detect(frame, close_up, _CLOSE_SIZE) if one.square.overlaps(square)), None
        )
        if again is None:
            return None
        square, mesh = again.square, face_mesh.fit(frame, again.square)
        evidence = (evidence + again.score + _MESH_WEIGHT * mesh.presence) / 2
    if evidence < _ENOUGH:
        return None
    # The mesh lands well only when the face is framed as it expects, so it is fitted until it agrees with its frame.
    for _ in range(3):
        if mesh.presence < 0 or mesh.square.matches(square):
            break
        refitted = face_mesh.fit(frame, mesh.square)
        if refitted.presence < min(mesh.presence, _PLAIN_MESH):
            break
        square, mesh = mesh.square, refitted
    return Found(mesh.square if mesh.presence > _PLAIN_MESH else square, mesh, min(1.0, evidence))
