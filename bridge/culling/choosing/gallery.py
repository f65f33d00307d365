"""The order in which a shoot's photos enter a gallery. Its first N are the best gallery of N.

It is the greedy method for a sum of quality and coverage (Lin and Bilmes, 2011), with the penalty for repeats of
maximal marginal relevance (Carbonell and Goldstein, 1998). At each turn the photo that adds most is taken. What it
shows, be that a moment, a person or a part of the day, is then worth less, and so is every photo that is like it.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.culling.grouping.shoots import name_order
from bridge.culling.moments import catalogue
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.culling.verdict import Bucket, Verdict

_NEIGHBOURS = 200
_DIMENSIONS = 96  # of the looks; more would make each turn slower and tell hardly any two photos further apart


class _Subject(NamedTuple):
    """Something that a gallery should show."""

    name: Hashable
    worth: float  # of its first photo
    left: float  # the share of its worth that a sure photo of it leaves


def order(shots: Sequence[Shot], verdicts: Sequence[Verdict], chapters: Mapping[str, int]) -> list[str]:
    """The ids of all photos that are not rejected. `chapters` gives each photo's part of the day."""
    usable = {verdict.photo: verdict for verdict in verdicts if verdict.bucket is not Bucket.REJECT}
    # Someone who is only in spares is in no other photo that could speak for them.
    seen = {face.identity for one in usable.values() if not one.spare for face in one.faces} | {None}
    first = [
        shot
        for shot in sorted(shots, key=name_order)
        if (one := usable.get(shot.id)) and (not one.spare or any(face.identity not in seen for face in one.faces))
    ]
    appearances = Counter(face.identity for verdict in verdicts for face in verdict.faces)
    turns = _greedy(first, [usable[shot.id] for shot in first], chapters, appearances) if first else []
    chosen = [first[place].id for place in turns]
    spares = sorted(usable.keys() - chosen, key=lambda id: (usable[id].rank, -usable[id].score, id))
    return chosen + spares


def _greedy(
    shots: list[Shot], verdicts: list[Verdict], chapters: Mapping[str, int], appearances: Counter[str | None]
) -> list[int]:
    rules, repeats = RULES.gallery, _Repeats(shots, verdicts)
    sizes = Counter[object](chapters.get(shot.id) for shot in shots)
    sizes.update(name for verdict in verdicts for name in verdict.moments)
    shown, gains = [], rules.effort * np.log2(repeats.frames_like_each())
    for place, (shot, verdict) in enumerate(zip(shots, verdicts, strict=True)):
        gains[place] += _quality(verdict) + rules.peak * verdict.peak
        gains[place] += rules.main_people * _shows_main_people(shot, verdict)
        part = chapters.get(shot.id)
        day = _Subject(("chapter", part), rules.chapter, _left(sizes[part]))
        shown.append({day: 1.0} | _moments(verdict, part, sizes) | _people(shot, verdict, appearances))
    photos_of: dict[_Subject, dict[int, float]] = {}
    for place, subjects in enumerate(shown):
        for subject, share in subjects.items():
            photos_of.setdefault(subject, {})[place] = share
    columns = {one: (np.array(list(rows)), np.array(list(rows.values()))) for one, rows in photos_of.items()}
    worth = {subject: subject.worth for subject in columns}
    for subject, (places, shares) in columns.items():
        gains[places] += subject.worth * shares

    repeated, turns = np.zeros(len(shots)), []
    for _ in range(min(len(shots), rules.most_turns)):
        turns.append(best := int(np.argmax(gains - rules.repeat * repeated)))
        gains[best] = -np.inf
        np.maximum(repeated, repeats.of(best), out=repeated)
        for subject, share in shown[best].items():
            places, shares = columns[subject]
            spent = worth[subject] * share * (1 - subject.left)
            worth[subject] -= spent
            gains[places] -= spent * shares
    return turns + np.argsort(rules.repeat * repeated - gains, kind="stable")[: len(shots) - len(turns)].tolist()


def _left(photos: int) -> float:
    """What was shot more gets more places."""
    return max(RULES.gallery.least_left, photos / (photos + RULES.gallery.much_shot))


def _quality(verdict: Verdict) -> float:
    rules, score = RULES.gallery, np.clip(verdict.score, 0.01, 0.99)
    quality = min(np.log(score / (1 - score)), rules.best_quality)
    return rules.quality * quality - rules.maybe * (verdict.bucket is Bucket.MAYBE)


def _shows_main_people(shot: Shot, verdict: Verdict) -> bool:
    """Until recognition is on, a wedding's are known by how they are dressed."""
    recognised = any(face.identity in shot.key_people and not face.bystander for face in verdict.faces)
    return recognised or any(catalogue()[name].main_people for name in verdict.sureness)


def _moments(verdict: Verdict, chapter: int | None, sizes: Counter[object]) -> dict[_Subject, float]:
    """A doubtful moment counts a little, so that a day's only toast gets in though we would not name it."""
    rules, subjects = RULES.gallery, {}
    for name, share in verdict.sureness.items():
        moment = catalogue()[name]
        subjects[_Subject(name, rules.moment[moment.weight - 1], _left(sizes[name]))] = share
        if moment.is_key and name in verdict.moments:
            subjects[_Subject((name, chapter), rules.recurring, rules.least_left)] = share
    return subjects


def _people(shot: Shot, verdict: Verdict, appearances: Counter[str | None]) -> dict[_Subject, float]:
    rules, found = RULES.gallery, {}
    for face in verdict.faces:
        if face.identity:
            regular = appearances[face.identity] >= rules.regular_photos
            worth = rules.key_person if face.identity in shot.key_people else rules.regular if regular else rules.guest
            subject = _Subject(("person", face.identity), worth, rules.person_left)
            found[subject] = 0.6 if face.bystander or face.blinking else 1.0
    return found


class _Repeats:
    """How far each photo repeats a given one, from 0 to 1."""

    def __init__(self, shots: list[Shot], verdicts: list[Verdict]) -> None:
        scenes = [shot.features.scene for shot in shots]
        vectors = scenes if all(one is not None for one in scenes) else [one.features.embedding.pooled for one in shots]
        looks = unit_rows(np.array(vectors, np.float32))
        looks -= RULES.gallery.shared_look * looks.mean(axis=0)
        self._looks = unit_rows(looks @ np.linalg.eigh(looks.T @ looks)[1][:, -_DIMENSIONS:])
        self._stacks = np.unique([verdict.stack for verdict in verdicts], return_inverse=True)[1]
        self._frames = np.array([verdict.stack_size for verdict in verdicts], np.float32)
        pause = RULES.gallery.unknown_pause
        self._times = np.array([place * pause if one.taken is None else one.taken for place, one in enumerate(shots)])

    def frames_like_each(self) -> np.ndarray:
        """Among its neighbours, itself and the rest of each stack included."""
        counts, reach = [], _NEIGHBOURS
        for start in range(0, len(self._looks), reach):
            near = slice(max(0, start - reach), start + 2 * reach)
            likeness = self._looks[start : start + reach] @ self._looks[near].T
            counts.append(np.interp(likeness, RULES.gallery.alike, (0, 1)) @ self._frames[near])
        return np.maximum(np.concatenate(counts), 1)

    def of(self, place: int) -> np.ndarray:
        rules = RULES.gallery
        soon = 1 / (1 + ((self._times - self._times[place]) / rules.setup) ** 2)
        likeness = self._looks @ self._looks[place] + rules.same_setup * soon
        repeats = np.clip((likeness - rules.alike[0]) / (rules.alike[1] - rules.alike[0]), 0, None)
        return np.maximum(repeats, self._stacks == self._stacks[place])
