"""The people of a stack: who is who from frame to frame, who counts, and what their eyes are doing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from bridge.culling.moments import Happening, Seen, happening
from bridge.culling.people import matching
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.culling.verdict import Eyes
from bridge.features import EMOTIONS


class Excuse(IntEnum):
    """Why closed eyes would belong to the picture."""

    NONE = 0
    UNPOSED = 1
    LAUGH = 2
    KISS = 3


@dataclass(frozen=True)
class Cast:
    """The people of one frame. Each array has a row for each face."""

    person: np.ndarray
    counts: np.ndarray  # False for a bystander
    key: np.ndarray  # one of the shoot's key people
    weight: np.ndarray  # sums to 1 over those who count
    closed: np.ndarray  # the chance that the eyes are shut; NaN when they are out of view
    smeared: np.ndarray  # too blurred to call the eyes either way
    looking: np.ndarray  # at the camera, with open eyes
    averted: np.ndarray  # turned into profile while the rest of a group poses
    excuse: np.ndarray
    posing: bool
    happening: Happening

    @property
    def eyes(self) -> list[Eyes]:
        rules, chances = RULES.people, np.where(self.smeared, np.nan, self.closed)
        return [
            Eyes.CLOSED if one > rules.closed else Eyes.OPEN if one < rules.open else Eyes.UNKNOWN for one in chances
        ]

    @property
    def legible(self) -> int:
        """How many of the faces that count are clear enough to read."""
        return int((self.counts & ~self.smeared).sum())

    @property
    def shut(self) -> np.ndarray:
        return self.counts & (self.closed > RULES.people.closed) & ~self.smeared

    @property
    def blinking(self) -> np.ndarray:
        return self.shut & (self.excuse == Excuse.NONE)

    @cached_property
    def people(self) -> set[int]:
        return set(self.person[self.counts].tolist())


def casts(stack: Sequence[Shot]) -> list[Cast]:
    peopled = [shot for shot in stack if len(shot.features.faces)]
    persons = dict(zip(peopled, matching.persons([shot.features for shot in peopled]), strict=True))
    counting = principals(persons)
    found = [_cast(shot, persons.get(shot, np.zeros(0, int)), counting) for shot in stack]
    _expose_blinks(stack, found)
    return found


def principals(persons: Mapping[Shot, np.ndarray]) -> set[int]:
    """Whoever counts in one frame counts in all: a subject who moves or is missed by the focus is no bystander."""
    return {person for shot, row in persons.items() for person in row[_main_faces(shot)].tolist()}


def posed_in(stack: Sequence[Cast]) -> list[bool]:
    """For each frame, whether to judge it as a pose: one of its stack is, and it is no key moment between poses."""
    posing = any(cast.posing for cast in stack)
    return [cast.posing or (posing and not any(one.is_key for one in cast.happening.named)) for cast in stack]


def _cast(shot: Shot, persons: np.ndarray, counting: set[int]) -> Cast:
    rules, features, key = RULES.people, shot.features, _key(shot)
    counts = np.array([person in counting for person in persons.tolist()], bool)
    weight = counts * features.faces.widths * np.where(key, rules.key_weight, 1)
    weight /= weight.sum() or 1
    closed = _closed(features)
    shut, looking = closed > rules.open, (closed < rules.open) & (features.eyes.gaze < rules.looking)

    yaw, pitch, roll = features.faces.pose.T
    turned = (np.abs(yaw) > rules.turned[0]) | (pitch < rules.turned[1]) | (np.abs(roll) > rules.turned[2])
    left, right, upper, lower = (features.faces.lips * features.faces.frame).transpose(1, 0, 2)
    open_mouth = np.linalg.norm(lower - upper, axis=1) > rules.open_mouth * np.linalg.norm(right - left, axis=1)
    open_mouth &= ~(features.emotions[:, EMOTIONS.index("neutral")] >= 0.5)
    laughing = open_mouth & (features.emotions[:, EMOTIONS.index("happy")] > rules.laughing)
    laughing &= shut | (features.eyes.ratio.max(axis=1) < rules.narrow)

    # Closed eyes do not show where someone looks, so the others speak for them, or else their own head does.
    witnesses = counts & ~shut
    posing = bool(counts.any()) and (looking[witnesses] if witnesses.any() else ~turned[counts]).mean() >= rules.posing
    # Small faces in a wide frame may be those of the guests who watch a kiss.
    central = np.abs(features.faces.middles[:, 0] - 0.5) < rules.central
    close = counts.sum() <= 2 and (counts & central & (features.faces.widths > rules.close)).any()
    open_eyed = (closed[counts] < rules.open).all() and (close or looking[counts].sum() > max(1, counts.sum() - 1))
    happy = np.nan_to_num(features.emotions[counts, EMOTIONS.index("happy")].min()) if close else 0
    seen = Seen(int(counts.sum()), float(posing), float(laughing[counts].any()), float(open_eyed), float(happy))
    found = happening(features.scene, seen)
    posing &= witnesses.any() or not found.may_be("tender", "action", "detail")
    posing &= not found.is_of("action") and found.peak < rules.leaping
    # On a dance floor, half of the faces can be turned to the camera by chance.
    posing &= counts.sum() <= 2 or found.margins.get("posed group", 0) > -rules.no_pose
    # A kiss that is only possible is ruled out by a look at the camera, or by a lone face that is turned to it.
    facing = looking[counts].any() or (counts.sum() == 1 and abs(yaw[counts][0]) < rules.turned[0])
    kiss = "kiss" in (one.name for one in (found.named if facing else found.possible))
    excuse = np.select(
        [np.full(len(persons), kiss), open_mouth, turned | (not posing)], [Excuse.KISS, Excuse.LAUGH, Excuse.UNPOSED]
    )
    sharpness = features.sharpness
    # Open eyes have more detail than any other part of a face. If they show less, "open" is only a guess.
    blank = (closed < rules.closed) & (sharpness.eyes.at_least > rules.blank_eyes * sharpness.faces.estimate)
    smeared = (sharpness.face_blur > rules.smeared) | blank
    averted = counts & (np.abs(yaw) > rules.profile) & (posing and counts.sum() > 2 and found.is_of("posed"))
    return Cast(persons, counts, key & counts, weight, closed, smeared, looking, averted, excuse, bool(posing), found)


def _expose_blinks(stack: Sequence[Shot], found: list[Cast]) -> None:
    """An unposed head excuses nothing if the same person holds it so with open eyes in another frame.

    In a tender moment that takes a look at the camera, since an embrace is as good with closed eyes as with open ones.
    """
    rules, open_poses = RULES.people, defaultdict(list)
    for shot, cast in zip(stack, found, strict=True):
        for face in np.flatnonzero(cast.closed < rules.open):
            open_poses[cast.person[face]].append((shot.features.faces.pose[face], cast.looking[face]))
    for shot, cast in zip(stack, found, strict=True):
        if cast.happening.is_of("action"):
            continue
        tender = cast.happening.may_be("tender", "action", "detail")
        for face in np.flatnonzero((cast.closed > rules.open) & (cast.excuse == Excuse.UNPOSED)):
            pose = shot.features.faces.pose[face]
            others = (other for other, looking in open_poses[cast.person[face]] if looking or not tender)
            if abs(pose[0]) < rules.profile and any((np.abs(pose - other) < rules.same_pose).all() for other in others):
                cast.excuse[face] = Excuse.NONE


def _key(shot: Shot) -> np.ndarray:
    return np.array([one in shot.key_people for one in shot.identities or [None] * len(shot.features.faces)], bool)


def _main_faces(shot: Shot) -> np.ndarray:
    """Not much smaller or softer than the main faces, not half out of the frame, and part of the subject."""
    rules, features = RULES.people, shot.features
    widths, middles, blur = features.faces.widths, features.faces.middles, features.sharpness.faces.at_least
    candidates = ((middles > rules.edge) & (middles < 1 - rules.edge)).all(axis=1)
    sharpest = blur[widths > rules.large * widths.max()].min()
    candidates &= ~(blur >= max(rules.never_out_of_plane, rules.out_of_plane * sharpest))
    mask = features.subject.subject
    columns, rows = (middles.clip(0, 0.999) * mask.shape[::-1]).astype(int).T
    below = np.minimum(rows + 1, len(mask) - 1)
    candidates &= ~(np.maximum(mask[rows, columns], mask[below, columns]) <= rules.body) | (widths > rules.speck)
    return candidates & (_key(shot) | (widths >= rules.smallest * widths.max(where=candidates, initial=0)))


def _closed(features: PhotoFeatures) -> np.ndarray:
    readable, chances = features.eyes.readable, features.eyes.closed.clip(0.005, 0.995)
    odds = (np.log(chances / (1 - chances)) * readable).sum(axis=1) / np.maximum(readable.sum(axis=1), 1)
    return np.where(readable.any(axis=1), 1 / (1 + np.exp(-odds)), np.nan)
