"""Who is who from one frame to the next, by head and clothes. It needs no face recognition."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bridge.culling.grouping.likeness import exposure_stops
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES


class Matcher:
    """The faces of some frames, one after another. Each frame has at least one."""

    def __init__(self, frames: Sequence[PhotoFeatures]) -> None:
        self.frames = frames
        self.counts = np.array([len(one.faces) for one in frames])
        self.starts = self.counts.cumsum() - self.counts
        self.frame_of = np.arange(len(frames)).repeat(self.counts)

    def faces_of(self, frame: int) -> slice:
        return slice(self.starts[frame], self.starts[frame] + self.counts[frame])

    @cached_property
    def likeness(self) -> np.ndarray:
        """For each two faces, allowing for what a turn or another exposure costs. NaN if they are not described."""
        rules, looks = RULES.matching, np.concatenate([one.appearance for one in self.frames])
        likeness = looks @ looks.T
        for angles in np.concatenate([one.faces.pose[:, :2] for one in self.frames]).T:
            likeness += rules.turned * np.minimum(np.abs(angles[:, None] - angles), rules.most_turned)
        stops = np.nan_to_num([exposure_stops(one.exposure.frame) for one in self.frames]).repeat(self.counts)
        likeness += rules.relit * (np.abs(stops[:, None] - stops).clip(*rules.relit_stops) - rules.relit_stops[0])
        return likeness

    @cached_property
    def strangers(self) -> np.ndarray:
        """For each two faces, whether the first is plain to see and is not the second."""
        rules, plain = RULES.matching, np.concatenate([_plain(one) for one in self.frames])
        in_group = (np.bincount(self.frame_of, plain) >= rules.group)[self.frame_of]
        needed = rules.same_person + rules.group_stricter * (in_group[:, None] | in_group)
        return (self.likeness < needed) & plain[:, None]

    @cached_property
    def persons(self) -> np.ndarray:
        """Each face's number: the best matches first, and each person at most once a frame."""
        rules, places = RULES.matching, np.concatenate([one.faces.middles for one in self.frames])
        persons = np.full(len(places), -1)
        last: list[int] = []  # the face with which each person was last seen
        for number, frame in enumerate(self.frames):
            here, row = self.faces_of(number), persons[self.faces_of(number)]
            if last:
                widths = frame.faces.box[:, 2:3] - frame.faces.box[:, :1]
                moved = np.linalg.norm(places[here, None] - places[last], axis=2) / widths / rules.stayed_reach
                stayed, earlier = np.exp(-(moved**2) / 2), persons[: here.start] == np.arange(len(last))[:, None]
                likeness = self.likeness[here, : here.start] @ earlier.T / earlier.sum(axis=1)
                match = np.where(np.isnan(likeness), 1.2 * stayed, likeness + rules.stayed * stayed)
                while match.max() > rules.same_person:
                    face, person = divmod(int(match.argmax()), match.shape[1])
                    row[face], last[person] = person, here.start + face
                    match[face] = match[:, person] = -1
            for face in np.flatnonzero(row < 0).tolist():
                row[face] = len(last)
                last.append(here.start + face)
        return persons


def persons(frames: Sequence[PhotoFeatures]) -> list[np.ndarray]:
    """Number the faces of each frame by person."""
    return np.split((matcher := Matcher(frames)).persons, matcher.starts[1:]) if frames else []


def changes(frames: Sequence[PhotoFeatures]) -> np.ndarray:
    """For each two frames, how much further apart their people make them, as in formals before one backdrop."""
    result = np.zeros((len(frames), len(frames)), np.float32)
    peopled = [place for place, frame in enumerate(frames) if np.isfinite(frame.appearance).any()]
    if len(peopled) < 2:
        return result
    rules, matcher = RULES.matching, Matcher([frames[place] for place in peopled])
    absent = np.logical_and.reduceat(matcher.strangers, matcher.starts, axis=1)  # for each face and each frame
    has_stranger = np.logical_or.reduceat(absent, matcher.starts, axis=0)
    found = np.where(has_stranger & has_stranger.T, rules.changed, 0.0)
    fewer = has_stranger & ~has_stranger.T & (matcher.counts[:, None] > matcher.counts)
    for larger, smaller in np.argwhere(fewer):
        left = _has_left(matcher.frames[larger], absent[matcher.faces_of(larger), smaller], matcher.frames[smaller])
        found[larger, smaller] = found[smaller, larger] = rules.changed if left else rules.perhaps_changed
    result[np.ix_(peopled, peopled)] = found
    return result


def _plain(frame: PhotoFeatures) -> np.ndarray:
    """The faces whose description can be trusted: among the largest, towards the camera, and well recorded."""
    rules, faces, levels = RULES.matching, frame.faces, frame.exposure.faces
    large = faces.widths > rules.plain_width * faces.widths.max()
    frontal = (np.abs(faces.pose[:, :2]) < rules.plain_turn).all(axis=1) & (faces.fit > rules.plain_fit)
    badly_lit = (levels.highlights <= rules.plain_levels[0]) | (levels.middle >= rules.plain_levels[1])
    return large & frontal & ~(badly_lit | (frame.sharpness.face_blur >= rules.plain_blur))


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
        if there.size and there.mean() < RULES.matching.vacant:
            return True
    return False
