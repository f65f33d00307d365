"""People's names, from and to the sidecars."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bridge.culling.people.views import face_at, middle
from bridge.errors import CullbridgeError
from bridge.library import Failure, Session
from bridge.people import regions
from bridge.people.choices import PeopleChoices, checked_name
from bridge.people.roster import FaceRef
from bridge.store.people import PeopleStore
from bridge.store.photos import Capture
from bridge.store.store import Store


def names_in(store: Store, photos: Iterable[str]) -> dict[str, list[tuple[str, list[float]]]]:
    """For each photo that recognition has seen, its named people and their face boxes. Hidden people are left out."""
    people = PeopleStore(store)
    found = {
        id: (one.faces["person"].astype(str).tolist(), one.faces["box"]) for id, one in people.faces(photos).items()
    }
    notes = people.notes(person for persons, _ in found.values() for person in persons)
    names = {id: one.name for id, one in notes.items() if one.name and not one.hidden}
    return {
        id: [(names[person], box.tolist()) for person, box in zip(persons, boxes, strict=True) if person in names]
        for id, (persons, boxes) in found.items()
    }


def write(session: Session, captures: Sequence[Capture]) -> tuple[int, list[Failure]]:
    """Save the names as keywords and face regions, in place of those that we saved before. Gives how many have one."""
    named = names_in(session.store, (capture.id for capture in captures))
    failures = regions.write_names(session, [(one, named[one.id]) for one in captures if one.id in named])
    return sum(map(bool, named.values())), failures


def read(session: Session, shoot: str, captures: Sequence[Capture]) -> bool:
    """Take over the names that the photos' files give to faces. Whether any was new; choices made here come first."""
    people = PeopleStore(session.store)
    photos = people.faces_in(shoot)
    pins, told = people.pins(photos), {}
    for capture, named in regions.read_names(session, [one for one in captures if one.id in photos]):
        faces = photos[capture.id].faces
        pinned = {face_at(faces, pin.x, pin.y) for pin in pins.get(capture.id, ())}
        for name, box in named:
            alone = 0 if len(named) == len(faces) == 1 else None
            face = face_at(faces, *middle(box)) if box else alone
            if face is not None and face not in pinned and (name := _usable(name)):
                told[FaceRef(capture.id, face)] = name
    if not told:
        return False

    names_of = defaultdict(set)  # only a clear face can speak for its whole group
    for (photo, face), name in told.items():
        if (row := photos[photo].faces[face])["person"] and row["clarity"] >= 1:
            names_of[row["person"].decode()].add(name)
    with session.store.transaction():
        choices = PeopleChoices(session.store, shoot)
        known = choices.named()
        for person, (name, *others) in names_of.items():
            if not others and name.casefold() not in known and person not in known.values():
                choices.note(person, name=name)
                known[name.casefold()] = person
        for name in told.values():
            if name.casefold() not in known:
                known[name.casefold()] = secrets.token_hex(8)
                people.set_notes(known[name.casefold()], name=name)
        choices.pin({ref: known[name.casefold()] for ref, name in told.items()})
    return True


def _usable(name: str) -> str:
    try:
        return checked_name(name.replace(",", " "))
    except CullbridgeError:
        return ""
