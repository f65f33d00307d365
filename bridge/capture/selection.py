"""The robot photographer's selection: as many pictures of one, two and more people, and one from each burst."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_CLASSES = (3, 2, 1)  # faces; on a tie, the larger group counts as the scarcer


@dataclass(frozen=True, slots=True)
class Candidate:
    photo: str
    group: str  # its burst, or else its stack
    faces: int
    merit: tuple[float, ...]  # the greater the better

    @property
    def size(self) -> int:
        """Its class."""
        return min(self.faces, max(_CLASSES))


def select(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """Best first. Pictures without faces fill only the places that nothing else can."""
    ranked = _ranked(candidates)
    classes = [[one for one in ranked if one.size == size] for size in _CLASSES]
    classes.sort(key=lambda members: len({one.group for one in members}))
    chosen: dict[str, Candidate] = {}

    def take(queue: Iterator[Candidate], places: int) -> None:
        limit = min(count, len(chosen) + places)
        while len(chosen) < limit and (one := next(queue, None)):
            chosen.setdefault(one.group, one)

    queues = [iter(members) for members in classes]
    for queue in queues:
        take(queue, count // len(queues))
    # In turns, so that the classes that are left stay level.
    before = -1
    while before < len(chosen) < count:
        before = len(chosen)
        for queue in queues:
            take(queue, 1)
    take(iter(ranked), count)
    return _ranked(chosen.values())


def shortlist(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """Those that `select` may choose, whatever others join them: the best of each class's best groups."""
    classes: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for one in _ranked(candidates):
        if len(classes[one.size]) < count:
            classes[one.size].setdefault(one.group, one)
    return [one for groups in classes.values() for one in groups.values()]


def best_of_each(candidates: Iterable[Candidate]) -> dict[str, Candidate]:
    """By group. A robot's burst sweeps past its people, so any picture with a face beats those without."""
    return {one.group: one for one in sorted(candidates, key=lambda one: (one.faces > 0, one.merit, one.photo))}


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda one: (one.merit, one.photo), reverse=True)
