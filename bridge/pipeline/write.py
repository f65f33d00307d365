"""Bring sidecars in line with the stored verdicts, journal first, and notice what the photographer did to them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from bridge.pipeline.session import Failure, Session, Stage
from bridge.sidecars.ownership.journal import recalled
from bridge.sidecars.planning import Change, Plan
from bridge.sidecars.writer import Writer
from bridge.store.corrections import forget_reports, keep_corrections, waiting_reports
from bridge.store.notes import read_notes, read_shoot
from bridge.store.photos import Photo
from bridge.store.store import Store

# Few enough that a new photo does not wait long for its turn behind a backlog.
PHOTOS_A_TURN = 25


@dataclass(frozen=True)
class Outcome:
    entry: Photo
    changes: list[Change] = field(default_factory=list)  # made or, in a dry run, planned
    failures: list[Failure] = field(default_factory=list)


def write_sidecars(
    session: Session,
    entries: Sequence[Photo],
    dry_run: bool = False,
    recull: bool = False,
    told: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[Outcome]:
    """For stored photos. `told` has, by photo id, the one-off arguments of `Writer.plan`: `decided` and `withdraw`."""
    editor_of = cache(lambda shoot: None if dry_run else read_shoot(session.store, shoot).editor)
    by_editor: dict[str | None, list[Photo]] = defaultdict(list)
    for entry in entries:
        by_editor[editor_of(entry.shoot)].append(entry)
    outcomes = []
    for editor, members in by_editor.items():
        with Writer(for_editor(session, editor).settings.sidecars) as writer:
            outcomes += _write(session, writer, members, dry_run, recull, told or {})
    return outcomes


def for_editor(session: Session, editor: str | None) -> Session:
    return replace(session, settings=session.settings.with_sidecars(editor=editor)) if editor else session


def _write(
    session: Session,
    writer: Writer,
    entries: Sequence[Photo],
    dry_run: bool,
    recull: bool,
    told: Mapping[str, Mapping[str, Any]],
) -> list[Outcome]:
    store = session.store
    notes, reported = read_notes(store, (entry.id for entry in entries)), waiting_reports(store, entries)

    def is_due(entry: Photo) -> bool:
        if entry.verdict is None or recull or entry.id in told or entry.id in reported:
            return entry.verdict is not None
        return not writer.is_current(entry.capture.files, entry.verdict, entry.memo, notes[entry.id].keywords)

    def planned(batch: Sequence[Photo]) -> Iterator[tuple[Photo, Plan]]:
        unwritten = (file for entry in batch if "current" not in entry.memo for file in entry.capture.files)
        writer.expect({known.path: known.record for known in store.files.at(unwritten)})
        for entry in batch:
            if entry.verdict:
                asked = {"recull": recull, "reported": reported.get(entry.id), **told.get(entry.id, {})}
                keywords = notes[entry.id].keywords
                yield entry, writer.plan(entry.capture.files, entry.verdict, entry.memo, keywords, **asked)

    outcomes = {entry.id: Outcome(entry) for entry in entries}
    due = list(filter(is_due, entries))
    for start in range(0, len(due), PHOTOS_A_TURN):
        session.progress(Stage.WRITING, start, len(due))
        batch = due[start : start + PHOTOS_A_TURN]
        if dry_run:
            plans = list(planned(batch))
        else:
            with store.turn_to_write():
                plans = carry_out(store, writer, list(planned(_latest(store, batch))))
                forget_reports(store, [entry for entry, plan in plans if entry.id in reported and not plan.problems])
        outcomes.update((entry.id, outcome(entry, plan)) for entry, plan in plans)
    session.progress(Stage.WRITING, len(due), len(due))
    return list(outcomes.values())


def sweep(session: Session, entries: Iterable[Photo]) -> None:
    """Remove what a crash left beside these photos. Writing does so too, but a run may have nothing to write."""
    Writer(session.settings.sidecars).sweep(
        {os.path.dirname(file) for entry in entries for file in entry.capture.files}
    )


def carry_out(store: Store, writer: Writer, plans: Sequence[tuple[Photo, Plan]]) -> list[tuple[Photo, Plan]]:
    """Commit the journal entries, then write. Call it within a turn to write."""
    _journal(store, plans)
    done = [(entry, writer.apply(plan)) for entry, plan in plans]
    with store.transaction():
        _journal(store, done)
        # Plugins read a change from the sidecars, so it is announced again now that they hold it.
        store.photos.touch(e.id for e, plan in done if plan.changes or recalled(e.memo) != recalled(plan.memo))
    return done


def outcome(entry: Photo, plan: Plan) -> Outcome:
    failures = [Failure(str(problem.path), problem.cause) for problem in plan.problems]
    # Without their bytes, which would add up over a shoot.
    changes = [replace(change, before=change.before and b"", after=change.after and b"") for change in plan.changes]
    return Outcome(replace(entry, memo=plan.memo), changes, failures)


def _journal(store: Store, plans: Sequence[tuple[Photo, Plan]]) -> None:
    with store.transaction():
        store.photos.put_memos({entry.id: plan.memo for entry, plan in plans})
        keep_corrections(store, ((e, recalled(e.memo)[0], plan.state) for e, plan in plans if e.verdict))


def _latest(store: Store, entries: Sequence[Photo]) -> list[Photo]:
    """Another run may have decided or written since. The files are ours, though: it may have seen other copies."""
    stored = store.photos.get(entry.id for entry in entries)
    return [replace(stored[entry.id], capture=entry.capture) for entry in entries if entry.id in stored]
