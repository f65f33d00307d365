"""The people of a stack: who is who from frame to frame, who counts, and what their eyes are doing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.culling.people import matching
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.culling.verdict import Eyes
from bridge.features import EMOTIONS


@dataclass(frozen=True)
class Cast:
    """One frame's faces. Each array has a row for each."""

    person: np.ndarray
    counts: np.ndarray  # False for a bystander
    weight: np.ndarray  # sums to 1 over those who count
    closed: np.ndarray  # the chance that the eyes are shut; NaN when they are out of view
    smeared: np.ndarray  # too blurred to call the eyes either way
    away: np.ndarray  # looking well away from the camera
    excuse: np.ndarray  # "kiss", "laugh" or "candid" when shut eyes would belong to the moment, else ""

    @property
    def eyes(self) -> list[Eyes]:
        chances = np.where(self.smeared, np.nan, self.closed)
        return [
            Eyes.CLOSED if one > RULES.people.closed else Eyes.OPEN if one < RULES.people.open else Eyes.UNKNOWN
            for one in chances
        ]

    @property
    def blinking(self) -> np.ndarray:
        return self.counts & (self.closed > RULES.people.closed) & ~self.smeared & (self.excuse == "")

    @cached_property
    def moment(self) -> str:
        """A kiss or a laugh is another picture than the pose around it, however alike the frames are."""
        excuses = self.excuse[self.counts]
        laughing = (excuses == "laugh") & (self.closed[self.counts] > RULES.people.open)
        if "kiss" in excuses or laughing.any():
            return "a kiss" if "kiss" in excuses else "a laugh"
        return "an unposed moment" if len(excuses) and self.away[self.counts].all() else ""

    @cached_property
    def people(self) -> set[int]:
        return set(self.person[self.counts].tolist())


_NOBODY = Cast(
    np.zeros(0, int),
    np.zeros(0, bool),
    np.zeros(0),
    np.zeros(0),
    np.zeros(0, bool),
    np.zeros(0, bool),
    np.zeros(0, str),
)


def casts(stack: Sequence[Shot]) -> list[Cast]:
    peopled = [shot for shot in stack if len(shot.features.faces)]
    persons = matching.persons([shot.features for shot in peopled])
    # Whoever counts in one frame counts in all: a subject who moves or is missed by the focus is no bystander.
    principals = {
        person
        for shot, row in zip(peopled, persons, strict=True)
        for person in row[_principals(shot.features)].tolist()
    }
    found = {}
    for shot, row in zip(peopled, persons, strict=True):
        counts = np.array([person in principals for person in row.tolist()])
        weight = counts * shot.features.faces.widths
        weight /= weight.sum() or 1
        smeared = shot.features.sharpness.face_blur > RULES.people.smeared
        away = (shot.features.eyes.gaze > RULES.people.away) | (shot.features.faces.pose[:, 1] < -RULES.people.away)
        found[shot] = Cast(row, counts, weight, _closed(shot.features), smeared, away, _excuses(shot.features))
    _expose_blinks(found)
    if max((len(cast.people) for cast in found.values()), default=0) == 2:
        for cast in found.values():
            if len(cast.person) == 1 and cast.closed[0] > RULES.people.open:
                cast.excuse[0] = "kiss"  # it hides one of a couple's faces from the detector more often than not
    return [found.get(shot, _NOBODY) for shot in stack]


def _expose_blinks(found: dict[Shot, Cast]) -> None:
    """A lowered or turned head excuses nothing if the same person holds it so with open eyes in another frame."""
    open_poses = defaultdict(list)
    for shot, cast in found.items():
        for face in np.flatnonzero(cast.closed < RULES.people.open):
            open_poses[cast.person[face]].append(shot.features.faces.pose[face])
    for shot, cast in found.items():
        for face in np.flatnonzero((cast.closed > RULES.people.open) & (cast.excuse == "candid")):
            pose = shot.features.faces.pose[face]
            if abs(pose[0]) < 45 and any(
                (np.abs(pose - other) < RULES.people.same_pose).all() for other in open_poses[cast.person[face]]
            ):
                cast.excuse[face] = ""


def _principals(features: PhotoFeatures) -> np.ndarray:
    """Not much smaller or softer than the main faces, not half out of the frame, and part of the subject."""
    widths, middles = features.faces.widths, features.faces.middles
    candidates = ((middles > 0.02) & (middles < 0.98)).all(axis=1)
    blur = features.sharpness.faces.at_least
    # A small sharp face behind large soft ones is focus that missed, not the subject.
    large = widths > 0.35 * widths.max()
    candidates &= ~(blur >= max(0.8, RULES.people.out_of_plane * blur[large].min()))
    mask = features.subject.subject
    columns, rows = (middles.clip(0, 0.999) * mask.shape[::-1]).astype(int).T
    below = np.minimum(rows + 1, len(mask) - 1)
    candidates &= ~(np.maximum(mask[rows, columns], mask[below, columns]) <= 40) | (widths > 0.02)
    return candidates & (widths >= RULES.people.smallest * widths.max(where=candidates, initial=0))


def _closed(features: PhotoFeatures) -> np.ndarray:
    readable, chances = features.eyes.readable, features.eyes.closed.clip(0.005, 0.995)
    odds = (np.log(chances / (1 - chances)) * readable).sum(axis=1) / np.maximum(readable.sum(axis=1), 1)
    return np.where(readable.any(axis=1), 1 / (1 + np.exp(-odds)), np.nan)


def _excuses(features: PhotoFeatures) -> np.ndarray:
    faces = features.faces
    yaw, pitch, roll = faces.pose.T
    widths = faces.widths * faces.frame.max()
    middles, mouths = faces.middles * faces.frame, faces.lips.mean(axis=1) * faces.frame
    # A kiss: someone turns to a face that their lips can reach. It excuses the one who is kissed too.
    towards = middles - mouths[:, None]
    reach = np.linalg.norm(towards, axis=2) < 0.85 * np.maximum(widths, widths[:, None])
    kisses = reach & (np.sign(towards[..., 0]) * yaw[:, None] > 25) & ~np.eye(len(yaw), dtype=bool)

    left, right, upper, lower = (faces.lips * faces.frame).transpose(1, 0, 2)
    laughs = np.linalg.norm(lower - upper, axis=1) > 0.27 * np.linalg.norm(right - left, axis=1)
    laughs &= ~(features.emotions[:, EMOTIONS.index("neutral")] >= 0.5)
    candid = (np.abs(yaw) > 24) | (pitch < -10) | (np.abs(roll) > 35)
    return np.select([kisses.any(axis=0) | kisses.any(axis=1), laughs, candid], ["kiss", "laugh", "candid"], "")
