"""Decisions that came with a folder from another computer, or that outlasted the database."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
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
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp import format1
from bridge.sidecars.xmp.record import NamedRegion
from bridge.store.clock_fixes import ARRIVED, read_fixes, save_fixes, with_fixes
from bridge.store.documents import Documents
from bridge.store.notes import read_notes, read_shoot, set_notes, set_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.shoot_edits import NAMES, ShootEdits, take_edits
from bridge.store.store import Store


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
    shoot: ShootEdits = ShootEdits()
    edition: int = 0


def editions(store: Store) -> Documents:
    """By photo id, the last edition of its line that this home has written or read."""
    return store.documents("edition")


def with_shoot_edits(store: Store, captures: list[Capture]) -> list[Capture]:
    """Stores the merges, splits and clock fixes that came with these photos, and gives them with their fixed times."""
    placed = store.files.photo_ids(capture.path for capture in captures)
    lines = _lines(capture for capture in captures if capture.path not in placed) | _newer_lines(store, captures)
    seen, carried = editions(store).among(lines), []
    for capture in (capture for capture in captures if capture.id in lines):
        with suppress(ValidationError):
            if (line := Carried.model_validate_json(lines[capture.id])).edition >= seen.get(capture.id, 0):
                carried.append((capture, line.shoot))
    _take_edits(store, carried)
    fixes = read_fixes(store)
    return [with_fixes(fixes, capture) for capture in captures]


def has_shoot_edits(files: Iterable[Path]) -> bool:
    """Whether any came with the folders of these files."""
    found = map(FolderLists(SidecarSettings()).file_in, {str(file.parent) for file in files})
    return any(',"shoot":{' in line for file in found if file for line in list(file.lines.values()))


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
    if not _newer_lines(store, captures):
        return {}
    with store.turn_to_write():  # or a line that another thread has just written would seem to be from elsewhere
        lines, photos = _newer_lines(store, captures), []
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
                            shoot=line.shoot.pin or photo.shoot,
                            verdict=replace(line.verdict, **seen),
                            stored_journal=photo.stored_journal or _journal(line),
                        ),
                        line,
                    )
                )
        _take_edits(store, [(photo.capture, line.shoot) for photo, line in photos])
        _store(session, photos, dry_run=False)
    return store.photos.get(lines)


def shown_verdicts(captures: Sequence[Capture]) -> dict[str, Verdict]:
    """By photo id, what their own folders say. The store has only the last verdict on any copy of a photo."""
    verdicts = {}
    for id, line in _lines(captures).items():
        with suppress(ValidationError):
            verdicts[id] = replace(Carried.model_validate_json(line).verdict, photo=id)
    return verdicts


def changed_in(store: Store, folder: Path) -> list[str]:
    """The ids of the photos that another home has worked on, by this folder's file."""
    file = FolderLists(SidecarSettings()).file_in(str(folder))
    theirs = dict(file.editions) if file else {}
    seen = editions(store).among(theirs)
    return [id for id, edition in theirs.items() if edition > seen.get(id, 0)]


def _take_edits(store: Store, carried: Sequence[tuple[Capture, ShootEdits]]) -> None:
    before = read_fixes(store)
    take_edits(store, carried)
    after = read_fixes(store)
    if changed := [fix for fix in before + after if fix not in before or fix not in after]:
        save_fixes(store, read_fixes(store, ARRIVED) + changed, ARRIVED)


def _newer_lines(store: Store, captures: Sequence[Capture]) -> dict[str, str]:
    lists, found = FolderLists(SidecarSettings()), {}
    for capture in captures:
        file = lists.file_in(os.path.dirname(capture.path))
        if file and capture.id in file.editions and capture.id in file.lines:
            found[capture.id] = file
    seen = editions(store).among(found)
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
            known = store.photos.changes(photo.id for photo, _ in members)
            if (name := max(line.shoot.name for _, line in members)) or known:
                store.documents(NAMES).put(shoot, name)
            if any(line.quota for _, line in members):
                shown = {photo.id: (photo.verdict, photo.own_marks) for photo in store.photos.in_shoot(shoot)}
                shown |= {photo.id: (line.verdict, History(line.own).marks) for photo, line in members}
                buckets = [placement(verdict, own, settings).bucket for verdict, own in shown.values() if verdict]
                set_shoot(store, shoot, replace(read_shoot(store, shoot), keep=buckets.count(Bucket.KEEP)))
            elif known:  # the quota was taken off elsewhere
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


def _lines(captures: Iterable[Capture]) -> dict[str, str]:
    """By photo id. Another home may know a photo by another id, so its line is found by its image data."""
    lists, found = FolderLists(SidecarSettings()), {}
    lines_by_image = cache(lambda folder: file.by_image() if (file := lists.file_in(folder)) else {})
    for capture in captures:
        lines = (lines_by_image(os.path.dirname(path)).get(digest) for path, digest in capture.sources)
        if line := next(filter(None, lines), None):
            found[capture.id] = line
    return found


def _carried(session: Session, captures: Sequence[Capture]) -> Iterator[tuple[Capture, Carried]]:
    reader, lines = Reader(session.settings.sidecars), _lines(captures)
    for capture in captures:
        if capture.id in lines:
            with suppress(ValidationError):
                yield capture, Carried.model_validate_json(lines[capture.id])
        elif verdict := reader.format1_verdict(capture.files, capture.id):
            yield capture, Carried(verdict=verdict, quota=format1.had_quota(verdict))
