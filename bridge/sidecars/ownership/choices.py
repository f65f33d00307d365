"""What the photographer has chosen for a capture, and what each of its files last showed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from bridge.sidecars.marks import Mark, Marks
from bridge.sidecars.xmp.packet import Value


class Origin(StrEnum):
    FOUND = "found"  # in a sidecar or the photo, before we gave it any mark
    UNPROVEN = "unproven"  # a reject found in what may be an earlier photo's sidecar: it stays in that file alone
    CHANGED = "changed"  # there, afterwards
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


Baselines = dict[str, Baseline]  # by field


@dataclass(frozen=True, slots=True)
class History:
    """It belongs to the capture. The journal, the folder's file and every sidecar each hold a copy."""

    own: dict[str, Choice] = field(default_factory=dict)  # by field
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
    """The latest of each part. Where two are as late, the first counts."""
    own: dict[str, Choice] = {}
    last = None
    for history in histories:
        own |= {name: new for name, new in history.own.items() if name not in own or new.at > own[name].at}
        if last is None or (history.looked, bool(history.unwritten)) > (last.looked, bool(last.unwritten)):
            last = history
    return History(own, last.unwritten, last.looked) if last else History()
