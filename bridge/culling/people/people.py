"""The people of a stack: who is who from frame to frame, who counts, and what their eyes are doing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.culling.people import matching
from bridge.culling.shot import Shot
from bridge.culling.verdict import Eyes
from bridge.features import EMOTIONS, Analysis, Blur, Features

CLOSED, OPEN = 0.7, 0.4  # between these chances, eyes are unknown
LOOKING = 17.0  # degrees off the camera that still read as looking at it
_SMALLEST_PRINCIPAL = 0.45  # of the width of the largest face in focus
_OUT_OF_PLANE = 2.5  # times the blur of the sharpest face
_AWAY = 22.0
_SAME_POSE = (10, 8, 12)  # degrees of yaw, pitch and roll
_SMEARED = 4.0  # hundredths of a face's width; more blur than this hides a blink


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
        return [Eyes.CLOSED if one > CLOSED else Eyes.OPEN if one < OPEN else Eyes.UNKNOWN for one in chances]

    @property
    def blinking(self) -> np.ndarray:
        return self.counts & (self.closed > CLOSED) & ~self.smeared & (self.excuse == "")

    @cached_property
    def moment(self) -> str:
        """A kiss or a laugh is another picture than the pose around it, however alike the frames are."""
        excuses = self.excuse[self.counts]
        laughing = (excuses == "laugh") & (self.closed[self.counts] > OPEN)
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
    peopled = [shot for shot in stack if len(shot.analysis.get("faces", {}).get("box", ()))]
    persons = matching.persons([shot.analysis for shot in peopled])
    # Whoever counts in one frame counts in all: a subject who moves or is missed by the focus is no bystander.
    principals = {
        person
        for shot, row in zip(peopled, persons, strict=True)
        for person in row[_principals(shot.analysis)].tolist()
    }
    found = {}
    for shot, row in zip(peopled, persons, strict=True):
        counts = np.array([person in principals for person in row.tolist()])
        weight = counts * _widths(shot.analysis["faces"])
        weight /= weight.sum() or 1
        smeared = shot.analysis.get("sharpness", {}).get("face_blur", np.zeros(len(row))) > _SMEARED
        gaze = shot.analysis.get("eyes", {}).get("gaze", np.abs(shot.analysis["faces"]["pose"][:, 0]))
        away = (gaze > _AWAY) | (shot.analysis["faces"]["pose"][:, 1] < -_AWAY)
        found[shot] = Cast(row, counts, weight, _closed(shot.analysis), smeared, away, _excuses(shot.analysis))
    _expose_blinks(found)
    if max((len(cast.people) for cast in found.values()), default=0) == 2:
        for cast in found.values():
            if len(cast.person) == 1 and cast.closed[0] > OPEN:
                cast.excuse[0] = "kiss"  # it hides one of a couple's faces from the detector more often than not
    return [found.get(shot, _NOBODY) for shot in stack]


def _expose_blinks(found: dict[Shot, Cast]) -> None:
    """A lowered or turned head excuses nothing if the same person holds it so with open eyes in another frame."""
    open_poses = defaultdict(list)
    for shot, cast in found.items():
        for face in np.flatnonzero(cast.closed < OPEN):
            open_poses[cast.person[face]].append(shot.analysis["faces"]["pose"][face])
    for shot, cast in found.items():
        for face in np.flatnonzero((cast.closed > OPEN) & (cast.excuse == "candid")):
            pose = shot.analysis["faces"]["pose"][face]
            if abs(pose[0]) < 45 and any(
                (np.abs(pose - other) < _SAME_POSE).all() for other in open_poses[cast.person[face]]
            ):
                cast.excuse[face] = ""


def _widths(faces: Features) -> np.ndarray:
    """As shares of the picture's long edge."""
    return (faces["box"][:, 2] - faces["box"][:, 0]) * (faces["frame"][0] / faces["frame"].max())


def _principals(analysis: Analysis) -> np.ndarray:
    """Not much smaller or softer than the main faces, not half out of the frame, and part of the subject."""
    faces = analysis["faces"]
    widths, middles = _widths(faces), (faces["box"][:, :2] + faces["box"][:, 2:]) / 2
    candidates = ((middles > 0.02) & (middles < 0.98)).all(axis=1)
    if "sharpness" in analysis:
        blur = Blur(*analysis["sharpness"]["faces"].T).at_least
        # A small sharp face behind large soft ones is focus that missed, not the subject.
        large = widths > 0.35 * widths.max()
        candidates &= blur < max(0.8, _OUT_OF_PLANE * blur[large].min())
    if "subject" in analysis:
        mask = analysis["subject"]["subject"]
        columns, rows = (middles.clip(0, 0.999) * mask.shape[::-1]).astype(int).T
        below = np.minimum(rows + 1, len(mask) - 1)
        candidates &= (np.maximum(mask[rows, columns], mask[below, columns]) > 40) | (widths > 0.02)
    return candidates & (widths >= _SMALLEST_PRINCIPAL * widths.max(where=candidates, initial=0))


def _closed(analysis: Analysis) -> np.ndarray:
    if "eyes" not in analysis:
        return np.full(len(analysis["faces"]["box"]), np.nan)
    readable = analysis["eyes"]["readable"]
    chances = analysis["eyes"]["closed"].clip(0.005, 0.995)
    odds = (np.log(chances / (1 - chances)) * readable).sum(axis=1) / np.maximum(readable.sum(axis=1), 1)
    return np.where(readable.any(axis=1), 1 / (1 + np.exp(-odds)), np.nan)


def _excuses(analysis: Analysis) -> np.ndarray:
    faces = analysis["faces"]
    yaw, pitch, roll = faces["pose"].T
    widths = _widths(faces) * faces["frame"].max()
    middles, mouths = (faces["box"][:, :2] + faces["box"][:, 2:]) / 2 * faces["frame"], faces["mouth"] * faces["frame"]

    # A kiss: someone turns to a face that their lips can reach. It excuses the one who is kissed too.
    towards = middles - mouths[:, None]
    reach = np.linalg.norm(towards, axis=2) < 0.85 * np.maximum(widths, widths[:, None])
    kisses = reach & (np.sign(towards[..., 0]) * yaw[:, None] > 25) & ~np.eye(len(yaw), dtype=bool)

    laughs = np.zeros(len(yaw), bool)
    if "lips" in faces:
        left, right, upper, lower = (faces["lips"] * faces["frame"]).transpose(1, 0, 2)
        laughs = np.linalg.norm(lower - upper, axis=1) > 0.27 * np.linalg.norm(right - left, axis=1)
    if "emotion" in analysis:
        laughs &= analysis["emotion"]["faces"][:, EMOTIONS.index("neutral")] < 0.5

    candid = (np.abs(yaw) > 24) | (pitch < -10) | (np.abs(roll) > 35)
    return np.select([kisses.any(axis=0) | kisses.any(axis=1), laughs, candid], ["kiss", "laugh", "candid"], "")
