"""The photographer's fixes to cameras' clocks. No file is changed: they apply as photos are read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bridge.store.photos import Capture
from bridge.store.store import Store

KIND = "clock fix"
ARRIVED = "arrived"  # the list of fixes that another computer made or took back, until the stored photos follow them


@dataclass(frozen=True)
class ClockFix:
    """It holds for one camera during one job. A camera that has lost its date gives the same times on every job."""

    camera: str
    first: float  # on the camera's clock, after any earlier fixes
    last: float
    seconds: int  # to add
    folders: list[str]  # the job's, and those of its copies
    photo: str  # the frame that the photographer picked, which tells the shoot that the fix belongs to

    def covers(self, path: str, camera: str, taken: float) -> bool:
        if camera != self.camera or not self.first <= taken <= self.last:
            return False
        # A folder that is not there may have been renamed or moved.
        return any(Path(path).is_relative_to(folder) or not Path(folder).exists() for folder in self.folders)


def read_fixes(store: Store, name: str = "all") -> list[ClockFix]:
    """Oldest first."""
    return [ClockFix(**body) for body in store.documents(KIND).get(name) or []]


def save_fixes(store: Store, fixes: Sequence[ClockFix], name: str = "all") -> None:
    store.documents(KIND).put(name, list(map(vars, fixes)))


def fixed_time(fixes: Sequence[ClockFix], path: str, camera: str, taken: float) -> float:
    for fix in fixes:
        if fix.covers(path, camera, taken):
            taken += fix.seconds
    return taken


def with_fixes(fixes: Sequence[ClockFix], capture: Capture) -> Capture:
    if not fixes or capture.taken is None:
        return capture
    return replace(capture, taken=fixed_time(fixes, capture.path, capture.camera, capture.taken))


def without_fixes(fixes: Sequence[ClockFix], capture: Capture) -> Capture:
    for fix in reversed(fixes):
        if capture.taken is not None and fix.covers(capture.path, capture.camera, capture.taken - fix.seconds):
            capture = replace(capture, taken=capture.taken - fix.seconds)
    return capture


def fixes_of(fixes: Sequence[ClockFix], capture: Capture) -> list[ClockFix]:
    """Those that hold for a stored photo, also one that came from another computer after it was stored."""
    found, taken = list[ClockFix](), capture.taken or 0
    for fix in reversed(fixes):
        applied = fix.covers(capture.path, capture.camera, taken - fix.seconds)
        if applied or fix.covers(capture.path, capture.camera, taken):
            found.insert(0, fix)
            taken -= applied * fix.seconds
    return found
