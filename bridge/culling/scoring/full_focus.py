"""Focus at 100%: which frames of a stack are worth that look, and how much softer each proved than its rivals."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from bridge.culling.people.people import Cast
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot

_RULES = RULES.full_focus


def competing(stack: Sequence[Shot], people: Sequence[Cast], logits: Sequence[float]) -> set[str]:
    """The ids of the frames that are close to winning by their first scores, and whose files can show more."""
    able = [place for place, shot in enumerate(stack) if people[place].counts.any() and has_more_to_show(shot)]
    ranked = sorted(able, key=lambda place: -logits[place])[: _RULES.most]
    best = max(logits, default=0)
    close = [
        place
        for rank, place in enumerate(ranked)
        if best - logits[place] <= (_RULES.second if rank < 2 else _RULES.others)
    ]
    return {stack[place].id for place in close} if len(close) > 1 else set()


def softer(stack: Sequence[Shot], people: Sequence[Cast]) -> np.ndarray:
    """For each frame, by how many doublings of blur its eyes are softer than in its sharpest rival. 0 if unknown."""
    behind = np.zeros(len(stack))
    measured = [place for place, shot in enumerate(stack) if shot.features.full_focus.edge > 0]
    for mine, theirs in permutations(measured, 2):
        gap = _gap(stack[mine], people[mine], stack[theirs], people[theirs])
        if gap > _RULES.noise:
            behind[mine] = max(behind[mine], gap)
    return behind


def has_more_to_show(shot: Shot) -> bool:
    faces = shot.features.faces
    return len(faces) > 0 and not faces.full_edge < _RULES.least_gain * faces.frame.max()


def _gap(shot: Shot, cast: Cast, rival: Shot, rival_cast: Cast) -> float:
    """Each person against themselves, and the larger faces count for more."""
    mine, theirs = np.nonzero(cast.counts[:, None] & (cast.person[:, None] == rival_cast.person))
    blur, rival_blur = (one.features.full_focus for one in (shot, rival))
    faces, rival_faces = shot.features.faces, rival.features.faces
    in_pixels = np.log2(np.maximum(blur.blur[mine], _RULES.sharp) / np.maximum(rival_blur.blur[theirs], _RULES.sharp))
    # A face that has come closer has wider edges and is no softer for that. Only what holds both ways counts.
    larger = np.log2(faces.widths[mine] * blur.edge / (rival_faces.widths[theirs] * rival_blur.edge))
    gaps = np.median([in_pixels, in_pixels - larger, np.zeros(len(mine))], axis=0)
    alike = (np.abs(faces.pose[mine, :2] - rival_faces.pose[theirs, :2]) < _RULES.same_turn).all(axis=1)
    alike &= ~(np.abs(cast.closed[mine] - rival_cast.closed[theirs]) > _RULES.same_lids) & np.isfinite(gaps)
    return float(np.average(gaps[alike], weights=cast.weight[mine][alike])) if alike.any() else 0.0
