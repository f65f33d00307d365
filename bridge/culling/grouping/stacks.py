"""Group near-duplicates, with no preset count, by how they look, when they were taken and who is in them."""

from collections.abc import Iterator, Sequence

import numpy as np

from bridge.culling.grouping.arrangement import movement
from bridge.culling.grouping.likeness import Looks, reframing
from bridge.culling.grouping.series import find_series
from bridge.culling.grouping.shoots import name_order, sequences
from bridge.culling.grouping.versions import colour_twins
from bridge.culling.people import matching
from bridge.culling.rules import RULES
from bridge.culling.settings import CullSettings
from bridge.culling.shot import Shot

_BLOCK = 128
_APART = 2.0


def find_stacks(shots: Sequence[Shot], settings: CullSettings) -> list[list[Shot]]:
    """Every shot is in exactly one stack. The order of `shots` does not matter."""
    stacks: list[list[Shot]] = []
    twins = colour_twins(shots)
    for frames in sequences(shot for shot in shots if shot not in twins):
        series = [places for _, places in find_series(frames)]
        stacks += [[frames[place] for place in places] for places in series]
        taken = {place for places in series for place in places}
        rest = _Sequence([frame for place, frame in enumerate(frames) if place not in taken])
        for linked in rest.linked(settings.stack_reach):
            stacks += [[rest.shots[place] for place in stack] for stack in rest.stacks(linked, settings.stack_reach)]
    stack_of = {shot: stack for stack in stacks for shot in stack}
    for version in sorted(twins, key=name_order):
        stack_of[twins[version]].append(version)
    return stacks


class _Sequence:
    """One camera's frames in order."""

    def __init__(self, shots: list[Shot]) -> None:
        self.shots = shots
        self._looks = Looks(shots)
        self._times = np.array([np.nan if shot.taken is None else shot.taken for shot in shots])
        self._bursts = np.unique(["", *(shot.burst for shot in shots)], return_inverse=True)[1][1:]

    def distances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        seconds = np.abs(self._times[rows, None] - self._times[columns])
        seconds = np.where(np.isnan(seconds), RULES.stacks.unknown_pause * np.abs(rows[:, None] - columns), seconds)
        overnight = np.abs(self._times[rows, None] - self._times[columns]) > RULES.shoots.gap
        # Two frames with the very same time may be a clock that stood still, so that counts as no hurry.
        seconds = np.where(seconds == 0, RULES.stacks.stopped_clock, seconds.clip(1, RULES.stacks.pause))
        distances = self._looks.distances(rows, columns) + RULES.stacks.time_weight * np.log10(1 + seconds)
        mine, theirs = self._bursts[rows, None], self._bursts[columns]
        return np.where((mine != theirs) | overnight, _APART, np.where(mine > 0, 0, distances))

    def linked(self, reach: float) -> Iterator[np.ndarray]:
        """Sets of frames with no near pair between them. Each is stacked alone, so an arrival disturbs only its own."""
        count = len(self.shots)
        sets = np.arange(count)
        for start in range(0, count, _BLOCK):
            rows = np.arange(start, min(count, start + _BLOCK))
            timed = (np.diff(self._times[rows]) > 0).mean() > 0.05 if len(rows) > 1 else True
            window = RULES.stacks.neighbours if timed else RULES.stacks.untimed_neighbours
            columns = np.arange(start, min(count, rows[-1] + 1 + window))
            ahead = columns - rows[:, None]
            near = (self.distances(rows, columns) < reach) & (ahead > 0) & (ahead <= window)
            for row in np.flatnonzero(near.any(axis=1)):
                joined = np.append(sets[columns[near[row]]], sets[rows[row]])
                if joined.min() != joined.max():
                    within = sets[joined.min() : columns[-1] + 1]
                    within[(within[:, None] == np.unique(joined)).any(axis=1)] = joined.min()
        order = np.argsort(sets, kind="stable")
        if count:
            yield from np.split(order, np.flatnonzero(np.diff(sets[order])) + 1)

    def stacks(self, places: np.ndarray, reach: float) -> list[np.ndarray]:
        if len(places) == 1:
            return [places]
        if len(places) > RULES.stacks.largest:
            # Cut at the longest pause in the middle half.
            quarter = len(places) // 4
            cut = quarter + 1 + int(np.argmax(np.nan_to_num(np.diff(self._times[places[quarter:-quarter]]))))
            return self.stacks(places[:cut], reach) + self.stacks(places[cut:], reach)
        shots = [self.shots[place] for place in places]
        distances = self.distances(places, places) + matching.changes([shot.features for shot in shots])
        if not shots[0].burst:
            distances += reframing(shots) + self._moving_on(places, shots)
        return [places[members] for members in _average_linkage(distances, reach)]

    def _moving_on(self, places: np.ndarray, shots: list[Shot]) -> np.ndarray:
        """How much further apart two frames lie because the people have gone on to another pose or play."""
        rules = RULES.stacks
        moved = movement(shots) * (1 - self._looks.spoiled(places, places))  # blur changes an outline too
        seconds = np.abs(self._times[places, None] - self._times[places])
        seconds = np.nan_to_num(seconds, nan=sum(rules.one_movement) / 2)
        gone = np.maximum(
            np.interp(moved, rules.held_pose, (0, 1)), (seconds > rules.longest_pose) & (moved > rules.unmoved)
        )
        gone *= np.interp(seconds, rules.one_movement, (0, 1))
        # A leap and the embrace that it ends in are one moment: what counts is the worst step on the way.
        steps = np.append(0, gone.diagonal(1))
        worst = np.maximum.accumulate(np.triu(np.broadcast_to(steps, gone.shape), 1), axis=1)
        return rules.moved_on * np.minimum(gone, np.maximum(worst + worst.T, seconds > rules.longest_play))


def _average_linkage(distances: np.ndarray, reach: float) -> list[list[int]]:
    """Written out because importing SciPy's would take longer than stacking a whole wedding."""
    members = [[place] for place in range(len(distances))]
    np.fill_diagonal(distances, np.inf)
    while True:
        one, other = sorted(divmod(int(distances.argmin()), len(distances)))
        if not distances[one, other] < reach:
            return [sorted(group) for group in members if group]
        share = len(members[one]) / (len(members[one]) + len(members[other]))
        distances[one] = distances[:, one] = share * distances[one] + (1 - share) * distances[other]
        distances[other] = distances[:, other] = np.inf
        members[one], members[other] = members[one] + members[other], []
