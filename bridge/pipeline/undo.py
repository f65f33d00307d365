"""Take back what culling wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bridge.photos.scan import PhotoFile
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Failure, Session, Stage, unreadable
from bridge.pipeline.shoots import batches
from bridge.pipeline.write import PHOTOS_A_TURN, Outcome, carry_out, identities, outcome
from bridge.sidecars.writer import Writer
from bridge.store.notes import ShootNotes, read_notes, set_notes, set_shoot
from bridge.store.photos import Capture, Photo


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
    with Writer(session.settings.with_sidecars(editor="both", embed=False).sidecars) as writer:
        for start in range(0, len(captures), PHOTOS_A_TURN):
            session.progress(Stage.WRITING, start, len(captures))
            batch = captures[start : start + PHOTOS_A_TURN]
            with store.turn_to_write():
                stored = store.photos.get(capture.id for capture in batch)
                photos = [
                    replace(stored.get(capture.id) or Photo(capture, "", None), capture=capture, verdict=None)
                    for capture in batch
                ]
                store.photos.put([photo for photo in photos if photo.id in stored and stored[photo.id].verdict])
                known = identities(store, writer, photos)
                plans = [
                    (one, writer.plan_undo(one.capture.files, one.stored_journal, not one.id, known.get(one.id)))
                    for one in photos
                ]
                done = carry_out(store, writer, plans)
                keyworded = (
                    id for id, notes in read_notes(store, (one.id for one in photos)).items() if notes.keywords
                )
                set_notes(store, keyworded, keywords=())
            yield from (outcome(photo, plan) for photo, plan in done)
        with store.turn_to_write():
            writer.list_applied()
    session.progress(Stage.WRITING, len(captures), len(captures))
    for shoot in shoots:
        if not store.photos.in_shoot(shoot):
            set_shoot(store, shoot, ShootNotes())
