"""Collect the photographer's own marks from folders, catalogs and what we culled before. Nothing is written."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from bridge.catalogs import read_catalog
from bridge.culling.verdict import Verdict
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.scan import present, true_path
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Failure, Session, Stage, unreadable
from bridge.pipeline.shoots import batches
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import Identity
from bridge.sidecars.reading import Reader
from bridge.store.corrections import all_corrections
from bridge.store.notes import read_shoot
from bridge.store.photos import Capture

MOST_PHOTOS = 20_000  # the latest; taste changes, and more would add hours of analysis and no accuracy


@dataclass(frozen=True)
class Rating:
    capture: Capture
    marks: Marks  # never our own output
    edited: bool
    correction: bool  # it overrules a verdict of ours
    outside: Verdict | None = None  # that verdict, if they overruled it in an editor


@dataclass
class Ratings:
    photos: dict[str, Rating] = field(default_factory=dict)  # by id, the unrated too
    failures: list[Failure] = field(default_factory=list)
    absent: int = 0  # rated in a catalog, but not where it says


def from_sources(session: Session, sources: Sequence[Path], marked: Mapping[Path, Marks]) -> Ratings:
    """`marked` is what a plugin saw in its editor's catalog."""
    catalogs = [path for path in sources if path.is_file() and path.suffix.lower() not in PHOTO_SUFFIXES]
    photos = [photo for path in catalogs for photo in read_catalog(path, session.settings.sidecars.label_names)]
    looked_at = {photo.path.parent for photo in photos if photo.marks or photo.edited}
    photos = [photo for photo in photos if photo.path.parent in looked_at][-MOST_PHOTOS:]
    listed = {photo.path: (photo.marks, photo.edited) for photo in photos}
    listed |= {path: (marks, False) for path, marks in marked.items()}
    true = cache(true_path)
    listed = {true(at.parent) / at.name: seen for at, seen in listed.items() if at.suffix.lower() in PHOTO_SUFFIXES}

    there = {file.path for file in present(listed)}
    ratings = Ratings(absent=sum(bool(marks) for path, (marks, _) in listed.items() if path not in there))
    reader, by_name = Reader(session.settings.sidecars), {str(path): seen for path, seen in listed.items()}
    unrated, rated = deque[Rating](maxlen=MOST_PHOTOS), deque[Rating](maxlen=MOST_PHOTOS)
    for part in batches.parts(session, [*(path for path in sources if path not in catalogs), *there]):
        captures, failures = gather(session, part.files)
        ratings.failures += unreadable(part) + failures
        found = []
        for capture in sorted(captures, key=lambda capture: capture.taken or 0):
            found.append(_rating(session, reader, capture, [by_name[at] for at in capture.files if at in by_name]))
            session.progress(Stage.READING, len(found), len(captures))
        # Later shoots that nobody has rated must not push out those that were.
        (rated if any(one.marks or one.edited for one in found) else unrated).extend(found)
    ratings.photos = {one.capture.id: one for one in _without_spread([*unrated, *rated][-MOST_PHOTOS:])}
    return ratings


def _rating(session: Session, reader: Reader, capture: Capture, listed: Sequence[tuple[Marks, bool]]) -> Rating:
    """`listed` is what catalogs say of its files: their marks, and whether they were edited."""
    culled = session.store.photos.get([capture.id]).get(capture.id)
    journal, images = culled.stored_journal if culled else None, tuple(digest for _, digest in capture.sources)
    state = reader.state(capture.files, journal, Identity(capture.id, images, capture.taken))
    marks, edited = Marks(), state.edited or capture.exported
    for seen, worked_on in listed:
        marks, edited = marks.over(seen), edited or worked_on
    if marks and state.culled:
        marks = reader.own_marks(capture.files, marks, journal)
    correction = state.corrected or (state.culled and bool(marks) and not state.certain)
    outside = culled.verdict if culled and correction and not state.decided else None
    return Rating(capture, marks.over(state.certain), edited, correction, outside)


def from_culls(session: Session, profile: str | None, known: Mapping[str, Rating]) -> Iterable[Rating]:
    """Culled photos that are not `known`, with their corrections; only of shoots culled with `profile`, if given."""
    store, reader = session.store, Reader(session.settings.sidecars)
    stored = {correction.photo: correction.marks for correction in all_corrections(store)}

    @cache
    def counts(shoot: str) -> bool:
        return profile in (None, (read_shoot(store, shoot).profile or session.settings.profile).casefold())

    ids = [id for id in dict.fromkeys([*stored, *store.photos.last_changed(MOST_PHOTOS)]) if id not in known]
    ratings = []
    for photo in store.photos.each(ids):
        if counts(photo.shoot):
            # The sidecars are read again: the store has not seen what was changed in an editor since the last cull.
            state = reader.state(photo.capture.files, photo.stored_journal)
            marks = state.certain if state.corrected or state.doubtful else stored.get(photo.id, Marks())
            outside = photo.verdict if marks and not state.decided else None
            ratings.append(Rating(photo.capture, marks, False, bool(marks), outside))
    return _without_spread(ratings)


def _without_spread(ratings: Sequence[Rating]) -> list[Rating]:
    """An editor gives the marks of a collapsed stack's top frame to all beneath it. They were meant for that one."""
    alike = Counter((one.outside.stack, one.marks.stars) for one in ratings if one.outside)
    return [
        replace(one, marks=Marks(), correction=False)
        if one.outside and one.outside.rank > 1 and alike[one.outside.stack, one.marks.stars] == one.outside.stack_size
        else one
        for one in ratings
    ]
