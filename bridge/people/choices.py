"""What the photographer says about people. Each choice pins the faces that it is about, so it outlasts any regrouping.

These calls change no verdict: judge the shoot again after them.
"""

import secrets
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from bridge.culling.people.views import face_at, middle
from bridge.errors import CullbridgeError
from bridge.people.roster import FaceRef
from bridge.store.people import PeopleStore, Pin, joined
from bridge.store.store import Store

LONGEST_NAME = 100


def checked_name(name: str) -> str:
    """Editors take a bar or a comma in a keyword for the start of another."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if len(name) > LONGEST_NAME:
        raise CullbridgeError(f"a name can have at most {LONGEST_NAME} letters")
    if any(letter in "|,\ufffe\uffff" or unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise CullbridgeError("a name cannot hold a comma, a bar or a control character")
    return name


class PeopleChoices:
    """Make and use it inside one transaction."""

    def __init__(self, store: Store, shoot: str) -> None:
        self._people = PeopleStore(store)
        self._photos = self._people.faces_in(shoot)
        self._ids = list(self._photos)
        self._faces, self._numbers = joined(self._photos)
        self._old_pins: dict[str, list[Pin]] = {}
        self._old_notes: dict[str, dict[str, Any]] = {}

    def named(self) -> dict[str, str]:
        """By name in folded case, who has it."""
        return {one.name.casefold(): id for id, one in self._people.notes(self._everyone()).items() if one.name}

    def matching(self, who: str) -> list[str]:
        """The person of this name, or else those whose id starts so."""
        who = unicodedata.normalize("NFC", who.strip()).casefold()
        if named := self.named().get(who):
            return [named]
        return [id for id in self._everyone() if who and id.startswith(who)]

    def name(self, person: str, name: str) -> None:
        name = checked_name(name)
        if self.named().get(name.casefold(), person) != person:
            raise CullbridgeError(f"someone in this shoot is already named {name}: merge the two, or use another name")
        self.note(person, name=name)

    def note(self, person: str, **fields: Any) -> None:
        """Fields of PersonNotes."""
        self._settle(person)
        self._old_notes.setdefault(person, vars(self._people.notes([person])[person]))
        self._people.set_notes(person, **fields)

    def merge(self, persons: Iterable[str]) -> str:
        """Into the first, who takes a name from the others if they have none. In a photo with both, the first stays."""
        first, *others = notes = self._people.notes(persons)
        if not others:
            raise CullbridgeError("choose at least two people to merge")
        for person in notes:
            self._settle(person)
        self.note(
            first,
            name=next((one.name for one in notes.values() if one.name), ""),
            key=max((one.key for one in notes.values() if one.key is not None), default=None),
            merged=True,
            hidden=all(one.hidden for one in notes.values()),
        )
        for other in others:
            present = {ref.photo for ref in self.faces_of(first)}
            self.pin({ref: "" if ref.photo in present else first for ref in self.faces_of(other)})
        return first

    def split(self, person: str, photos: Collection[str], new: bool = True) -> str:
        """Their faces in these photos become a new person, whose id is given back, or else nobody."""
        leaving = [ref for ref in self.faces_of(person) if ref.photo in photos]
        if not leaving:
            raise CullbridgeError("this person is in none of those photos")
        self._settle(person)
        other = secrets.token_hex(8) if new else ""
        self.pin(dict.fromkeys(leaving, other))
        return other

    def faces_of(self, person: str) -> list[FaceRef]:
        rows = np.flatnonzero(self._faces["person"] == person.encode(errors="replace"))
        if not person or not len(rows):
            raise CullbridgeError("there is no such person in this shoot")
        places = rows - self._numbers.searchsorted(self._numbers[rows])
        return [
            FaceRef(self._ids[number], place)
            for number, place in zip(self._numbers[rows], places.tolist(), strict=True)
        ]

    def pin(self, persons: Mapping[FaceRef, str], undoable: bool = True) -> None:
        pins = self._people.pins({ref.photo for ref in persons})
        starts = dict(zip(self._ids, self._numbers.searchsorted(np.arange(len(self._ids))), strict=True))
        changed = set()
        for (photo, face), person in persons.items():
            faces, before = self._photos[photo].faces, pins.get(photo, [])
            if (pin := Pin(*middle(faces["box"][face]), person)) not in before:
                if undoable:
                    self._old_pins.setdefault(photo, before)
                pins[photo] = [*(old for old in before if face_at(faces, old.x, old.y) != face), pin]
                changed.add(photo)
            self._faces["person"][starts[photo] + face] = person
        self._people.set_pins({photo: pins[photo] for photo in changed})

    def undoing(self) -> Callable[[], None]:
        """What puts back all that it has changed. That may be kept for long, so it holds no faces."""
        people, pins, notes = self._people, self._old_pins, self._old_notes

        def undo() -> None:
            people.set_pins(pins)
            for person, fields in notes.items():
                people.set_notes(person, **fields)

        return undo

    def _everyone(self) -> list[str]:
        return np.unique(self._faces["person"]).astype(str).tolist()

    def _settle(self, person: str) -> None:
        self.pin(dict.fromkeys(self.faces_of(person), person), undoable=False)
