"""What a cull's keepers cover and what they miss, in a photographer's words."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from bridge.culling.verdict import Bucket
from bridge.pipeline.judging.stacks import last_gallery
from bridge.pipeline.options import Keep
from bridge.pipeline.session import Session
from bridge.pipeline.shoots.notices import Spans, clock_notices, why_several
from bridge.store.notes import read_shoot
from bridge.store.people import PeopleStore, joined
from bridge.store.photos import Photo
from bridge.store.store import Store
from bridge.words import counted

_NAMED = 5  # items that a sentence names before it counts the rest


class Overview:
    """It is told of one shoot after another, and keeps only counts. The photographer's own marks count first."""

    def __init__(self) -> None:
        self.on_command_line = False  # then its advice may name options
        self._spans = Spans()
        self.keepers = self._photos = 0
        self.remarks: list[str] = []
        self._left_out: Counter[str] = Counter()
        self._moments: Counter[str] = Counter()  # the keepers that show each; 0 if only other photos do
        self._shoots = self._parts = self._parts_covered = 0
        self._empty: list[str] = []
        self._quotas: list[int] = []

    def add_shoot(self, session: Session, shoot: str, photos: Sequence[Photo]) -> None:
        kept, usable = set(), set()
        for photo in photos:
            assert photo.verdict
            self._spans.add(photo)
            bucket = photo.placement(session.settings.sidecars).bucket
            if bucket is not Bucket.REJECT:
                usable.add(photo.id)
                self._moments.update(dict.fromkeys(photo.verdict.moments, int(bucket is Bucket.KEEP)))
            if bucket is Bucket.KEEP:
                kept.add(photo.id)
        self._shoots += 1
        self._photos += len(photos)
        self.keepers += len(kept)
        if (quota := read_shoot(session.store, shoot).keep) is not None:
            self._quotas.append(quota)
        chapters = last_gallery(session, shoot)[1]
        self._parts += len({chapters[id] for id in usable & chapters.keys()})
        self._parts_covered += len({chapters[id] for id in kept & chapters.keys()})
        if not kept:
            self._empty.append(_name(photos))
        self.remarks += filter(None, [_missing_people(session.store, shoot, kept)])

    def finish(self, session: Session, keep: Keep | None) -> None:
        """Once all shoots are in. `keep` is what was asked for."""
        wanted = None if not keep or keep.each else keep.of(self._photos) if keep.percent else keep.amount
        if self._photos and wanted not in (None, self.keepers):
            self.remarks.append(f"That is as near to {wanted:,} keepers as these photos, and your own choices, allow.")
        spans, advise = self._spans.all.values(), self.on_command_line
        if self._quotas and not keep:
            which = "this shoot" if self._shoots == 1 else f"{len(self._quotas):,} of these shoots"
            said = f"You asked earlier for {counted(sum(self._quotas), 'keeper')} in {which}, and that still holds."
            self.remarks.append(f"{said} --keep auto lifts it." if advise else said)
        if several := why_several(spans):
            self.remarks.append(f"{several} --one-shoot makes them one job." if advise else several)
        for notice in clock_notices(session, spans):
            self.remarks.append(f"{notice} Fix it on the review page, under Edit shoot." if advise else notice)

    def leave_out(self, files: Iterable[Path]) -> None:
        self._left_out.update(file.suffix[1:].upper() for file in files)

    def lines(self) -> Iterator[str]:
        if self.keepers and self._parts > self._shoots:
            whole = "day" if self._shoots == 1 else "shoots"
            yield f"The keepers cover {self._parts_covered} of the {self._parts} parts of the {whole}."
        if shown := [f"{moment} ({count})" for moment, count in self._moments.most_common() if count]:
            yield f"Moments among the keepers: {', '.join(shown)}."
        if self.keepers and (missed := sorted(moment for moment, count in self._moments.items() if not count)):
            yield f"Moments that no keeper shows: {', '.join(missed)}."
        yield from self.remarks
        if self._shoots > 1 and self._empty:
            more = f" and {len(self._empty) - _NAMED:,} more" if len(self._empty) > _NAMED else ""
            named = ", ".join(self._empty[:_NAMED])
            yield f"No keeper in {len(self._empty):,} of the {self._shoots:,} shoots: {named}{more}."
        if self._left_out:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in self._left_out.most_common())
            yield f"Left out {counted(self._left_out.total(), 'picture')} that Cullbridge cannot read: {kinds}."


def coverage(session: Session, shoot: str) -> list[str]:
    """Sentences about what a culled shoot's keepers cover now."""
    overview = Overview()
    overview.add_shoot(session, shoot, session.store.photos.in_shoot(shoot))
    return list(overview.lines())


def _name(photos: Sequence[Photo]) -> str:
    start = min((photo.capture.taken for photo in photos if photo.capture.taken is not None), default=None)
    return "undated" if start is None else f"{datetime.fromtimestamp(max(start, 0), UTC):%Y-%m-%d %H:%M}"


def _missing_people(store: Store, shoot: str, kept: Collection[str]) -> str:
    """Who is in none of these photos. Empty while recognition is off."""
    people = PeopleStore(store)
    photos = people.faces_in(shoot)
    faces, numbers = joined(photos)
    counts = faces["counts"] & (faces["person"] != b"")
    in_keeper = np.array([id in kept for id in photos], bool)[numbers]
    absent = np.setdiff1d(faces["person"][counts], faces["person"][in_keeper])
    persons, seen = np.unique(faces["person"][np.isin(faces["person"], absent)], return_counts=True)
    notes = people.notes(persons[np.argsort(-seen, kind="stable")].astype(str).tolist())
    shown = [note for note in notes.values() if not note.hidden]
    if not shown:
        return "Everyone is in a keeper." if counts.any() else ""
    said = [note.name for note in shown if note.name][:_NAMED]
    if others := len(shown) - len(said):
        said.append(f"{others:,} {'other ' * bool(said)}{'person' if others == 1 else 'people'}")
    listed = " or ".join(filter(None, [", ".join(said[:-1]), said[-1]]))
    most = max(count for person, count in zip(persons.astype(str), seen, strict=True) if not notes[person].hidden)
    return f"No keeper shows {listed}, seen in {'at most ' * (len(shown) > 1)}{counted(most, 'photo')}."
