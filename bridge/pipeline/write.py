"""Bring sidecars in line with the stored verdicts, journal first, and notice what the photographer did to them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from bridge.errors import PhotoError
from bridge.pipeline import travel
from bridge.pipeline.session import Failure, Session, Stage
from bridge.sidecars.embedded.read import image_content
from bridge.sidecars.folder_lists import Lines
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import Identity
from bridge.sidecars.planning import Change, Plan
from bridge.sidecars.writer import Writer
from bridge.store.corrections import entry_state, forget_reports, keep_corrections, waiting_reports
from bridge.store.files import KnownFile
from bridge.store.notes import read_notes, read_shoot
from bridge.store.photos import Photo
from bridge.store.store import Store

# Few enough that a new photo does not wait long for its turn behind a backlog.
PHOTOS_A_TURN = 50
_REPLACED = "not written: another photo now has this name"


@dataclass(frozen=True)
class Outcome:
    entry: Photo
    changes: list[Change] = field(default_factory=list)  # made or, in a dry run, planned
    failures: list[Failure] = field(default_factory=list)


def write_sidecars(
    session: Session,
    entries: Sequence[Photo],
    dry_run: bool = False,
    told: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[Outcome]:
    """`told` has, by photo id, the one-off arguments of `Writer.plan`. Photos with no verdict need to be in it."""
    if not dry_run and (newer := travel.catch_up(session, [entry.capture for entry in entries if entry.verdict])):
        entries = [replace(newer.get(entry.id, entry), capture=entry.capture) for entry in entries]
    editor_of = cache(lambda shoot: None if dry_run else read_shoot(session.store, shoot).editor)
    by_editor: dict[str | None, list[Photo]] = defaultdict(list)
    for entry in entries:
        by_editor[editor_of(entry.shoot)].append(entry)
    outcomes = []
    for editor, members in by_editor.items():
        with Writer(for_editor(session, editor).settings.sidecars) as writer:
            outcomes += _write(session, writer, members, dry_run, told or {})
    return outcomes


def mark(session: Session, photos: Sequence[Photo], marks: Marks | None) -> list[Outcome]:
    """Give culled photos the photographer's own marks, as the review page does. None takes their marks back."""
    asked = {"withdraw": True} if marks is None else {"decided": marks}
    return write_sidecars(session, photos, told=dict.fromkeys((photo.id for photo in photos), asked))


def for_editor(session: Session, editor: str | None) -> Session:
    return replace(session, settings=session.settings.with_sidecars(editor=editor)) if editor else session


def _write(
    session: Session, writer: Writer, entries: Sequence[Photo], dry_run: bool, told: Mapping[str, Mapping[str, Any]]
) -> list[Outcome]:
    store = session.store
    notes, reported = read_notes(store, (entry.id for entry in entries)), waiting_reports(store, entries)
    has_quota = cache(lambda shoot: read_shoot(store, shoot).keep is not None)

    def is_current(entry: Photo) -> bool:
        asked = entry.id in told or entry.id in reported
        return not asked and writer.is_current(entry.capture.files, entry.verdict, entry.memo, notes[entry.id].keywords)

    def lines(entry: Photo) -> Lines:
        note = notes[entry.id]
        decisions = {"pin": note.pin, "leader": note.leader, "reviewed": note.reviewed, "quota": has_quota(entry.shoot)}
        # Not where there are only exports of it: that folder may go to a client.
        folders = {os.path.dirname(path) for path, _ in entry.capture.sources}
        files = (path for path in entry.capture.files if os.path.dirname(path) in folders)
        return writer.lists.lines(entry.id, files, entry.verdict, entry.memo, note.keywords, decisions)

    def planned(batch: Sequence[Photo]) -> Iterator[tuple[Photo, Plan]]:
        known = identities(store, writer, batch)
        for entry in batch:
            if entry.id in known:
                asked = {"identity": known[entry.id], **reported.get(entry.id, {}), **told.get(entry.id, {})}
                keywords = notes[entry.id].keywords
                yield entry, writer.plan(entry.capture.files, entry.verdict, entry.memo, keywords, **asked)
            elif entry.id in told:
                outcomes[entry.id] = Outcome(entry, [], [Failure(entry.capture.path, _REPLACED)])

    outcomes = {entry.id: Outcome(entry) for entry in entries}
    wanted = (entry for entry in entries if entry.verdict or entry.id in told)
    due = [entry for entry in wanted if not (is_current(entry) and (dry_run or writer.lists.has(lines(entry))))]
    for start in range(0, len(due), PHOTOS_A_TURN):
        session.progress(Stage.WRITING, start, len(due))
        batch = due[start : start + PHOTOS_A_TURN]
        if dry_run:
            outcomes.update((entry.id, outcome(entry, plan)) for entry, plan in list(planned(batch)))
            continue
        with store.turn_to_write():
            batch = [entry for entry in _latest(store, batch) if entry.verdict or entry.id in told]
            current = {entry.id: Outcome(entry) for entry in batch if is_current(entry)}
            plans = _apply(store, writer, list(planned([entry for entry in batch if entry.id not in current])))
            done = current | {entry.id: outcome(entry, plan) for entry, plan in plans}
            writer.unlisted.clear()
            editions = travel.editions(store).among(done)
            before = dict(editions)
            problems = writer.lists.write((lines(one.entry) for one in done.values()), editions)
            for id, problem in problems.items():
                if not done[id].failures:
                    done[id].failures.append(Failure(str(problem.path), problem.cause))
            travel.editions(store).update(
                {id: edition for id, edition in editions.items() if edition != before.get(id)}
            )
            forget_reports(store, [entry for entry, plan in plans if entry.id in reported and plan.written])
            _announce(store, plans, current)
        outcomes.update(done)
    session.progress(Stage.WRITING, len(due), len(due))
    return list(outcomes.values())


def identities(store: Store, writer: Writer, entries: Sequence[Photo]) -> dict[str, Identity]:
    """By photo id, and the writer learns what their files hold. One whose name another photo has taken is left out."""
    files = {known.path: known for known in store.files.at(file for entry in entries for file in entry.capture.files)}
    writer.expect({path: known.record for path, known in files.items()})
    return {
        entry.id: Identity(
            entry.id,
            tuple(sorted({digest for _, digest in entry.capture.sources})),
            lead.record.taken if (lead := files.get(entry.capture.path)) else entry.capture.taken,
            bool(lead and lead.record.edited),
        )
        for entry in entries
        if all(
            _still_holds(path, digest, files.get(path))
            for path, digest in entry.capture.sources
            if path in entry.capture.files
        )
    }


def _still_holds(path: str, digest: str, known: KnownFile | None) -> bool:
    try:
        status = os.stat(path)
        unchanged = known and known.state.startswith(f"{status.st_size} {status.st_mtime_ns} ")
        return (known.record.content if known and unchanged else image_content(path)) == digest
    except (OSError, PhotoError):
        return True  # the writer reports what it cannot read


def sweep(session: Session, entries: Iterable[Photo]) -> None:
    """Remove what a crash left beside these photos. Writing does so too, but a run may have nothing to write."""
    Writer(session.settings.sidecars).sweep(
        {os.path.dirname(file) for entry in entries for file in entry.capture.files}
    )


def carry_out(store: Store, writer: Writer, plans: Sequence[tuple[Photo, Plan]]) -> list[tuple[Photo, Plan]]:
    """Commit the journal entries, then write. Call it within a turn to write."""
    done = _apply(store, writer, plans)
    _announce(store, done)
    return done


def _apply(store: Store, writer: Writer, plans: Sequence[tuple[Photo, Plan]]) -> list[tuple[Photo, Plan]]:
    _journal(store, [(entry, plan) for entry, plan in plans if plan.changes and plan.needs_commit])
    return [(entry, writer.apply(plan)) for entry, plan in plans]


def _announce(store: Store, done: Sequence[tuple[Photo, Plan]], listed: Iterable[str] = ()) -> None:
    """Plugins read a change from the folder, so it is announced again now that the folder holds it."""
    with store.transaction():
        _journal(store, done)
        store.photos.touch([*listed, *(e.id for e, plan in done if plan.changes or _is_news(e, plan))])


def _is_news(entry: Photo, plan: Plan) -> bool:
    return entry_state(entry) != plan.state or (plan.journal.key not in ("", entry.memo.get("key")))


def outcome(entry: Photo, plan: Plan) -> Outcome:
    failures = [Failure(str(problem.path), problem.cause) for problem in plan.problems]
    # Without their bytes, which would add up over a shoot.
    changes = [Change(one.file, one.summary, one.before and b"", one.after and b"", one.inside) for one in plan.changes]
    return Outcome(
        Photo(entry.capture, entry.shoot, entry.verdict, plan.memo, entry.gone, entry.change), changes, failures
    )


def _journal(store: Store, plans: Sequence[tuple[Photo, Plan]]) -> None:
    with store.transaction():
        store.photos.put_memos({entry.id: plan.memo for entry, plan in plans})
        keep_corrections(store, ((e, entry_state(e), plan.state) for e, plan in plans if e.verdict))


def _latest(store: Store, entries: Sequence[Photo]) -> list[Photo]:
    """Another run may have decided or written since. The files are ours, though: it may have seen other copies."""
    stored = store.photos.get(entry.id for entry in entries)
    return [replace(stored.get(entry.id) or replace(entry, verdict=None), capture=entry.capture) for entry in entries]
