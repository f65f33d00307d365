"""The photographer's own splits, merges and best frames. Each re-judges only the stacks that it touches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bridge.errors import CullbridgeError
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.judge import Scope, judge
from bridge.pipeline.options import CullOptions
from bridge.pipeline.session import Session
from bridge.pipeline.stable_ids import fingerprint
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.store.notes import Notes, read_notes, set_notes
from bridge.store.photos import Photo


@dataclass(frozen=True)
class Restacked:
    outcomes: list[Outcome]  # every photo of the stacks concerned, as it is now
    before: list[tuple[Photo, Notes]]  # for `restore`


def choose_leader(session: Session, photo: str) -> Restacked:
    entries = _stacks_of(session, [photo])
    ids = [entry.id for entry in entries]
    return _restack(session, entries, [ids], {id: {"leader": id == photo} for id in ids})


def clear_leaders(session: Session, photos: Sequence[str]) -> Restacked:
    """Take back the choice of these photos as best frames."""
    entries, stacks = _stacks_of(session, photos), defaultdict(list)
    for entry in entries:
        stacks[entry.verdict and entry.verdict.stack].append(entry.id)
    return _restack(session, entries, list(stacks.values()), {id: {"leader": False} for id in photos})


def split_stack(session: Session, photos: Sequence[str]) -> Restacked:
    """Move these photos out of their stacks, into a new one."""
    entries = _stacks_of(session, photos)
    left: dict[str, list[str]] = {}
    for entry in entries:
        if entry.verdict and entry.id not in photos:
            left.setdefault(entry.verdict.stack, []).append(entry.id)
    return _pin(session, entries, [*left.values(), list(dict.fromkeys(photos))])


def merge_stacks(session: Session, photos: Sequence[str]) -> Restacked:
    """Make one stack of the whole stacks that these photos are in."""
    entries = _stacks_of(session, photos)
    return _pin(session, entries, [[entry.id for entry in entries]])


def restore_stacks(session: Session, before: Sequence[tuple[Photo, Notes]]) -> list[Outcome]:
    """Take back one of the changes above."""
    store = session.store
    with store.transaction():
        now = store.photos.get(entry.id for entry, _ in before)
        entries = [replace(now[entry.id], verdict=entry.verdict) for entry, _ in before if now[entry.id].verdict]
        store.photos.put(entries)
        for entry, notes in before:
            set_notes(store, [entry.id], pin=notes.pin, leader=notes.leader)
    return write_sidecars(session, entries)


def _stacks_of(session: Session, photos: Sequence[str]) -> list[Photo]:
    named = session.store.photos.get(photos)
    stacks = {entry.id: entry.verdict.stack for entry in named.values() if entry.verdict and not entry.gone}
    if not photos or stacks.keys() != set(photos):
        raise CullbridgeError("choose photos that have been culled and are still there")
    if len({entry.shoot for entry in named.values()}) > 1:
        raise CullbridgeError("a stack cannot hold photos of different shoots")
    return session.store.photos.in_stacks(stacks.values())


def _pin(session: Session, entries: list[Photo], stacks: list[list[str]]) -> Restacked:
    pins = {id: fingerprint(sorted(stack), session.store.photos.cursor()) for stack in stacks for id in stack}
    return _restack(session, entries, stacks, {id: {"pin": pin} for id, pin in pins.items()})


def _restack(session: Session, entries: list[Photo], stacks: list[list[str]], notes: dict[str, dict]) -> Restacked:
    store, shoot = session.store, entries[0].shoot
    captures, failures = Analyser(session).analyse([entry.capture for entry in entries])
    if len(captures) < len(entries):
        raise CullbridgeError(f"{failures[-1].path}: {failures[-1].cause}")
    before = read_notes(store, notes)
    # They asked for these stacks to be judged again, so no photo of them keeps its old verdict.
    scope = Scope(shoot, captures, CullOptions(recull=True), lambda _: stacks, exact=True, notes=notes)
    (judged,), _ = judge(session, [scope])
    before = read_notes(store, judged.before) | before
    outcomes = write_sidecars(session, judged.photos)
    return Restacked(outcomes, [(photo, before[id]) for id, photo in judged.before.items()])
