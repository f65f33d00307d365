"""New files among culled ones: each is judged beside its neighbours, and only its own stack changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bridge.photos.metadata.record import Metadata
from bridge.photos.scan import PhotoFile, present
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.cull import remember_failures, with_failures
from bridge.pipeline.judge import Scope, judge
from bridge.pipeline.judging.stacks import Judging
from bridge.pipeline.options import CullOptions
from bridge.pipeline.scan import identify, read_records, relatives
from bridge.pipeline.session import Failure, Session
from bridge.pipeline.shoots import batches
from bridge.pipeline.shoots.membership import into_shoots, named_shoots
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.store.corrections import photo_state
from bridge.store.notes import set_notes
from bridge.store.photos import Capture

NEIGHBOURS = 40  # frames on each side, with the rest of their stacks


def add_files(
    session: Session,
    root: Path,
    paths: Iterable[Path],
    notes: Mapping[str, Any] | None = None,
    again: bool = False,
    recull: bool = False,
) -> Iterator[Outcome | Failure]:
    """Cull these files, which lie under `root`. It gives every photo of the stacks concerned.

    A photo that was only renamed, saved or joined by its RAW stays as it is, unless it is asked for `again`.
    `notes` are set on each first.
    """
    for files in batches.split(session, present(paths)):
        yield from _arrive(session, root, files, notes, again, recull)


def _arrive(
    session: Session, root: Path, files: list[PhotoFile], notes: Mapping[str, Any] | None, again: bool, recull: bool
) -> Iterator[Outcome | Failure]:
    store = session.store
    analyser, named = Analyser(session), {str(file.path) for file in files}
    records, unread = read_records(session, files)
    files = files + _add_partners(session, root, records)
    captures, failures = analyser.analyse(identify(store, dict(sorted(records.items()))), files)
    failures = [failure for failure in unread + failures if failure.path in named]
    remember_failures(session, captures, failures)
    yield from failures
    new = {capture.id: capture for capture in captures if not named.isdisjoint(capture.files)}
    replaced = {id for capture in new.values() for path in capture.files for id in store.photos.ids_under(path)}
    store.photos.mark_gone(replaced - {capture.id for capture in captures})
    if notes:
        set_notes(store, new, **notes)
    # Stored features may be from before an upgrade, and then the neighbours are measured again too.
    neighbours, _ = analyser.analyse(_neighbours(session, root, new))
    scopes = []
    for id, shoot in named_shoots(session, [*neighbours, *new.values()]).items():
        if arrived := {capture.id for capture in shoot if capture.id in new}:
            stacks, options = partial(_due_stacks, arrived, again), CullOptions(recull=recull)
            scopes.append(Scope(_adopted(session, root, shoot, id), shoot, options, stacks, present=arrived))
    results, failures = judge(session, scopes)
    photos = [photo for judged in results for photo in judged.photos]
    yield from with_failures(write_sidecars(session, photos), failures)


def _add_partners(session: Session, root: Path, records: dict[Path, Metadata]) -> list[PhotoFile]:
    """Add the known files that may hold the same captures, such as the JPEG of a RAW that has just come."""
    partners, new = [], records
    while new:
        others = {Path(known.path) for known in relatives(session.store, new)} - records.keys()
        found = session.store.ignored.others(present(path for path in others if path.is_relative_to(root)))
        new, _ = read_records(session, found)
        records |= new
        partners += found
    return partners


def _neighbours(session: Session, root: Path, new: dict[str, Capture]) -> list[Capture]:
    photos = session.store.photos
    near = {id for capture in new.values() for id in photos.around(capture, root, NEIGHBOURS)}
    return [
        photo.capture for photo in photos.in_stacks(photos.stack_ids(near | set(new)).values()) if photo.id not in new
    ]


def _adopted(session: Session, root: Path, captures: Sequence[Capture], shoot: str) -> str:
    """A second camera's first frames have no neighbours of their own, and join the shoot that they were taken in."""
    photos = session.store.photos
    if photos.in_use("shoot", shoot) or captures[0].taken is None:
        return shoot
    for photo in photos.closest(captures[0].taken, root):
        if len(into_shoots(session, [photo.capture, *captures])) == 1:
            return photo.shoot
    return shoot


def _due_stacks(arrived: set[str], again: bool, judging: Judging) -> list[list[str]]:
    was = {id: photo.verdict.stack for id, photo in judging.previous.items() if photo.verdict}
    due = {id for id in arrived if again or id not in was or not photo_state(judging.previous[id]).culled}
    return touched(judging.stacks(), was, due) if due else []


def touched(stacks: Sequence[list[str]], was: Mapping[str, str], due: set[str]) -> list[list[str]]:
    """The stacks that hold these photos, and any that have traded frames with those."""
    chosen = [stack for stack in stacks if not due.isdisjoint(stack)]
    old = {was[id] for stack in chosen for id in stack if id in was}
    mates = {id for id, stack in was.items() if stack in old}.difference(*chosen)
    return touched(stacks, was, due | mates) if mates - due else chosen
