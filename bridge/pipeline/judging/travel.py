"""Decisions that came with a folder from another computer, or that outlasted the database."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from bridge.culling.verdict import Bucket, Verdict
from bridge.pipeline.session import Session
from bridge.sidecars.folder_lists import FolderLists
from bridge.sidecars.marks import Mark, State
from bridge.sidecars.ownership import journal
from bridge.sidecars.ownership.buckets import placement
from bridge.sidecars.ownership.choices import Baselines, Choice, History
from bridge.sidecars.reading import Reader
from bridge.sidecars.xmp.record import NamedRegion
from bridge.store.corrections import photo_state
from bridge.store.documents import Documents
from bridge.store.notes import read_notes, read_shoot, set_notes, set_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.store import Store

_FORMAT1_QUOTA = "the number asked for"  # in the reasons of the photos that a quota moved


def _whole(verdict: Any) -> Any:
    return {"photo": "", "reasons": []} | verdict if isinstance(verdict, dict) else verdict


class Carried(BaseModel):
    """A photo's line in its folder's file."""

    verdict: Annotated[Verdict, BeforeValidator(_whole)]
    own: dict[str, Choice] = {}
    unwritten: dict[str, list[Baselines]] = {}
    looked: int = 0
    earlier: dict[str, list[Mark]] = {}
    keywords: list[str] = []
    people: list[NamedRegion] | None = None
    pin: str = ""
    leader: bool = False
    reviewed: bool = False
    quota: bool = False
    edition: int = 0


def editions(store: Store) -> Documents:
    """By photo id, the last edition of its line that this home has written or read."""
    return store.documents("edition")


def restore(session: Session, shoots: Mapping[str, Sequence[Capture]], dry_run: bool = False) -> None:
    """Stores what their folders say of these photos, where the store does not know it yet.

    A new photo's verdict comes without faces, so it is to be judged again. A dry run stores only its decisions.
    """
    shoot_of = {capture.id: shoot for shoot, members in shoots.items() for capture in members}
    captures, known = (
        [capture for members in shoots.values() for capture in members],
        session.store.photos.changes(shoot_of),
    )
    carried = _carried(session, [capture for capture in captures if capture.id not in known])
    photos = [(Photo(capture, shoot_of[capture.id], line.verdict, _journal(line)), line) for capture, line in carried]
    _store(session, photos, dry_run)
    if not dry_run:
        catch_up(session, [capture for capture in captures if capture.id in known])


def catch_up(session: Session, captures: Sequence[Capture]) -> dict[str, Photo]:
    """Stores what another home has decided for these photos since this one last saw them, and gives them by id."""
    store = session.store
    if not _newer_lines(session, captures):
        return {}
    with store.turn_to_write():  # or a line that another thread has just written would seem to be from elsewhere
        lines, photos = _newer_lines(session, captures), []
        for photo in store.photos.each(lines):
            with suppress(ValidationError):
                line = Carried.model_validate_json(lines[photo.id])
                seen = {
                    name: getattr(photo.verdict or line.verdict, name) for name in ("faces", "emotion", "subject_area")
                }
                photos.append(
                    (
                        replace(
                            photo,
                            verdict=replace(line.verdict, **seen),
                            stored_journal=photo.stored_journal or _journal(line),
                        ),
                        line,
                    )
                )
        _store(session, photos, dry_run=False)
    return store.photos.get(lines)


def _newer_lines(session: Session, captures: Sequence[Capture]) -> dict[str, str]:
    lists, found = FolderLists(session.settings.sidecars), {}
    for capture in captures:
        file = lists.file_in(os.path.dirname(capture.path))
        if file and capture.id in file.editions and capture.id in file.lines:
            found[capture.id] = file
    seen = editions(session.store).among(found)
    return {id: file.line(id) for id, file in found.items() if file.editions[id] > seen.get(id, 0)}


def _store(session: Session, carried: Sequence[tuple[Photo, Carried]], dry_run: bool) -> None:
    if not carried:
        return
    store, settings = session.store, session.settings.sidecars
    photos = [replace(photo, verdict=replace(photo.verdict, photo=photo.id)) for photo, _ in carried if photo.verdict]
    by_shoot = defaultdict(list)
    for photo, line in carried:
        by_shoot[photo.shoot].append((photo, line))
    with store.transaction():
        had = read_notes(store, (photo.id for photo in photos))
        for photo, line in carried:
            keywords = [keyword for keyword in line.keywords if not keyword.startswith("Cullbridge|")]
            notes = {"pin": line.pin, "leader": line.leader, "reviewed": line.reviewed, "keywords": keywords}
            if changed := {
                name: new for name, new in notes.items() if (new or None) != (getattr(had[photo.id], name) or None)
            }:
                set_notes(store, [photo.id], **changed)
        for shoot, members in by_shoot.items():
            if any(line.quota for _, line in members):
                shown = {photo.id: (photo.verdict, photo_state(photo).marks) for photo in store.photos.in_shoot(shoot)}
                shown |= {photo.id: (line.verdict, History(line.own).marks) for photo, line in members}
                buckets = [placement(verdict, own, settings).bucket for verdict, own in shown.values() if verdict]
                set_shoot(store, shoot, replace(read_shoot(store, shoot), keep=buckets.count(Bucket.KEEP)))
            elif store.photos.changes(photo.id for photo, _ in members):  # the quota was taken off elsewhere
                set_shoot(store, shoot, replace(read_shoot(store, shoot), keep=None))
        if not dry_run:
            store.photos.put(photos)
            store.photos.put_journals({photo.id: photo.stored_journal for photo in photos})
            store.files.assign({path: photo.id for photo in photos for path in photo.capture.files})
            editions(store).update({photo.id: line.edition for photo, line in carried if line.edition})


def _journal(line: Carried) -> journal.Stored:
    if not line.earlier:  # it is from sidecars of format 1, which say the rest themselves
        return {}
    history = History(line.own, line.unwritten, line.looked)
    known = journal.Journal(journal.VERSION, history=history, earlier=line.earlier, people=line.people)
    return replace(known, state=State(history.marks)).stored()


def _carried(session: Session, captures: Sequence[Capture]) -> Iterator[tuple[Capture, Carried]]:
    reader, lists = Reader(session.settings.sidecars), FolderLists(session.settings.sidecars)
    lines_by_image = cache(lambda folder: file.by_image() if (file := lists.file_in(folder)) else {})
    for capture in captures:
        lines = (lines_by_image(os.path.dirname(path)).get(digest) for path, digest in capture.sources)
        if line := next(filter(None, lines), None):
            with suppress(ValidationError):
                yield capture, Carried.model_validate_json(line)
        elif verdict := reader.format1_verdict(capture.files, capture.id):
            quota = any(_FORMAT1_QUOTA in reason for reason in verdict.reasons)
            yield capture, Carried(verdict=verdict, quota=quota)
