"""Whether two frames show different people, as family formals and headshots before one backdrop do."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.grouping.likeness import exposure_stops
from bridge.culling.shot import Shot
from bridge.features import Analysis, Levels

SAME_PERSON = 0.75  # two `looks` less alike than this are two people
_TURNED = 0.005  # the likeness that one person loses with each degree of turn
_RELIT = 0.2  # and with each stop of exposure
_CHANGED = 1.0  # further apart than any stack reaches
_PERHAPS = 0.12  # one face fewer, but perhaps only turned away


def changes(shots: Sequence[Shot]) -> np.ndarray:
    """For each pair of frames, how much further apart their people make them."""
    result = np.zeros((len(shots), len(shots)), np.float32)
    peopled = [place for place, shot in enumerate(shots) if len(shot.analysis.get("people", {}).get("looks", ()))]
    if len(peopled) < 2:
        return result
    analyses = [shots[place].analysis for place in peopled]
    counts = np.array([len(one["people"]["looks"]) for one in analyses])
    starts = counts.cumsum() - counts
    looks = np.concatenate([one["people"]["looks"] for one in analyses]).astype(np.float32)
    poses = np.concatenate([one["faces"]["pose"][:, :2] for one in analyses])
    likeness = looks @ looks.T
    for angles in poses.T:
        likeness += _TURNED * np.minimum(np.abs(angles[:, None] - angles), 30)
    if "exposure" in analyses[0]:
        stops = exposure_stops(Levels(*np.transpose([one["exposure"]["frame"] for one in analyses]))).repeat(counts)
        likeness += _RELIT * np.clip(np.abs(stops[:, None] - stops) - 0.3, 0, 1.5)
    # For each face and each frame: is this face plain to see, with nobody like it there?
    unmatched = np.maximum.reduceat(likeness, starts, axis=1) < SAME_PERSON
    unmatched &= np.concatenate([_plain(one) for one in analyses])[:, None]
    has_stranger = np.logical_or.reduceat(unmatched, starts, axis=0)

    found = np.where(has_stranger & has_stranger.T, _CHANGED, 0.0)
    for larger, smaller in zip(*np.nonzero(has_stranger & ~has_stranger.T & (counts[:, None] > counts)), strict=True):
        extra = unmatched[starts[larger] : starts[larger] + counts[larger], smaller]
        left = _has_left(analyses[larger], extra, analyses[smaller])
        found[larger, smaller] = found[smaller, larger] = _CHANGED if left else _PERHAPS
    result[np.ix_(peopled, peopled)] = found
    return result


def _plain(analysis: Analysis) -> np.ndarray:
    """The faces whose description can be trusted: among the largest, towards the camera, and well recorded."""
    faces = analysis["faces"]
    widths = faces["box"][:, 2] - faces["box"][:, 0]
    plain = (widths > 0.55 * widths.max()) & (np.abs(faces["pose"][:, :2]) < 30).all(axis=1) & (faces["fit"] > 5)
    if "sharpness" in analysis:
        plain &= analysis["sharpness"]["face_blur"] < 3.5
    if "exposure" in analysis:
        levels = Levels(*analysis["exposure"]["faces"].T)
        plain &= (levels.middle < 0.98) & (levels.highlights > 0.12)
    return plain


def _has_left(larger: Analysis, extra: np.ndarray, smaller: Analysis) -> bool:
    """Whether the smaller group's mask is empty where an extra face stood, measured from those who stayed."""
    if "subject" not in smaller or extra.all():
        return False
    before, after = larger["faces"]["box"].reshape(-1, 2, 2), smaller["faces"]["box"].reshape(-1, 2, 2)
    stayed = before[~extra]
    after = after[np.argmax(larger["people"]["looks"][~extra] @ smaller["people"]["looks"].T, axis=1)]
    zoom = np.ptp(after, axis=1).mean(axis=0) / np.ptp(stayed, axis=1).mean(axis=0)
    mask = smaller["subject"]["person"]
    for box in (before[extra] - stayed.mean(axis=(0, 1))) * zoom + after.mean(axis=(0, 1)):
        box[1, 1] += box[1, 1] - box[0, 1]  # down to the chest, which stays when a head bows
        (left, top), (right, bottom) = np.maximum(box * mask.shape[::-1], 0).astype(int)
        there = mask[top : bottom + 1, left : right + 1]
        if there.size and there.mean() < 64:
            return True
    return False
