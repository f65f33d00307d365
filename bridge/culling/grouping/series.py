"""Frames that are parts of one picture: exposure brackets, focus stacks and panoramas. Only metadata tells."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from bridge.culling.rules import RULES
from bridge.culling.shot import Shot


def find_series(shots: Sequence[Shot]) -> list[tuple[str, range]]:
    """The kind and the places of each, among one camera's frames in the order of taking."""
    found: list[tuple[str, range]] = []
    start = 0
    for kind, frames in groupby(shots, key=lambda shot: shot.series if shot.series != "bracket" else ""):
        run = range(start, start + len(list(frames)))
        start = run.stop
        for part in _unbroken(shots, run):
            found += [(kind, part)] if kind else [("bracket", one) for one in _brackets(shots, part)]
    return [(kind, places) for kind, places in found if len(places) > 1]


def _unbroken(shots: Sequence[Shot], run: range) -> list[range]:
    def is_pause(before: Shot, after: Shot) -> bool:
        if before.taken is None or after.taken is None:
            return True
        return after.taken - before.taken > (
            RULES.series.declared_pause if before.series and after.series else RULES.series.pause
        )

    breaks = [place for place in run[1:] if is_pause(shots[place - 1], shots[place])]
    return [range(*ends) for ends in pairwise([run.start, *breaks, run.stop])]


def _brackets(shots: Sequence[Shot], run: range) -> list[range]:
    found: list[range] = []
    start = run.start
    while start + 3 <= run.stop:
        lengths = range(min(RULES.series.longest, run.stop - start), 2, -1)
        length = next((length for length in lengths if _is_bracket(shots[start : start + length])), None)
        if length:
            found.append(range(start, start + length))
        start += length or 1
    return found


def _is_bracket(shots: Sequence[Shot]) -> bool:
    """Evenly spaced exposures that span a stop or more, in any order."""
    for stops in ([shot.light for shot in shots], [shot.bias for shot in shots]):
        if None not in stops and len(set(stops)) == len(stops):
            steps = np.diff(np.sort(np.array(stops, float)))
            if (
                steps.sum() >= RULES.series.least_span
                and steps.min() > RULES.series.uneven
                and np.ptp(steps) <= RULES.series.uneven
            ):
                return True
    return False
