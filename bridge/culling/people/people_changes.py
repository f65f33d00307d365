"""Whether two frames show different people, as family formals and headshots before one backdrop do."""

from collections.abc import Sequence

import numpy as np

from bridge.culling.grouping.likeness import exposure_stops
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot


def changes(shots: Sequence[Shot]) -> np.ndarray:
    """For each pair of frames, how much further apart their people make them."""
    result = np.zeros((len(shots), len(shots)), np.float32)
    peopled = [place for place, shot in enumerate(shots) if np.isfinite(shot.features.appearance).any()]
    if len(peopled) < 2:
        return result
    frames = [shots[place].features for place in peopled]
    counts = np.array([len(one.faces) for one in frames])
    starts = counts.cumsum() - counts
    looks = np.concatenate([one.appearance for one in frames])
    poses = np.concatenate([one.faces.pose[:, :2] for one in frames])
    likeness = looks @ looks.T
    for angles in poses.T:
        likeness += RULES.matching.turned * np.minimum(np.abs(angles[:, None] - angles), 30)
    stops = np.nan_to_num([exposure_stops(one.exposure.frame) for one in frames]).repeat(counts)
    likeness += RULES.matching.relit * np.clip(np.abs(stops[:, None] - stops) - 0.3, 0, 1.5)
    # For each face and each frame: is this face plain to see, with nobody like it there?
    unmatched = np.maximum.reduceat(likeness, starts, axis=1) < RULES.matching.same_person
    unmatched &= np.concatenate([_plain(one) for one in frames])[:, None]
    has_stranger = np.logical_or.reduceat(unmatched, starts, axis=0)

    found = np.where(has_stranger & has_stranger.T, RULES.matching.changed, 0.0)
    for larger, smaller in zip(*np.nonzero(has_stranger & ~has_stranger.T & (counts[:, None] > counts)), strict=True):
        extra = unmatched[starts[larger] : starts[larger] + counts[larger], smaller]
        left = _has_left(frames[larger], extra, frames[smaller])
        found[larger, smaller] = found[smaller, larger] = (
            RULES.matching.changed if left else RULES.matching.perhaps_changed
        )
    result[np.ix_(peopled, peopled)] = found
    return result


def _plain(frame: PhotoFeatures) -> np.ndarray:
    """The faces whose description can be trusted: among the largest, towards the camera, and well recorded."""
    faces, levels = frame.faces, frame.exposure.faces
    plain = (faces.widths > 0.55 * faces.widths.max()) & (np.abs(faces.pose[:, :2]) < 30).all(axis=1) & (faces.fit > 5)
    return plain & ~((frame.sharpness.face_blur >= 3.5) | (levels.middle >= 0.98) | (levels.highlights <= 0.12))


def _has_left(larger: PhotoFeatures, extra: np.ndarray, smaller: PhotoFeatures) -> bool:
    """Whether the smaller group's mask is empty where an extra face stood, measured from those who stayed."""
    if extra.all():
        return False
    before, after = larger.faces.box.reshape(-1, 2, 2), smaller.faces.box.reshape(-1, 2, 2)
    stayed = before[~extra]
    after = after[np.argmax(larger.appearance[~extra] @ smaller.appearance.T, axis=1)]
    zoom = np.ptp(after, axis=1).mean(axis=0) / np.ptp(stayed, axis=1).mean(axis=0)
    mask = smaller.subject.person
    for box in (before[extra] - stayed.mean(axis=(0, 1))) * zoom + after.mean(axis=(0, 1)):
        box[1, 1] += box[1, 1] - box[0, 1]  # down to the chest, which stays when a head bows
        (left, top), (right, bottom) = np.maximum(box * mask.shape[::-1], 0).astype(int)
        there = mask[top : bottom + 1, left : right + 1]
        if there.size and there.mean() < 64:
            return True
    return False
