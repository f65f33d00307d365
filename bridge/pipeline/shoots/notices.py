"""What to tell the photographer about a folder's shoots: why there are several, and whose clock looks wrong."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from bridge.culling.grouping.clocks import clock_offsets, given_offset, same_moment
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.pipeline.analyse import Analyser, bare_shot
from bridge.pipeline.judging.digest import culling_digest
from bridge.pipeline.session import Session
from bridge.stable_ids import fingerprint
from bridge.store.photos import Capture, Photo
from bridge.words import counted

MOST_LISTED = 6  # a folder of more shoots is a library, and not one job
_MOST_COMPARED = 1500  # frames of a camera among which two of one moment are sought
_UNITS = (("year", 365.25 * 86400), ("month", 30.44 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


class CameraSpan(NamedTuple):
    """What one camera took in one shoot."""

    shoot: str
    camera: str
    photos: int
    first: float | None
    last: float | None


class Spans:
    """It gathers them from a cull's results, and keeps no photo."""

    def __init__(self, photos: Iterable[Photo] = ()) -> None:
        self.all: dict[tuple[str, str], CameraSpan] = {}
        for photo in photos:
            self.add(photo)

    def add(self, photo: Photo) -> None:
        key = photo.shoot, photo.capture.camera
        old = self.all.get(key) or CameraSpan(*key, 0, None, None)
        times = [time for time in (old.first, old.last, photo.capture.taken) if time is not None]
        self.all[key] = CameraSpan(*key, old.photos + 1, min(times, default=None), max(times, default=None))


def why_several(spans: Iterable[CameraSpan]) -> str:
    """Empty for a single shoot."""
    shoots = _by_shoot(spans)
    if len(shoots) < 2:
        return ""
    pauses = all(_first(later) - _last(earlier) > RULES.shoots.gap for earlier, later in pairwise(shoots))
    why = (
        f"there are pauses of more than {RULES.shoots.gap // 3600} hours between them" if pauses else "they were split"
    )
    each = (f"{_date(_first(one))} ({counted(sum(span.photos for span in one), 'photo')})" for one in shoots)
    listed = f": {'; '.join(each)}" if len(shoots) <= MOST_LISTED else ""
    return f"These photos are {len(shoots)} shoots, because {why}{listed}."


def clock_notices(session: Session, spans: Iterable[CameraSpan]) -> Iterator[str]:
    """A clock that is far out gives its camera shoots of its own. One that is less so shows in the pictures."""
    if len(shoots := _by_shoot(spans)) > MOST_LISTED:
        return
    timed = [span for shoot in shoots for span in shoot if span.first is not None and span.camera]
    of_camera = defaultdict(list)
    for span in timed:
        of_camera[span.camera].append(span)
    main, *others = sorted(of_camera.values(), key=lambda own: -sum(span.photos for span in own)) or [[]]
    for own in others:
        pause = max(_first(own) - _last(main), _first(main) - _last(own))
        if {span.shoot for span in own}.isdisjoint(
            span.shoot for span in main
        ) or pause > RULES.shoots.longest_compared:
            apart = _first(own) - _first(main)
            yield (
                f"The {own[0].camera} says that it shot {duration(apart)} {'after' if apart > 0 else 'before'} "
                f"the {main[0].camera}. If both were on one job, one of their clocks is wrong."
            )
    for own in (own for shoot in shoots if len(own := [span for span in shoot if span in timed]) > 1):
        offsets = estimated_offsets(session, own[0].shoot, session.store.photos.captures_in(own[0].shoot))
        standard = max(own, key=lambda span: (span.camera not in offsets, span.photos)).camera
        for camera, offset in offsets.items():
            given = given_offset(camera, session.settings.chapters.clock_offsets) is not None
            if camera != standard and not given and abs(offset) >= RULES.shoots.worth_saying:
                way = f"{duration(offset)} {'behind' if offset > 0 else 'ahead of'}"
                yield f"By their pictures, the clock of the {camera} is about {way} that of the {standard}."


def estimated_offsets(session: Session, shoot: str, captures: Sequence[Capture]) -> dict[str, float]:
    """The seconds to add to each clock that needs any, with those given in the settings."""
    store, settings = session.store, session.settings.chapters.clock_offsets
    timed = [capture for capture in captures if capture.taken is not None]
    if len({capture.camera for capture in timed}) < 2:
        return {}
    stamps = Analyser(session, only=["embedding"]).stamps
    basis = fingerprint(culling_digest(), stamps, settings, [(capture.digest, capture.taken) for capture in timed])
    if stored := store.results.get("clocks", [shoot]).get(basis):
        offsets = json.loads(stored)
    else:
        shots = _with_looks(session, timed)
        estimates = clock_offsets(shots or list(map(bare_shot, timed)), settings)
        offsets = {camera: offset for camera, offset in estimates.items() if offset}
        if len(shots) == len(timed):
            with suppress(sqlite3.OperationalError):  # a full disk must not hide the shoot
                store.results.put("clocks", [(shoot, basis, json.dumps(offsets).encode())])
    return offsets


def likely_pair(session: Session, ones: Sequence[Capture], others: Sequence[Capture]) -> tuple[str, str] | None:
    """The ids of a frame from each of two cameras that most likely show one moment."""
    timed = ([capture for capture in side if capture.taken is not None] for side in (ones, others))
    first, second = (_with_looks(session, side[:: len(side) // _MOST_COMPARED + 1]) for side in timed)
    return same_moment(first, second) if first and second else None


def duration(seconds: float) -> str:
    """In the largest unit of which there are two."""
    unit, length = next((unit for unit in _UNITS if abs(seconds) >= 1.95 * unit[1]), _UNITS[-1])
    return counted(round(abs(seconds) / length), unit)


def _with_looks(session: Session, captures: Sequence[Capture]) -> list[Shot]:
    """Nothing is decoded: photos without present features have no say."""
    analyser = Analyser(session, only=["embedding"])
    complete = session.store.features.complete({capture.digest for capture in captures}, analyser.stamps)
    return analyser.shots([capture for capture in captures if capture.digest in complete])


def _by_shoot(spans: Iterable[CameraSpan]) -> list[list[CameraSpan]]:
    shoots = defaultdict(list)
    for span in spans:
        shoots[span.shoot].append(span)
    return sorted(shoots.values(), key=_first)


def _first(spans: Sequence[CameraSpan]) -> float:
    return min((span.first for span in spans if span.first is not None), default=0)


def _last(spans: Sequence[CameraSpan]) -> float:
    return max((span.last for span in spans if span.last is not None), default=0)


def _date(taken: float) -> str:
    with suppress(OverflowError):
        if taken:
            time = datetime(1970, 1, 1) + timedelta(seconds=taken)
            return f"{time.day} {time:%B %Y} from {time:%H:%M}"
    return "no date"
