"""An archive's shoots, told as named chapters."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

from bridge.culling.grouping.chapters import find_chapters
from bridge.culling.grouping.clocks import clock_offsets
from bridge.culling.grouping.shoots import split_shoots
from bridge.library import Analyser, Session, bare_shot
from bridge.topics import naming
from bridge.topics.archive import Archive


class Chapter(NamedTuple):
    name: str
    start: float | None  # on the corrected clock
    photos: list[int]  # rows of the archive, in the order of the day


class Day(NamedTuple):
    offsets: dict[str, float]  # seconds added to each camera's clock
    chapters: list[Chapter]


def days(session: Session, archive: Archive) -> Iterator[Day]:
    settings, analyser, row_of = session.settings.chapters, Analyser(session, ["embedding"]), archive.captures.row_of
    shots = [bare_shot(capture) for capture in archive.captures]
    for bare in split_shoots(shots):
        shoot = analyser.shots([archive.captures[row_of[shot.id]] for shot in bare])
        offsets, chapter_of = clock_offsets(shoot, settings.clock_offsets), find_chapters(shoot, settings)
        parts = [[row_of[id] for id in ids] for _, ids in groupby(chapter_of, chapter_of.get)]
        counts = [Counter(chain.from_iterable(archive.survey.labels[row] for row in rows)) for rows in parts]
        chapters = []
        for name, rows in zip(naming.names(counts, [len(rows) for rows in parts]), parts, strict=True):
            times = (shot.taken + offsets[shot.camera] for row in rows if (shot := shots[row]).taken is not None)
            chapters.append(Chapter(name, min(times, default=None), rows))
        yield Day(offsets, chapters)
