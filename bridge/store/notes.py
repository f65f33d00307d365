"""What the photographer and the other parts of Cullbridge have said about a photo or a shoot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bridge.store.store import Store


@dataclass(frozen=True)
class Notes:
    pin: str = ""  # the photographer put the photos that share this in one stack, and apart from other pins
    leader: bool = False  # the photographer chose it as the best of its stack
    reviewed: bool = False  # it keeps its verdict until a re-cull
    live: bool = False  # it came from a tethered camera or a robot, so the plugins import it
    burst: str = ""
    keywords: Sequence[str] = ()  # for its sidecars, such as topics


_NONE = Notes()


def read_notes(store: Store, ids: Iterable[str]) -> dict[str, Notes]:
    notes = dict.fromkeys(ids, _NONE)
    return notes | {id: Notes(**body) for id, body in store.documents("note").among(notes).items()}


def set_notes(store: Store, ids: Iterable[str], **fields: Any) -> None:
    with store.transaction():
        notes = {id: vars(replace(note, **fields)) for id, note in read_notes(store, ids).items()}
        store.documents("note").update(notes)


@dataclass(frozen=True)
class ShootNotes:
    """How a shoot was last culled. The daemon goes on with it in the same way."""

    keep: int | None = None
    profile: str | None = None
    editor: str | None = None
    each: int | None = None  # keep this many of each person


def read_shoot(store: Store, shoot: str) -> ShootNotes:
    return ShootNotes(**store.documents("shoot").get(shoot) or {})


def set_shoot(store: Store, shoot: str, notes: ShootNotes) -> None:
    if notes != read_shoot(store, shoot):
        store.documents("shoot").put(shoot, vars(notes))
