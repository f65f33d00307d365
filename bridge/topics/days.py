"""Shoots, told as named chapters."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bridge.culling.grouping.chapters import find_chapters
from bridge.culling.grouping.clocks import clock_offsets
from bridge.library import Analyser, Session, named_shoots
from bridge.store.photos import Capture
from bridge.topics.archive import Archive
from bridge.topics.naming import distinct
from bridge.topics.renames import own_names
from bridge.topics.search import scene_vectors
from bridge.topics.vocabulary import group_name, mean_chances


class Chapter(NamedTuple):
    name: str
    start: float | None  # on the corrected clock
    photos: list[str]  # ids, in the order of the day


class Day(NamedTuple):
    offsets: dict[str, float]  # seconds added to each camera's clock
    chapters: list[Chapter]


def days(session: Session, archive: Archive) -> Iterator[Day]:
    return (day(session, shoot) for shoot in named_shoots(session, list(archive.captures)).values())


def day(session: Session, captures: Sequence[Capture]) -> Day:
    """Of one shoot's analysed photos."""
    settings, scenes = session.settings.chapters, scene_vectors(session, captures)
    shots = Analyser(session, ["embedding"]).shots(captures)
    offsets, chapter_of = clock_offsets(shots, settings.clock_offsets), find_chapters(shots, settings)
    row_of = {shot.id: row for row, shot in enumerate(shots)}
    parts = [list(ids) for _, ids in groupby(chapter_of, chapter_of.get)]
    own = own_names(session.store, "chapter", parts)
    names = distinct(
        own.get(number) or group_name(mean_chances(scenes, np.array([row_of[id] for id in ids])))
        for number, ids in enumerate(parts)
    )
    times = {shot.id: shot.taken + offsets[shot.camera] for shot in shots if shot.taken is not None}
    starts = (min((times[id] for id in ids if id in times), default=None) for ids in parts)
    return Day(offsets, list(map(Chapter, names, starts, parts)))
