"""Between stacking and judging, in shoots that have recognition on: who each face is."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bridge.culling.people import views
from bridge.culling.shot import Shot
from bridge.pipeline.stable_ids import fingerprint, lasting_ids
from bridge.store.people import PeopleStore, PersonNotes, PhotoFaces, Pin
from bridge.store.store import Store
from bridge.words import counted

_NAMES_SAID = 5


class Who(NamedTuple):
    identities: tuple[str | None, ...]
    key_people: tuple[str, ...]


def is_on(store: Store, shoot: str, photos: Iterable[str] = ()) -> bool:
    return PeopleStore(store).is_on(shoot, photos)


def identify(
    store: Store, shoot: str, stacks: Mapping[str, Sequence[str]], load: Callable[[Sequence[str]], Sequence[Shot]]
) -> dict[str, Who]:
    """For the photos of these stacks, keyed by their fingerprints. The shoot's other photos stay as they are."""
    people = PeopleStore(store)
    ids = [id for stack in stacks.values() for id in stack]
    known, here = people.faces(ids), dict[str, PhotoFaces]()
    for basis, stack in stacks.items():
        if all(id in known and known[id].basis == basis for id in stack):
            here |= {id: known[id]._replace(shoot=shoot) for id in stack}
        else:
            here |= {id: PhotoFaces(shoot, basis, faces) for id, faces in _followed(load(stack), known).items()}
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


def missing(store: Store, shoot: str, kept: Collection[str]) -> str:
    """For a summary: who is in none of these photos. Empty while recognition is off."""
    people = PeopleStore(store)
    photos = people.faces_in(shoot)
    faces, numbers = joined(photos)
    counts = faces["counts"] & (faces["person"] != b"")
    in_keeper = np.array([id in kept for id in photos], bool)[numbers]
    absent = np.setdiff1d(faces["person"][counts], faces["person"][in_keeper])
    persons, seen = np.unique(faces["person"][np.isin(faces["person"], absent)], return_counts=True)
    notes = people.notes(persons[np.argsort(-seen, kind="stable")].astype(str).tolist())
    shown = [note for note in notes.values() if not note.hidden]
    if not shown:
        return "Everyone is in a keeper." if counts.any() else ""
    said = [note.name for note in shown if note.name][:_NAMES_SAID]
    if others := len(shown) - len(said):
        said.append(f"{others:,} {'other ' * bool(said)}{'person' if others == 1 else 'people'}")
    listed = " or ".join(filter(None, [", ".join(said[:-1]), said[-1]]))
    most = max(count for person, count in zip(persons.astype(str), seen, strict=True) if not notes[person].hidden)
    return f"No keeper shows {listed}, seen in {'at most ' * (len(shown) > 1)}{counted(most, 'photo')}."


def joined(photos: Mapping[str, PhotoFaces]) -> tuple[np.ndarray, np.ndarray]:
    """All their faces in one array, and for each face the place of its photo."""
    faces = np.frombuffer(bytearray().join(one.faces.tobytes() for one in photos.values()), views.FACE)
    return faces, np.arange(len(photos)).repeat([len(one.faces) for one in photos.values()])


def face_at(faces: np.ndarray, x: float, y: float) -> int | None:
    """The nearest of the faces whose box holds this point."""
    low, high = faces["box"][:, :2], faces["box"][:, 2:]
    (holding,) = np.nonzero(((low <= (x, y)) & (high >= (x, y))).all(axis=1))
    return min(holding.tolist(), key=lambda face: np.hypot(*(low[face] + high[face]) / 2 - (x, y)), default=None)


def middle(box: Sequence[float]) -> tuple[float, float]:
    return round(float(box[0] + box[2]) / 2, 4), round(float(box[1] + box[3]) / 2, 4)


def _followed(stack: Sequence[Shot], known: Mapping[str, PhotoFaces]) -> dict[str, np.ndarray]:
    found = views.faces_of(stack)
    for shot in stack:
        faces = found[shot.id]
        faces["stack"] = fingerprint([one.id for one in stack])
        if measured := shot.analysis.get("recognition"):
            faces["vector"], faces["spread"] = measured["vectors"], measured["spread"]
        if shot.id in known and len(known[shot.id].faces) == len(faces):
            faces["person"] = known[shot.id].faces["person"]  # only so that the ids last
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
            if (face := face_at(here[id].faces, pin.x, pin.y)) is not None:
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
