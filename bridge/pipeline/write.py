"""Bring sidecars in line with the stored verdicts, journal first, and notice what the photographer did to them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from bridge.errors import PhotoError
from bridge.pipeline.judging import travel
from bridge.pipeline.session import Failure, Session, Stage
from bridge.sidecars.embedded.read import metadata_of
from bridge.sidecars.folder_lists import Lines
from bridge.sidecars.ownership.journal import Identity
from bridge.sidecars.planning import Change, Plan
from bridge.sidecars.writer import Writer
from bridge.store.corrections import forget_reports, keep_corrections, photo_state, waiting_reports
from bridge.store.files import KnownFile
from bridge.store.notes import read_notes, read_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.shoot_edits import edits_of
from bridge.store.store import Store

# Few enough that a new photo does not wait long for its turn behind a backlog.
PHOTOS_A_TURN = 50
_REPLACED = "not written: another photo now has this name"


@dataclass(frozen=True)
class Outcome:
    photo: Photo
    changes: list[Change] = field(default_factory=list)  # made or, in a dry run, planned
    failures: list[Failure] = field(default_factory=list)


def write_sidecars(
    session: Session,
    photos: Sequence[Photo],
    dry_run: bool = False,
    told: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[Outcome]:
    """`told` has, by photo id, the one-off arguments of `Writer.plan`. Photos with no verdict need to be in it."""
    if not dry_run and (newer := travel.catch_up(session, [photo.capture for photo in photos if photo.verdict])):
        photos = [replace(newer.get(photo.id, photo), capture=photo.capture) for photo in photos]
    editor_of = cache(lambda shoot: None if dry_run else read_shoot(session.store, shoot).editor)
    by_editor: dict[str | None, list[Photo]] = defaultdict(list)
    for photo in photos:
        by_editor[editor_of(photo.shoot)].append(photo)
    outcomes = []
    for editor, members in by_editor.items():
        with Writer(for_editor(session, editor).settings.sidecars) as writer:
            outcomes += _write(session, writer, members, dry_run, told or {})
    return outcomes


def annotate(session: Session, captures: Sequence[Capture], told: Mapping[str, Mapping[str, Any]]) -> list[Outcome]:
    """Write what is no verdict, such as names or keywords, for photos that need not have been culled."""
    shoots = session.store.photos.shoot_ids(told)
    return write_sidecars(session, [Photo(one, shoots.get(one.id, ""), None) for one in captures], told=told)


def for_editor(session: Session, editor: str | None) -> Session:
    return replace(session, settings=session.settings.with_sidecars(editor=editor)) if editor else session


def _write(
    session: Session, writer: Writer, photos: Sequence[Photo], dry_run: bool, told: Mapping[str, Mapping[str, Any]]
) -> list[Outcome]:
    store = session.store
    notes, reported = read_notes(store, (photo.id for photo in photos)), waiting_reports(store, photos)
    has_quota = cache(lambda shoot: read_shoot(store, shoot).keep is not None)
    shoot_edits = edits_of(store, photos)

    def is_current(photo: Photo) -> bool:
        asked = photo.id in told or photo.id in reported
        return not asked and writer.is_current(
            photo.capture.files, photo.verdict, photo.stored_journal, notes[photo.id].keywords
        )

    def lines(photo: Photo) -> Lines:
        note = notes[photo.id]
        decisions = {"pin": note.pin, "leader": note.leader, "reviewed": note.reviewed, "quota": has_quota(photo.shoot)}
        decisions["shoot"] = shoot_edits[photo.id]
        # Not where there are only exports of it: that folder may go to a client.
        folders = {os.path.dirname(path) for path, _ in photo.capture.sources}
        files = (path for path in photo.capture.files if os.path.dirname(path) in folders)
        return writer.lists.lines(photo.id, files, photo.verdict, photo.stored_journal, note.keywords, decisions)

    def planned(batch: Sequence[Photo]) -> Iterator[tuple[Photo, Plan]]:
        known = identities(store, writer, batch)
        for photo in batch:
            if photo.id in known:
                asked = {"identity": known[photo.id], "reported": reported.get(photo.id), **told.get(photo.id, {})}
                keywords = notes[photo.id].keywords
                yield photo, writer.plan(photo.capture.files, photo.verdict, photo.stored_journal, keywords, **asked)
            elif photo.id in told:
                outcomes[photo.id] = Outcome(photo, [], [Failure(photo.capture.path, _REPLACED)])

    def written(batch: Sequence[Photo]) -> dict[str, Outcome]:
        batch = [photo for photo in _latest(store, batch) if photo.verdict or photo.id in told]
        current = {photo.id: Outcome(photo) for photo in batch if is_current(photo)}
        plans = _apply(store, writer, list(planned([photo for photo in batch if photo.id not in current])))
        done = current | {photo.id: outcome(photo, plan) for photo, plan in plans}
        editions = travel.editions(store).among(done)
        before = dict(editions)
        problems = writer.lists.write((lines(one.photo) for one in done.values()), editions)
        for id, problem in problems.items():
            if not done[id].failures:
                done[id].failures.append(Failure(str(problem.path), problem.cause))
        travel.editions(store).update({id: edition for id, edition in editions.items() if edition != before.get(id)})
        forget_reports(store, [photo for photo, plan in plans if photo.id in reported and plan.written])
        _announce(store, plans, [*current, *(reported.keys() & done)])  # a report may have lost to a later choice
        return done

    outcomes = {photo.id: Outcome(photo) for photo in photos}
    wanted = (photo for photo in photos if photo.verdict or photo.id in told)
    due = [photo for photo in wanted if not (is_current(photo) and (dry_run or writer.lists.has(lines(photo))))]
    with session.while_writing([] if dry_run else due):
        for start in range(0, len(due), PHOTOS_A_TURN):
            session.progress(Stage.WRITING, start, len(due))
            batch = due[start : start + PHOTOS_A_TURN]
            if dry_run:
                outcomes.update((photo.id, outcome(photo, plan)) for photo, plan in list(planned(batch)))
            else:
                with store.turn_to_write():
                    outcomes.update(written(batch))
    session.progress(Stage.WRITING, len(due), len(due))
    return list(outcomes.values())


def identities(store: Store, writer: Writer, photos: Sequence[Photo]) -> dict[str, Identity]:
    """By photo id, and the writer learns what their files hold. One whose name another photo has taken is left out."""
    files = {known.path: known for known in store.files.at(file for photo in photos for file in photo.capture.files)}
    writer.expect({path: known.record for path, known in files.items()})
    doubted = store.files.mistakable(list(files.values()))
    return {
        photo.id: Identity(
            photo.id,
            tuple(sorted({digest for _, digest in photo.capture.sources})),
            lead.record.taken if (lead := files.get(photo.capture.path)) else photo.capture.taken,
            bool(lead and lead.record.edited),
        )
        for photo in photos
        if all(
            _still_holds(path, digest, None if path in doubted else files.get(path))
            for path, digest in photo.capture.sources
            if path in photo.capture.files
        )
    }


def _still_holds(path: str, digest: str, known: KnownFile | None) -> bool:
    try:
        status = os.stat(path)
        unchanged = known and known.stamp == (status.st_size, status.st_mtime_ns)
        return (known.record.content if known and unchanged else metadata_of(path).content) == digest
    except (OSError, PhotoError):
        return True  # the writer reports what it cannot read


def sweep(session: Session, photos: Iterable[Photo]) -> None:
    """Remove what a crash left beside these photos. Writing does so too, but a run may have nothing to write."""
    Writer(session.settings.sidecars).sweep({os.path.dirname(file) for photo in photos for file in photo.capture.files})


def carry_out(store: Store, writer: Writer, plans: Sequence[tuple[Photo, Plan]]) -> list[tuple[Photo, Plan]]:
    """Commit the journal entries, then write. Call it within a turn to write."""
    done = _apply(store, writer, plans)
    _announce(store, done)
    return done


def _apply(store: Store, writer: Writer, plans: Sequence[tuple[Photo, Plan]]) -> list[tuple[Photo, Plan]]:
    _journal(store, [(photo, plan) for photo, plan in plans if plan.changes and plan.needs_commit])
    return [(photo, writer.apply(plan)) for photo, plan in plans]


def _announce(store: Store, done: Sequence[tuple[Photo, Plan]], listed: Iterable[str] = ()) -> None:
    """Plugins read a change from the folder, so it is announced again now that the folder holds it."""
    with store.transaction():
        _journal(store, done)
        store.photos.touch([*listed, *(one.id for one, plan in done if plan.changes or _is_news(one, plan))])


def _is_news(photo: Photo, plan: Plan) -> bool:
    key = plan.stored_journal.get("key")
    return photo_state(photo) != plan.state or bool(key and key != photo.stored_journal.get("key"))


def outcome(photo: Photo, plan: Plan) -> Outcome:
    failures = [Failure(str(problem.path), problem.cause) for problem in plan.problems]
    # Without their bytes, which would add up over a shoot.
    changes = [Change(one.file, one.summary, one.before and b"", one.after and b"", one.inside) for one in plan.changes]
    return Outcome(
        Photo(photo.capture, photo.shoot, photo.verdict, plan.stored_journal, photo.gone, photo.change),
        changes,
        failures,
    )


def _journal(store: Store, plans: Sequence[tuple[Photo, Plan]]) -> None:
    with store.transaction():
        store.photos.put_journals({photo.id: plan.stored_journal for photo, plan in plans})
        keep_corrections(store, ((one, photo_state(one), plan.state) for one, plan in plans if one.verdict))


def _latest(store: Store, photos: Sequence[Photo]) -> list[Photo]:
    """Another run may have decided or written since. The files are ours, though: it may have seen other copies."""
    written = {photo.id: photo for photo in photos if photo.stored_journal.get("key")}
    stored = store.photos.refreshed((photo.id for photo in photos), written)
    return [replace(stored.get(photo.id) or replace(photo, verdict=None), capture=photo.capture) for photo in photos]
