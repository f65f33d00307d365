"""Decisions that came with a folder from another computer, or that outlasted the database."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from bridge.culling.verdict import Bucket, Verdict
from bridge.errors import PhotoError
from bridge.pipeline.session import Session
from bridge.sidecars import folder_file
from bridge.sidecars.marks import Mark, State
from bridge.sidecars.ownership import journal
from bridge.sidecars.ownership.buckets import placement
from bridge.sidecars.ownership.choices import Baselines, Choice, History
from bridge.sidecars.reading import Reader
from bridge.sidecars.xmp.record import Person
from bridge.store.corrections import entry_state
from bridge.store.notes import read_shoot, set_notes, set_shoot
from bridge.store.photos import Capture, Photo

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
    people: list[Person] | None = None
    pin: str = ""
    leader: bool = False
    reviewed: bool = False
    quota: bool = False


def restore(session: Session, shoot: str, captures: Sequence[Capture], dry_run: bool = False) -> set[str]:
    """Stores what their folders say of the photos that the store has never seen, and gives their ids.

    Their verdicts come without faces, so they are to be judged again. A dry run stores only the decisions.
    """
    store, settings = session.store, session.settings.sidecars
    known = store.photos.changes(capture.id for capture in captures)
    carried = list(_carried(session, [capture for capture in captures if capture.id not in known]))
    if not carried:
        return set()
    photos = [
        Photo(capture, shoot, replace(line.verdict, photo=capture.id), _journal(line)) for capture, line in carried
    ]
    with store.transaction():
        for capture, line in carried:
            keywords = [keyword for keyword in line.keywords if not keyword.startswith("Cullbridge|")]
            notes = {"pin": line.pin, "leader": line.leader, "reviewed": line.reviewed, "keywords": keywords}
            if any(notes.values()):
                set_notes(store, [capture.id], **{name: value for name, value in notes.items() if value})
        if any(line.quota for _, line in carried):
            shown = [(photo.verdict, entry_state(photo).marks) for photo in store.photos.in_shoot(shoot)]
            shown += [(line.verdict, History(line.own).marks) for _, line in carried]
            keep = sum(placement(verdict, own, settings).bucket is Bucket.KEEP for verdict, own in shown if verdict)
            set_shoot(store, shoot, replace(read_shoot(store, shoot), keep=keep))
        if not dry_run:
            store.photos.put(photos)
            store.photos.put_memos({photo.id: photo.memo for photo in photos})
            store.files.assign({path: photo.id for photo in photos for path in photo.capture.files})
    return {photo.id for photo in photos}


def _journal(line: Carried) -> journal.Stored:
    if not line.earlier:  # it is from sidecars of format 1, which say the rest themselves
        return {}
    history = History(line.own, line.unwritten, line.looked)
    known = journal.Journal(journal.VERSION, history=history, earlier=line.earlier, people=line.people)
    return replace(known, state=State(history.marks)).stored()


def _carried(session: Session, captures: Sequence[Capture]) -> Iterator[tuple[Capture, Carried]]:
    reader = Reader(session.settings.sidecars)

    @cache
    def lines_by_image(folder: str) -> dict[str, str]:
        with suppress(PhotoError, OSError):  # writing it meets the same fault, and reports it
            return folder_file.open_in(folder).by_image()
        return {}

    for capture in captures:
        lines = (lines_by_image(os.path.dirname(path)).get(digest) for path, digest in capture.sources)
        if line := next(filter(None, lines), None):
            with suppress(ValidationError):
                yield capture, Carried.model_validate_json(line)
        elif verdict := reader.format1_verdict(capture.files, capture.id):
            quota = any(_FORMAT1_QUOTA in reason for reason in verdict.reasons)
            yield capture, Carried(verdict=verdict, quota=quota)
