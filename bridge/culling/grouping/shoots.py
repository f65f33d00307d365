"""Split photos into shoots, and put them in the order in which they were taken."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from bridge.culling.rules import RULES
from bridge.culling.shot import Shot

SHOOT_GAP = RULES.shoots.gap

_NUMBER = re.compile(r"\d+")


def split_shoots(shots: Iterable[Shot]) -> list[list[Shot]]:
    """Oldest first. Photos without a time join the shoot of the photo that is next to them by name."""
    shots = list(shots)
    times = inferred_times(shots)
    shoots: list[list[Shot]] = []
    last = None
    for shot in sorted(shots, key=lambda one: (times[one].taken, name_order(one))):
        if last is None or times[shot].taken - last > SHOOT_GAP:
            shoots.append([])
        shoots[-1].append(shot)
        last = times[shot].taken
    return shoots


def sequences(shots: Iterable[Shot]) -> list[list[Shot]]:
    """One list for each camera, in the order of taking. Two cameras' clocks are never compared."""
    shots = list(shots)
    times = inferred_times(shots)
    ordered = sorted(shots, key=lambda one: (times[one].camera, times[one].taken, name_order(one)))
    return [list(frames) for _, frames in groupby(ordered, key=lambda one: times[one].camera)]


class CameraTime(NamedTuple):
    camera: str
    taken: float


def inferred_times(shots: list[Shot]) -> dict[Shot, CameraTime]:
    """A photo that has lost its metadata borrows that of its predecessor by name, or failing that its successor."""
    timed = {shot: CameraTime(shot.camera, shot.taken) for shot in shots if shot.taken is not None}
    if len(timed) == len(shots):
        return timed
    by_name = sorted(shots, key=name_order)
    moment = next((timed[shot] for shot in by_name if shot in timed), CameraTime("", 0.0))
    for shot in by_name:
        moment = timed.setdefault(shot, moment)
    return timed


def name_order(shot: Shot) -> tuple[str, str]:
    """IMG_9 comes before IMG_10."""
    return _NUMBER.sub(lambda number: number[0].zfill(12), shot.name.casefold()), shot.id
