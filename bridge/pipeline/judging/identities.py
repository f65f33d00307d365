"""Between stacking and judging, in shoots that have recognition on: who each face is."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bridge.culling.people import views
from bridge.culling.shot import Shot
from bridge.pipeline.session import Session, Stage
from bridge.pipeline.tasks import for_each_stack
from bridge.stable_ids import fingerprint, lasting_ids
from bridge.store.people import PeopleStore, PersonNotes, PhotoFaces, Pin, joined


class Who(NamedTuple):
    identities: tuple[str | None, ...]
    key_people: tuple[str, ...]


def identify(
    session: Session, shoot: str, stacks: Mapping[str, Sequence[str]], load: Callable[[Sequence[str]], Sequence[Shot]]
) -> dict[str, Who]:
    """For the photos of these stacks, keyed by their fingerprints. The shoot's other photos stay as they are."""
    store, people = session.store, PeopleStore(session.store)
    basis_of = {id: basis for basis, stack in stacks.items() for id in stack}
    ids = list(basis_of)
    known = people.faces(ids)
    found = {id: one.faces for id, one in known.items()}
    due = [
        stack for stack in stacks.values() if any(id not in known or known[id].basis != basis_of[id] for id in stack)
    ]
    for _, followed in for_each_stack(session, Stage.JUDGING, _followed, due, lambda stack: [load(stack)]):
        for id, faces in followed.items():
            if id in known and len(known[id].faces) == len(faces):
                faces["person"] = known[id].faces["person"]  # only so that the ids last
        found |= followed
    here = {id: PhotoFaces(shoot, basis_of[id], found[id]) for id in ids}
    pins = people.pins(ids)
    grouped = _grouped(people, shoot, here, pins)
    with store.transaction():
        if not people.is_on(shoot, ids):  # it was forgotten meanwhile
            return {}
        if pins != (latest := people.pins(ids)):
            grouped = _grouped(people, shoot, here, latest)
        people.switch_on(shoot)
        people.put_faces({id: one for id, one in grouped.items() if not _same(one, known.get(id))})
    return _who(people, grouped)


def _followed(stack: Sequence[Shot]) -> dict[str, np.ndarray]:
    found = views.faces_of(stack)
    for shot in stack:
        faces = found[shot.id]
        faces["stack"] = fingerprint([one.id for one in stack])
        if measured := shot.features.recognition:
            faces["vector"], faces["spread"] = measured.vectors, measured.spread
    return found


def _grouped(
    people: PeopleStore, shoot: str, here: Mapping[str, PhotoFaces], pins: Mapping[str, list[Pin]]
) -> dict[str, PhotoFaces]:
    from bridge.culling.people import grouping  # it brings SciPy, which a cull without recognition does not need

    photos = {**here, **{id: one for id, one in people.faces_in(shoot).items() if id not in here}}
    faces, numbers = joined(photos)
    starts = dict(zip(photos, numbers.searchsorted(np.arange(len(photos))).tolist(), strict=True))
    free = numbers < len(here)
    fixed = np.where(free, b"", faces["person"])
    for id, own in pins.items():
        for pin in own:
            if (face := views.face_at(here[id].faces, pin.x, pin.y)) is not None:
                fixed[starts[id] + face], free[starts[id] + face] = pin.person, False
    names = np.unique(fixed[fixed != b""])
    settled = np.where(fixed != b"", names.searchsorted(fixed), np.where(free, grouping.UNKNOWN, grouping.NOBODY))
    notes = people.notes(names.astype(str).tolist())
    labels = grouping.group(
        faces, numbers, settled, [number for number, one in enumerate(notes.values()) if one.merged]
    )

    ids = dict(enumerate(notes)) | {grouping.UNKNOWN: ""}
    taken = set(ids.values())
    new: dict[int, list[str]] = {}
    previous, keys = {}, list(photos)
    for face in np.flatnonzero(labels >= len(names)).tolist():
        member = f"{keys[numbers[face]]} {face - starts[keys[numbers[face]]]}"
        new.setdefault(labels[face], []).append(member)
        if (before := faces["person"][face].decode()) not in taken:
            previous[member] = before
    groups = list(new.values())
    ids |= zip(
        new, lasting_ids(groups, previous, [("person", one[0]) for one in groups], taken.__contains__), strict=True
    )
    faces["person"] = [ids[label] for label in labels.tolist()]
    faces["key"] = np.isin(faces["person"], list(grouping.main_people(faces)))
    return {id: one._replace(faces=faces[starts[id] : starts[id] + len(one.faces)]) for id, one in here.items()}


def _who(people: PeopleStore, photos: Mapping[str, PhotoFaces]) -> dict[str, Who]:
    rows = {
        id: [(person.decode(), key) for person, key in one.faces[["person", "key"]].tolist()]
        for id, one in photos.items()
    }
    notes = people.notes(person for row in rows.values() for person, _ in row) | {"": PersonNotes(hidden=True)}
    return {
        id: Who(
            tuple(None if notes[person].hidden else person for person, _ in row),
            tuple(person for person, main in row if notes[person].is_key(main)),
        )
        for id, row in rows.items()
    }


def _same(new: PhotoFaces, old: PhotoFaces | None) -> bool:
    return old is not None and new[:2] == old[:2] and new.faces.tobytes() == old.faces.tobytes()
