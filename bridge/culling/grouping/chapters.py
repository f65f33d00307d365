"""Split a shoot into the parts of the day, by its pauses and by what the photos show."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from bridge.culling.grouping.clocks import clock_offsets, looks
from bridge.culling.grouping.likeness import unit_rows
from bridge.culling.grouping.shoots import inferred_times, name_order
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot

_RULES = RULES.chapters


class ChapterSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    # Seconds to add to a camera's clock, in place of the estimate.
    clock_offsets: dict[str, FiniteFloat] = {}


def find_chapters(shots: Sequence[Shot], settings: ChapterSettings) -> dict[str, int]:
    """For the id of each photo of one shoot, its chapter, counted from 0. The keys are in the order of the day."""
    if not shots:
        return {}
    times = _common_times(shots, settings)
    ordered = sorted(shots, key=lambda shot: (times[shot], name_order(shot)))
    slots = [list(frames) for _, frames in groupby(ordered, key=lambda shot: times[shot] // _RULES.slot)]
    pauses = np.diff([times[slot[0]] for slot in slots], prepend=times[ordered[0]])
    if all(shot.features.has("embedding") for shot in shots):
        sights = unit_rows(np.array([looks(slot).mean(axis=0) for slot in slots]))
    else:
        sights = np.zeros((len(slots), 1))
    chapters = np.searchsorted(_starts(sights, pauses), np.arange(len(slots)), "right") - 1
    return {shot.id: int(chapter) for slot, chapter in zip(slots, chapters, strict=True) for shot in slot}


def _common_times(shots: Sequence[Shot], settings: ChapterSettings) -> dict[Shot, float]:
    if all(shot.taken is None for shot in shots):
        return {shot: place * _RULES.slot for place, shot in enumerate(sorted(shots, key=name_order))}
    offsets = clock_offsets(shots, settings.clock_offsets)
    return {shot: taken + offsets[camera] for shot, (camera, taken) in inferred_times(list(shots)).items()}


def _starts(sights: np.ndarray, pauses: np.ndarray) -> list[int]:
    """The split with the least spread within chapters plus a price for each, by dynamic programming."""
    count = len(sights)
    steps = ((sights[_RULES.pose :] - sights[: -_RULES.pose]) ** 2).sum(axis=1) / 2
    noise = max(_RULES.least_noise, float(np.median(steps))) if count > _RULES.pose else _RULES.least_noise
    prices = _RULES.price * noise * max(1, count / _RULES.short_day) ** 0.5 * np.maximum(0, 1 - pauses / _RULES.pause)
    sums = np.vstack([np.zeros_like(sights[:1]), sights]).cumsum(axis=0, dtype=float)
    lengths = (sums**2).sum(axis=1)
    costs, start_before = np.zeros(count + 1), np.zeros(count + 1, int)
    last_break = 0
    for end in range(1, count + 1):
        if pauses[end - 1] >= _RULES.pause:
            last_break = end - 1
        starts = slice(max(last_break, end - _RULES.longest), end)
        # A chapter's spread is a constant for each sight, less the squared length of their sum over their number.
        together = lengths[end] + lengths[starts] - 2 * sums[starts] @ sums[end]
        options = costs[starts] + prices[starts] - together / (end - np.arange(starts.start, end))
        costs[end], start_before[end] = options.min(), starts.start + options.argmin()
    found = [int(start_before[count])]
    while found[-1]:
        found.append(int(start_before[found[-1]]))
    return found[::-1]
