"""The photographer's own splits, merges and best frames. Each re-judges only the stacks that it touches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from bridge.errors import CullbridgeError
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.changes.edit import Edit
from bridge.pipeline.judge import Scope, judge
from bridge.pipeline.options import CullOptions
from bridge.pipeline.session import Session
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.stable_ids import fingerprint
from bridge.store.notes import Notes, read_notes, set_notes
from bridge.store.photos import Photo


def choose_leader(session: Session, photo_id: str) -> Edit:
    photos = _stacks_of(session, [photo_id])
    ids = [photo.id for photo in photos]
    return _restack(session, photos, [ids], {id: {"leader": id == photo_id} for id in ids})


def clear_leaders(session: Session, photo_ids: Sequence[str]) -> Edit:
    """Take back the choice of any of these photos as best frames."""
    if not (leaders := [id for id, notes in read_notes(session.store, photo_ids).items() if notes.leader]):
        return Edit()
    photos = _stacks_of(session, leaders)
    return _restack(session, photos, _by_stack(photos), {id: {"leader": False} for id in leaders})


def split_stack(session: Session, photo_ids: Sequence[str]) -> Edit:
    """Move these photos out of their stacks, into a new one."""
    photos = _stacks_of(session, photo_ids)
    left = _by_stack(photo for photo in photos if photo.id not in photo_ids)
    return _pin(session, photos, [*left, list(dict.fromkeys(photo_ids))])


def merge_stacks(session: Session, photo_ids: Sequence[str]) -> Edit:
    """Make one stack of the whole stacks that these photos are in."""
    photos = _stacks_of(session, photo_ids)
    return _pin(session, photos, [[photo.id for photo in photos]])


def _restore(session: Session, before: Sequence[tuple[Photo, Notes]]) -> list[Outcome]:
    store = session.store
    with store.transaction():
        now = store.photos.get(photo.id for photo, _ in before)
        photos = [replace(now[photo.id], verdict=photo.verdict) for photo, _ in before if now[photo.id].verdict]
        store.photos.put(photos)
        for photo, notes in before:
            set_notes(store, [photo.id], pin=notes.pin, leader=notes.leader)
    return write_sidecars(session, photos)


def _stacks_of(session: Session, photo_ids: Sequence[str]) -> list[Photo]:
    named = session.store.photos.get(photo_ids)
    stacks = {photo.id: photo.verdict.stack for photo in named.values() if photo.verdict and not photo.gone}
    if not photo_ids or stacks.keys() != set(photo_ids):
        raise CullbridgeError("choose photos that have been culled and are still there")
    if len({photo.shoot for photo in named.values()}) > 1:
        raise CullbridgeError("a stack cannot hold photos of different shoots")
    return session.store.photos.in_stacks(stacks.values())


def _by_stack(photos: Iterable[Photo]) -> list[list[str]]:
    stacks = defaultdict(list)
    for photo in photos:
        stacks[photo.verdict and photo.verdict.stack].append(photo.id)
    return list(stacks.values())


def _pin(session: Session, photos: list[Photo], stacks: list[list[str]]) -> Edit:
    pins = {id: fingerprint(sorted(stack), session.store.photos.cursor()) for stack in stacks for id in stack}
    return _restack(session, photos, stacks, {id: {"pin": pin} for id, pin in pins.items()})


def _restack(session: Session, photos: list[Photo], stacks: list[list[str]], notes: dict[str, dict]) -> Edit:
    store, shoot = session.store, photos[0].shoot
    captures, failures = Analyser(session).analyse([photo.capture for photo in photos])
    if len(captures) < len(photos):
        raise CullbridgeError(f"{failures[-1].path}: {failures[-1].cause}")
    before = read_notes(store, notes)
    # They asked for these stacks to be judged again, so no photo of them keeps its old verdict.
    scope = Scope(shoot, captures, CullOptions(recull=True), lambda _: stacks, exact=True, notes=notes)
    (judged,), _ = judge(session, [scope])
    before = read_notes(store, judged.before) | before
    undo = partial(_restore, before=[(photo, before[id]) for id, photo in judged.before.items()])
    return Edit(write_sidecars(session, judged.photos), undo)
