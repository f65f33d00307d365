"""Whose a sidecar is, when it holds no record of ours. It may be left over from an earlier photo of its name.

Another capture time alone does not say so, since editors also save a corrected time there.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath

from bridge.errors import PhotoError
from bridge.photos.stamps import UNKNOWN, stamp
from bridge.sidecars.embedded.read import exposure_time
from bridge.sidecars.names import File
from bridge.sidecars.ownership.journal import Journal, files_of
from bridge.sidecars.sources import Source, Sources

_HUNDREDTH = 0.011  # of a second: programs round a fraction to two or three digits
_LONGEST_COPY = 10**9  # nanoseconds from a copy's last byte to its last change, such as its permissions
_FURTHEST_EAST = 14 * 3600  # seconds by which a camera's clock may rightly be ahead of UTC
_FILE_NAMES = ("crs:RawFileName", "xmpMM:PreservedFileName", "xmpMM:DerivedFrom")


def is_anothers(source: Source, sources: Sources, journal: Journal, taken: float | None, others: list[Source]) -> bool:
    """Of a sidecar that is new to us. `others` are known to be another photo's. Without a sign, it goes by its name."""
    stamps = [seen[::2] for seen in journal.stamps.values() if seen]
    came_along = [source.saved, len(source.data or b"")] in stamps
    if gives_time(source, taken) or came_along or _saved_since_arrival(source):
        return False
    read = (old for other in others if other.record for old in other.record.history.unwritten.get(source.kind, ()))
    return (
        describes_another(source, sources.all, taken)
        or _was_there_first(source, sources, journal)
        or any(map(source.has_marks, read))  # those that we read in it for that other photo
    )


def is_proven(source: Source, taken: float | None) -> bool:
    """Whether something shows that it was saved for this photo."""
    same = gives_time(source, taken)
    return _saved_since_arrival(source) if same is None else same


def saved_since_rename(sidecar: str, photo: str) -> bool:
    """Except on Windows, a file's change time moves when it is renamed."""
    saved, renamed = stamp(sidecar), stamp(photo)
    return sys.platform != "win32" and bool(saved and renamed and saved[0] > renamed[1])


def _saved_since_arrival(source: Source) -> bool:
    return _arrival(source) is not None and saved_since_rename(source.path, source.files[0].path)


def _arrival(source: Source) -> int | None:
    """When its photo came to this name, at the latest. A copy that keeps no times leaves nothing to go by."""
    seen = stamp(source.files[0].path)
    return seen[1] if seen and seen[1] - seen[0] > _LONGEST_COPY else None


def _predates(source: Source, taken: float) -> bool:
    """It has lain here since before the photo was taken. If the photo came before then too, its clock is just fast."""
    seen, arrival = stamp(source.path), _arrival(source)
    return bool(seen and arrival and seen[1] < (taken - _FURTHEST_EAST) * 10**9 < arrival)


def gives_time(source: Source, taken: float | None) -> bool | None:
    """Whether it gives this capture time. None if either has none."""
    stated = source.capture_time()
    if stated is None or taken is None:
        return None
    return stated // 1 == taken // 1 and not _fractions_differ(stated, taken)


def describes_another(source: Source, others: Sequence[Source], taken: float | None) -> bool:
    """Whether it is older than the photo, or gives a capture time that no correction of the clock explains."""
    document, stated = source.document, source.capture_time()
    if document is None or taken is None or gives_time(source, taken):
        return False
    if _predates(source, taken):
        return True
    if stated is None:
        return False
    if _fractions_differ(stated, taken):
        return True
    # The photo came to this name with another sidecar, which still has its time and its old name.
    old_names = {name for one in others if not one.inside and gives_time(one, taken) for name in _names_in(one)}
    if old_names - {source.files[0].stem.lower(), *_names_in(source)}:
        return True
    above, _, below = document.text("exif:ExposureTime").partition("/")
    with suppress(ValueError, ZeroDivisionError, PhotoError):
        said = float(above) / float(below or 1)
        return not math.isclose(said, exposure_time(source.files[0].path) or said, rel_tol=0.1)
    return False


def _was_there_first(source: Source, sources: Sources, journal: Journal) -> bool:
    """The photo has been renamed, and this sidecar, which it did not have, is older than our last look at it."""
    file, left = source.files[0], (File.at(path) for path in files_of(journal.stamps) if path not in sources.stamps)
    renamed = any((old.folder, old.suffix) == (file.folder, file.suffix) for old in left)
    times = [seen[0] for seen in journal.stamps.values() if seen]
    return renamed and UNKNOWN not in journal.stamps.values() and source.saved < max(times, default=0)


def _fractions_differ(stated: float, taken: float) -> bool:
    """Editors shift a time by whole seconds. A fraction that one has padded with a leading zero is still the same."""
    said, known = stated % 1, taken % 1
    return bool(said and known) and min(abs(said - known), abs(10 * said - known)) > _HUNDREDTH


def _names_in(source: Source) -> Iterator[str]:
    names = map(source.document.text, _FILE_NAMES) if source.document else ()
    return (PureWindowsPath(name).stem.lower() for name in names if "." in name)  # Adobe's DerivedFrom is a structure
