"""The numbers in photos' names, and the ranges of them that a client writes."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from bridge.photos import names

COUNTER = re.compile(r"(?<!\d)\d{3,9}$")
# As in Smith-7. The 2 of Smith-7-2 or of IMG_0412 copy 2 only tells namesakes apart.
_SHORT_COUNTER = re.compile(r"\D*(\d\d?)")

Series = tuple[PurePath, str, str]  # a folder, and what its names have before and after their numbers


class Range(NamedTuple):
    series: Series
    first: int
    last: int
    digits: int


def counters(stem: str) -> list[tuple[int, int]]:
    """Where its numbers begin and end: the camera's, as in Smith IMG_0412 (web), and the one that ends it."""
    ends = (stem.index(name) + len(name) for name in names.camera_names(stem))
    return [*((end - 4, end) for end in ends), *(found.span() for found in COUNTER.finditer(stem))]


class Numbering:
    def __init__(self) -> None:
        self._series: dict[Series, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._places: dict[int, dict[str, set[Series]]] = defaultdict(lambda: defaultdict(set))
        self._sorted: dict[Series, list[int]] = {}

    def add(self, photo: str, folder: PurePath, stem: str) -> None:
        short = _SHORT_COUNTER.fullmatch(stem) if names.unedited(stem) == stem else None
        for start, end in [short.span(1)] if short else counters(stem):
            series, number = (folder, stem[:start], stem[end:]), int(stem[start:end])
            self._series[series][number].add(photo)
            self._places[number][photo].add(series)

    def photos(self, number: int) -> list[str]:
        return list(self._places.get(number, ()))

    def between(self, first: tuple[str, str], last: tuple[str, str]) -> Range | None:
        """Each is a photo, and its number as it was written. They must be of one series, and in order."""
        low, high = (self._places.get(int(number), {}).get(photo, set()) for photo, number in (first, last))
        if int(first[1]) >= int(last[1]) or not low & high:
            return None
        return Range(min(low & high), int(first[1]), int(last[1]), len(first[1]))

    def within(self, span: Range) -> Iterator[tuple[str, list[str]]]:
        """Each number with its photos. A run of numbers that no photo has comes as one, however long it is."""
        photos, expected = self._series[span.series], span.first
        if span.series not in self._sorted:
            self._sorted[span.series] = sorted(photos)
        numbers = self._sorted[span.series]
        for number in numbers[bisect_left(numbers, span.first) : bisect_right(numbers, span.last)]:
            if number > expected:
                yield "-".join(f"{end:0{span.digits}}" for end in sorted({expected, number - 1})), []
            yield f"{number:0{span.digits}}", list(photos[number])
            expected = number + 1
