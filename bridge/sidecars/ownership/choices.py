"""What the photographer has chosen for a capture, and what each of its files last showed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bridge.sidecars.marks import REJECT, Mark, Marks
from bridge.sidecars.xmp.packet import Value


class Origin(StrEnum):
    FOUND = "found"  # in a sidecar or the photo, before we gave it any mark
    CHANGED = "changed"  # there, afterwards
    UNPROVEN = "unproven"  # a reject found in what may be an earlier photo's sidecar
    DECIDED = "decided"  # on the review page
    REPORTED = "reported"  # by a plugin, from its editor's catalog


@dataclass(frozen=True, slots=True)
class Choice:
    """One mark of the photographer's. The latest choice wins; choices made at the same time each stay in their file."""

    origin: Origin
    at: int  # milliseconds since 1970; 0 for all that was there when we first looked
    value: Mark | None = None  # None asks for our verdict again
    doubtful: bool = False  # an editor may only be repeating a mark of ours: it stays, but teaches nothing
    beneath: "Choice | None" = None  # what a decision covers, should it be withdrawn
    restores: int | None = None  # if this brings an earlier choice back, the time of that one

    @property
    def made(self) -> int:
        return self.at if self.restores is None else self.restores


@dataclass(frozen=True, slots=True)
class Baseline:
    """One mark in one file, as we last left it. Any difference from this is the photographer's doing."""

    checksum: str  # and not the value, since editors copy the sidecar into exports
    own: Choice | None = None  # the last mark that the photographer gave in this file
    replaced: list[Value] | None = None  # if the present mark is of our writing, the properties as they were before


Choices = dict[str, Choice]  # by field
Baselines = dict[str, Baseline]  # likewise


@dataclass(frozen=True, slots=True)
class History:
    """It belongs to the capture. The journal, the folder's file and every sidecar each hold a copy."""

    own: Choices = field(default_factory=dict)
    # The files that we only read, such as the photo itself, by their ending. Copies of a file may differ.
    unwritten: dict[str, list[Baselines]] = field(default_factory=dict)
    looked: int = 0  # when `unwritten` last changed

    @property
    def marks(self) -> Marks:
        return Marks(**{name: choice.value for name, choice in self.own.items()})  # type: ignore[arg-type]

    @property
    def latest(self) -> int:
        return max([self.looked, *(choice.at for choice in self.own.values())])


def merged(histories: Iterable[History]) -> History:
    """The latest of each part. Where two are as late, the first counts that knows what it covers."""
    own: Choices = {}
    last = None
    for history in histories:
        own |= {name: new for name, new in history.own.items() if name not in own or _rank(new) > _rank(own[name])}
        if last is None or (history.looked, bool(history.unwritten)) > (last.looked, bool(last.unwritten)):
            last = history
    return History(own, last.unwritten, last.looked) if last else History()


def _rank(choice: Choice) -> tuple[int, bool]:
    return choice.at, choice.beneath is not None


def in_force(own: Choices, field: str, baseline: Baseline | None) -> Choice | None:
    """The mark that the photographer gave in one file, unless they have chosen another since."""
    if baseline is None or (given := baseline.own) is None:
        return None
    latest = own.get("flag", own.get("stars")) if given.value == REJECT else own.get(field)
    return given if latest is None or latest.made <= given.at or latest.value == given.value else None


def decided(own: Choices, marks: Marks, at: int) -> Choices:
    """After the photographer gave these marks on the review page."""
    beneath = {name: old.beneath if old.origin is Origin.DECIDED else old for name, old in own.items()}
    return own | {name: Choice(Origin.DECIDED, at, value, beneath=beneath.get(name)) for name, value in marks.given()}


def reported(own: Choices, marks: Marks, at: int, doubtful: bool) -> Choices:
    """After a plugin saw these marks in its catalog. One that we knew keeps its origin, and proves nothing new."""
    own = dict(own)
    for name, value in marks.given():
        old = own.get(name)
        if old and old.value == value and (old.doubtful == doubtful or old.origin is Origin.UNPROVEN):
            own[name] = replace(old, at=at, restores=None)
        else:
            own[name] = Choice(Origin.REPORTED, at, value, doubtful)
    return own


def restored(own: Choices, wanted: Mapping[str, Choice | None], at: int) -> Choices:
    """With earlier choices in force again. None, for a field, asks for our verdict."""
    return own | {
        name: replace(old, at=at, restores=old.made) if old else Choice(Origin.DECIDED, at)
        for name, old in wanted.items()
        if name in own and own[name] != old
    }


def withdrawn(own: Choices, at: int) -> Choices:
    """Without the page's decisions or, where there are none, without the marks given elsewhere."""
    chosen = {name: choice for name, choice in own.items() if choice.value is not None}
    beneath = {name: choice.beneath for name, choice in chosen.items() if choice.origin is Origin.DECIDED}
    return restored(own, beneath or dict.fromkeys(chosen), at)
