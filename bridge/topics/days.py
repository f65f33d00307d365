"""Shoots, told as named chapters."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bridge.code_digest import code_digest, data_digest
from bridge.culling.grouping.chapters import find_chapters
from bridge.culling.grouping.clocks import clock_offsets
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.session import Session
from bridge.pipeline.shoots.membership import named_shoots
from bridge.stable_ids import fingerprint
from bridge.store.clock_fixes import read_fixes, without_fixes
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
    offsets: dict[str, float]  # by photo id, the seconds added to its camera's clock
    chapters: list[Chapter]


def days(session: Session, archive: Archive) -> Iterator[Day]:
    return (day(session, shoot) for shoot in named_shoots(session, list(archive.captures)).values())


def stored_chapters(session: Session, captures: Sequence[Capture]) -> list[Chapter]:
    """There are none if another version culled the shoot, since analysing it again is too long to wait for."""
    digests = {capture.digest for capture in captures}
    analysed = session.store.features.complete(digests, Analyser(session).stamps) == digests
    return day(session, captures).chapters if analysed else []


def day(session: Session, captures: Sequence[Capture]) -> Day:
    """Of one shoot's analysed photos."""
    first = min(capture.id for capture in captures)
    code = code_digest(__name__), data_digest("topics.npz"), Analyser(session, ["embedding", "scene"]).stamps
    settings = session.settings.chapters.model_dump(mode="json")
    basis = fingerprint(code, settings, [(one.id, one.digest, one.taken) for one in captures])
    if not (stored := session.store.results.get("day", [first]).get(basis)):
        scenes = scene_vectors(session, captures)
        stored = json.dumps(_day(session, captures, scenes)).encode()
        if scenes.any(axis=1).all():  # or some could not be measured this time
            session.store.results.put("day", [(first, basis, stored)])
    by_camera, chapters = json.loads(stored)
    fixes = read_fixes(session.store)  # made on the page; the photos' times hold them already
    offsets = {
        one.id: by_camera[one.camera] + round((one.taken or 0) - (without_fixes(fixes, one).taken or 0))
        for one in captures
        if one.camera in by_camera
    }
    own = own_names(session.store, "chapter", [ids for *_, ids in chapters])
    names = distinct(own.get(number) or name for number, (name, *_) in enumerate(chapters))
    return Day(offsets, [Chapter(name, *rest) for name, (_, *rest) in zip(names, chapters, strict=True)])


def _day(session: Session, captures: Sequence[Capture], scenes: np.ndarray) -> tuple[dict[str, float], list[Chapter]]:
    """Each camera's offset, and the chapters with their automatic names."""
    settings = session.settings.chapters
    shots = Analyser(session, ["embedding"]).shots(captures)
    offsets, chapter_of = clock_offsets(shots, settings.clock_offsets), find_chapters(shots, settings)
    row_of = {shot.id: row for row, shot in enumerate(shots)}
    parts = [list(ids) for _, ids in groupby(chapter_of, chapter_of.get)]
    names = (group_name(mean_chances(scenes, np.array([row_of[id] for id in ids]))) for ids in parts)
    times = {shot.id: shot.taken + offsets[shot.camera] for shot in shots if shot.taken is not None}
    starts = (min((times[id] for id in ids if id in times), default=None) for ids in parts)
    return offsets, list(map(Chapter, names, starts, parts))
