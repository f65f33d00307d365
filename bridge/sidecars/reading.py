"""The photographer's own marks, names and dates, for those who only read."""

import calendar
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from bridge.culling.verdict import Verdict
from bridge.photos.metadata.record import Metadata
from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership import journal, matching
from bridge.sidecars.ownership.journal import Identity, Stored
from bridge.sidecars.ownership.rules import Comparison
from bridge.sidecars.ownership.sources import Finder, Sources
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp import format1, people
from bridge.sidecars.xmp.record import NamedRegion

_TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d):(\d\d)(?::(\d\d))?")
_DATE_PROPERTY = re.compile(rb""":Date(?:TimeOriginal|Created)[\s="'>]+(\d[^"'<]*)""")

Paths = Sequence[str | Path]


class Reader:
    """For many photos: it lists each folder once."""

    def __init__(self, settings: SidecarSettings | None = None) -> None:
        self._finder = Finder(settings or SidecarSettings())

    def expect(self, metadata: Mapping[str, Metadata]) -> None:
        """The stored metadata of the files to be read next, by path. It then opens only those that have changed."""
        self._finder.cached = {path: read.inside for path, read in metadata.items()}

    def state(self, files: Paths, stored: Stored | None = None, identity: Identity | None = None) -> State:
        """It opens no file if none has changed since the journal was stored."""
        if stored and stored.get("key"):
            paths = list(map(str, files))
            if journal.files_of(stored["stamps"]) == paths:
                unchanged = journal.is_untouched(stored["stamps"])
            else:  # perhaps only the folder's name has changed
                unchanged = journal.files_of(journal.follow_folder(journal.load(stored), _files(files)).stamps) == paths
            if unchanged:
                return journal.state_of(stored)
        comparison = self._compare(files, stored, identity)
        return comparison.state(comparison.history)

    def own_marks(self, files: Paths, marks: Marks, stored: Stored | None = None) -> Marks:
        """Of the marks that a catalog has for a photo, those that it cannot have had from us."""
        comparison = self._compare(files, stored, None)
        for source in comparison.places:
            for field, baseline in source.baselines.items():
                if source.document and baseline.replaced and field not in comparison.history.own:
                    spelling = source.spellings[field]
                    comparison.note_ours(field, spelling.decode(spelling.get(source.document)))
        ours = comparison.earlier
        if REJECT in ours.get("stars", ()):
            comparison.note_ours("flag", REJECT)
        return Marks(**{field: value for field, value in vars(marks).items() if value not in ours.get(field, ())})

    def people(self, files: Paths) -> list[NamedRegion]:
        """The names that other programs wrote, each once."""
        found: dict[str, NamedRegion] = {}
        for source in self._read(files).all:
            for person in people.theirs(source.document, source.record or source.inherited) if source.document else ():
                if not (person.name in found and found[person.name].area):
                    found[person.name] = person
        return list(found.values())

    def capture_time(self, files: Paths, taken: float | None) -> float | None:
        """`taken`, the camera's time, unless an editor has saved a corrected one in a sidecar."""
        second = None if taken is None else taken // 1
        glimpsed = (text.decode("latin-1") for data in self._glance(files) for text in _DATE_PROPERTY.findall(data))
        if all(_seconds(text) in (None, second) for text in glimpsed):  # as most are, and then none is parsed
            return taken
        for source in sorted(self._finder.read(_files(files), unopened=True).all, key=lambda source: -source.saved):
            if not source.document or (source.record and source.record.images and source.record.taken != taken):
                continue  # that one is for another photo that had this name
            texts = map(source.document.text, ("exif:DateTimeOriginal", "photoshop:DateCreated"))
            if (corrected := next(filter(None, map(_seconds, texts)), second)) != second:
                return (corrected or 0) + (taken or 0) % 1
        return taken

    def format1_verdict(self, files: Paths, id: str) -> Verdict | None:
        """Release 0.2 kept the verdict in the sidecars."""
        if not any(b"Ledger" in data for data in self._glance(files)):
            return None
        sidecars = self._finder.read(_files(files), unopened=True).all
        verdicts = (format1.read_verdict(source.document) for source in sidecars if source.document and source.claims)
        return next((verdict for verdict in verdicts if verdict and verdict.photo == id), None)

    def _glance(self, files: Paths) -> list[bytes]:
        return [data for file in _files(files) for data in self._finder.glance(file)]

    def _read(self, files: Paths) -> Sources:
        return self._finder.read(_files(files))

    def _compare(self, files: Paths, stored: Stored | None, identity: Identity | None) -> Comparison:
        sources, known = self._read(files), journal.follow_folder(journal.load(stored), _files(files))
        matching.match(self._finder, sources, identity or known.identity, known)
        return Comparison(sources, known)


def _files(paths: Paths) -> list[File]:
    return [File.at(os.fspath(path)) for path in paths]


def _seconds(text: str) -> int | None:
    """Like the camera's time, it is read as if it were UTC."""
    if time := _TIME.match(text):
        with suppress(ValueError):  # the zeros of a clock that was never set
            return calendar.timegm(datetime(*map(int, time.groups("0"))).timetuple())  # type: ignore[arg-type]
    return None
