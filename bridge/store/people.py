"""The faces of shoots in which recognition is on, and what the photographer has said about their people."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bridge.culling.people.views import FACE
from bridge.store.store import Store

_LAYOUT = zlib.crc32(repr(FACE.descr).encode())  # it seeds the checksum, so rows of another layout count as lost
_SELECT = "SELECT photo, faces.shoot, basis, CAST(data AS BLOB), checksum FROM faces"


class PhotoFaces(NamedTuple):
    shoot: str
    basis: str  # a fingerprint of the stack in which they were followed
    faces: np.ndarray  # of FACE


@dataclass(frozen=True)
class PersonNotes:
    name: str = ""
    key: bool | None = None  # None leaves it to how often they appear
    hidden: bool = False
    merged: bool = False  # made out of several groups

    def is_key(self, main: bool) -> bool:
        return not self.hidden and (main if self.key is None else self.key)


class Pin(NamedTuple):
    """The face at this point of a photo is this person, or with "" nobody. It outlasts a new analysis."""

    x: float
    y: float
    person: str


class PeopleStore:
    """Vectors are only ever in the database. The documents, which are backed up, hold none."""

    def __init__(self, store: Store) -> None:
        self._db = store.database
        self._shoots, self._persons, self._pins = map(store.documents, ("recognition", "person", "faces"))

    def is_on(self, shoot: str, photos: Iterable[str] = ()) -> bool:
        """It follows the photos, when their shoot is split or merged."""
        if self._shoots.get(shoot) is not None:
            return True
        if self._db.run("SELECT 1 FROM faces LIMIT 1").fetchone() is None:
            return False
        return any(self._db.among("SELECT 1 FROM faces WHERE photo IN ({}) LIMIT 1", photos))

    def switch_on(self, shoot: str) -> None:
        if self._shoots.get(shoot) is None:
            self._shoots.put(shoot, {})

    def shoots(self) -> list[str]:
        return list(self._shoots.all())

    def faces(self, photos: Iterable[str]) -> dict[str, PhotoFaces]:
        return _parsed(self._db.among(_SELECT + " WHERE photo IN ({})", photos))

    def faces_in(self, shoot: str) -> dict[str, PhotoFaces]:
        """In the order of taking, and without the photos whose files have gone."""
        present = "LEFT JOIN photos ON id = photo WHERE faces.shoot = ? AND gone IS NOT 1 ORDER BY taken, path, photo"
        return _parsed(self._db.run(f"{_SELECT} {present}", shoot).fetchall())

    def put_faces(self, photos: Mapping[str, PhotoFaces]) -> None:
        rows = (
            (id, one.shoot, one.basis, data := one.faces.tobytes(), zlib.crc32(data, _LAYOUT))
            for id, one in photos.items()
        )
        self._db.run_many("INSERT OR REPLACE INTO faces VALUES (?, ?, ?, ?, ?)", rows)

    def notes(self, persons: Iterable[str]) -> dict[str, PersonNotes]:
        notes = dict.fromkeys(persons, PersonNotes())
        return notes | {id: PersonNotes(**body) for id, body in self._persons.among(notes).items()}

    def set_notes(self, person: str, **fields: Any) -> None:
        self._persons.put(person, vars(replace(self.notes([person])[person], **fields)))

    def pins(self, photos: Iterable[str]) -> dict[str, list[Pin]]:
        return {id: [Pin(*pin) for pin in body] for id, body in self._pins.among(photos).items()}

    def set_pins(self, pins: Mapping[str, list[Pin]]) -> None:
        self._pins.update(pins)

    def forget(self, shoots: Iterable[str] | None) -> None:
        """Erase all about the people of these shoots, or with None of every shoot."""
        with self._db.transaction():
            if shoots is None:
                self._db.run("DELETE FROM faces")
                self._pins.delete(*self._pins.all())
            for shoot in self.shoots() if shoots is None else shoots:
                rows = self._db.run("SELECT photo FROM faces WHERE shoot = ?", shoot).fetchall()
                self._pins.delete(*(photo for (photo,) in rows))
                self._db.run("DELETE FROM faces WHERE shoot = ?", shoot)
                self._shoots.delete(shoot)
            still_needed = "SELECT json_extract(capture, '$.digest') FROM photos JOIN faces ON id = photo"
            self._db.run(f"DELETE FROM features WHERE submodel = 'recognition' AND digest NOT IN ({still_needed})")
            pinned = {person for pins in self._pins.all().values() for _, _, person in pins}
            self._persons.delete(*self._persons.all().keys() - pinned)

    def scrub(self) -> None:
        """SQLite leaves deleted rows in its free pages and its log until they are written over."""
        self._db.run("VACUUM")
        self._db.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def _parsed(rows: Iterable[tuple[str, str, str, bytes, int]]) -> dict[str, PhotoFaces]:
    return {
        photo: PhotoFaces(shoot, basis, np.frombuffer(data, FACE))
        for photo, shoot, basis, data, checksum in rows
        if zlib.crc32(data, _LAYOUT) == checksum
    }


def joined(photos: Mapping[str, PhotoFaces]) -> tuple[np.ndarray, np.ndarray]:
    """All their faces in one array, and for each face the place of its photo."""
    faces = np.frombuffer(bytearray().join(one.faces.tobytes() for one in photos.values()), FACE)
    return faces, np.arange(len(photos)).repeat([len(one.faces) for one in photos.values()])
