"""Take back what culling wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bridge.photos.scan import PhotoFile
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Failure, Session, Stage, unreadable
from bridge.pipeline.shoots import batches
from bridge.pipeline.write import PHOTOS_A_TURN, Outcome, carry_out, identities, outcome
from bridge.sidecars.planning import Plan
from bridge.sidecars.writer import Writer
from bridge.store.notes import ShootNotes, read_notes, set_notes, set_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.store import Store


def undo(session: Session, roots: Sequence[Path]) -> Iterator[Outcome | Failure]:
    """The photographer's own marks, stacks and corrections stay. The daemon then leaves these files alone."""
    for part in batches.parts(session, roots):
        yield from unreadable(part)
        yield from _undo(session, part.files)


def _undo(session: Session, files: Sequence[PhotoFile]) -> Iterator[Outcome]:
    store = session.store
    captures, unread = gather(session, files)
    # A file that can no longer be read may still have a sidecar of ours.
    captures += (Capture("", [path], [], "", False, "", None, None, None, "") for path, _ in unread)
    store.ignored.add(files)
    shoots = set(store.photos.shoot_ids(capture.id for capture in captures).values())
    unlisted = []  # all at the end, since taking a line out rewrites the folder's file
    with Writer(session.settings.with_sidecars(editor="both", embed=False).sidecars) as writer:
        try:
            for start in range(0, len(captures), PHOTOS_A_TURN):
                session.progress(Stage.WRITING, start, len(captures))
                with store.turn_to_write():
                    done = _take_back(store, writer, captures[start : start + PHOTOS_A_TURN])
                unlisted += [writer.lists.lines_after(plan) for _, plan in done]
                yield from (outcome(photo, plan) for photo, plan in done)
        finally:
            with store.turn_to_write():
                writer.lists.write(unlisted, {})
    session.progress(Stage.WRITING, len(captures), len(captures))
    for shoot in shoots:
        if not store.photos.in_shoot(shoot):
            set_shoot(store, shoot, ShootNotes())


def _take_back(store: Store, writer: Writer, captures: Sequence[Capture]) -> list[tuple[Photo, Plan]]:
    stored = store.photos.get(capture.id for capture in captures)
    photos = [replace(stored.get(one.id) or Photo(one, "", None), capture=one, verdict=None) for one in captures]
    store.photos.put([photo for photo in photos if photo.id in stored and stored[photo.id].verdict])
    known = identities(store, writer, photos)
    plans = [
        (one, writer.plan_undo(one.capture.files, one.stored_journal, not one.id, known.get(one.id))) for one in photos
    ]
    done = carry_out(store, writer, plans)
    notes = read_notes(store, (photo.id for photo in photos))
    set_notes(store, (id for id in notes if notes[id].keywords), keywords=())
    return done
