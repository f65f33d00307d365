"""Everyone in a shoot, by how often they appear."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bridge.culling.people.best import frames_by_person
from bridge.culling.verdict import Bucket, Eyes
from bridge.library import Session
from bridge.store.people import PeopleStore
from bridge.store.photos import Photo


class FaceRef(NamedTuple):
    photo: str
    face: int  # its place among the photo's faces


@dataclass(frozen=True)
class Person:
    id: str
    name: str  # empty until they are given one
    key: bool
    hidden: bool
    bystander: bool  # in every photo
    faces: list[FaceRef]  # one for each photo that they are in, their best frame first
    portrait: FaceRef  # the face that is easiest to recognise, with open eyes if there is one
    keepers: int

    @property
    def missing(self) -> bool:
        return not (self.keepers or self.hidden or self.bystander)


def roster(session: Session, photos: Sequence[Photo]) -> list[Person]:
    """The people in these photos of one shoot. The photographer's own marks say which photos are keepers."""
    people, settings = PeopleStore(session.store), session.settings.sidecars
    verdicts = {photo.id: photo.verdict for photo in photos if photo.verdict}
    kept = {photo.id for photo in photos if photo.verdict and photo.placement(settings).bucket is Bucket.KEEP}
    faces: dict[str, dict[str, FaceRef]] = defaultdict(dict)
    clarity, main, subjects = {}, set(), set()
    for id, found in people.faces(verdicts).items():
        for place, (person, clear, key, counts) in enumerate(
            found.faces[["person", "clarity", "key", "counts"]].tolist()
        ):
            if person := person.decode():
                faces[person][id] = ref = FaceRef(id, place)
                awake = all(one.eyes is Eyes.OPEN for one in verdicts[id].faces[place : place + 1])
                clarity[ref] = clear >= 1, awake, counts, clear
                main |= {person} if key else set()
                subjects |= {person} if counts else set()
    ranked, everyone = frames_by_person(verdicts.values()), []
    for id, notes in people.notes(faces).items():
        best = {verdict.photo: place for place, verdict in enumerate(ranked.get(id, ()))}
        own = sorted(faces[id].values(), key=lambda ref: (best.get(ref.photo, len(best)), ref))
        portrait, keepers = max(own, key=clarity.__getitem__), len(kept & faces[id].keys())
        key = notes.is_key(id in main)
        everyone.append(
            Person(id, notes.name, key, notes.hidden, id not in subjects and not key, own, portrait, keepers)
        )
    return sorted(everyone, key=lambda person: (-len(person.faces), person.id))
