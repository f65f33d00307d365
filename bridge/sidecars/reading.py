"""The photographer's own marks, names and dates, for those who only read."""

import re
from collections.abc import Mapping

from bridge.culling.verdict import Verdict
from bridge.photos.metadata.record import Metadata
from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.names import Paths, files_at
from bridge.sidecars.ownership import journal, leftovers, matching
from bridge.sidecars.ownership.comparing import Comparison
from bridge.sidecars.ownership.journal import Identity, Journal, Stored
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.sources import Finder, Sources
from bridge.sidecars.xmp import dialects, format1, people
from bridge.sidecars.xmp.record import NamedRegion

_DATE_PROPERTY = re.compile(rb""":Date(?:TimeOriginal|Created)[\s="'>]+(\d[^"'<]*)""")


class Reader:
    """For many photos: it lists each folder once."""

    def __init__(self, settings: SidecarSettings | None = None) -> None:
        self._finder = Finder(settings or SidecarSettings())

    def expect(self, metadata: Mapping[str, Metadata]) -> None:
        """The stored metadata of the files to be read next, by path. It then opens only those that have changed."""
        self._finder.stored = metadata

    def state(self, files: Paths, stored: Stored | None = None, identity: Identity | None = None) -> State:
        """It opens no file if none has changed since the journal was stored."""
        photo = files_at(files)
        if journal.is_current(journal.follow_folder(stored, photo), photo):
            return journal.state_of(stored)
        comparison = self._compare(files, stored, identity)
        return comparison.state(comparison.history)

    def own_marks(self, files: Paths, marks: Marks, stored: Stored | None = None) -> Marks:
        """Of the marks that a catalog has for a photo, those that it cannot have had from us."""
        comparison = self._compare(files, stored, None)
        for source in comparison.places:
            for field, baseline in source.baselines.items():
                if source.document and baseline.replaced and field not in comparison.history.own:
                    comparison.note_ours(field, source.mark(field))
        ours = comparison.earlier
        if REJECT in ours.get("stars", ()):
            comparison.note_ours("flag", REJECT)
        return Marks(**{field: value for field, value in vars(marks).items() if value not in ours.get(field, ())})

    def people(self, files: Paths) -> list[NamedRegion]:
        """The names in its files, each once. Ours count too, since another home may have written them."""
        found: dict[str, NamedRegion] = {}
        for source in self._matched(files, None, None)[0].all:
            for person in people.named(source.document) if source.document else ():
                if not (person.name in found and found[person.name].area):
                    found[person.name] = person
        return list(found.values())

    def capture_time(self, files: Paths, taken: float | None) -> float | None:
        """`taken`, the camera's time, unless an editor has saved a corrected one in a sidecar."""
        second = None if taken is None else taken // 1
        glimpsed = (text.decode("latin-1") for data in self._glance(files) for text in _DATE_PROPERTY.findall(data))
        if all(time // 1 == second for time in map(dialects.seconds, glimpsed) if time):  # then none is parsed
            return taken
        sidecars = self._finder.read(files_at(files), unopened=True).all
        for source in sorted(sidecars, key=lambda source: -source.saved):
            stated, record = source.capture_time(), source.record
            if not stated or stated // 1 == second or (record and record.images and record.taken != taken):
                continue  # the last is for another photo that had this name
            if taken is None and source.document and dialects.saved_by_darktable(source.document):
                continue  # darktable gives the file's own time to a photo that has none
            if record or not leftovers.describes_another(source, sidecars, taken):
                return stated // 1 + (taken or 0) % 1
        return taken

    def has_format1(self, files: Paths) -> bool:
        return any(b"Ledger" in data and b":Record" not in data for data in self._glance(files))

    def format1_verdict(self, files: Paths, id: str | None = None) -> Verdict | None:
        """Release 0.2 kept the verdict in the sidecars."""
        sidecars = self._finder.read(files_at(files), unopened=True).all if self.has_format1(files) else []
        verdicts = (format1.read_verdict(source.document) for source in sidecars if source.document and source.claims)
        return next((verdict for verdict in verdicts if verdict and id in (None, verdict.photo)), None)

    def _glance(self, files: Paths) -> list[bytes]:
        return [data for file in files_at(files) for data in self._finder.glance(file)]

    def _compare(self, files: Paths, stored: Stored | None, identity: Identity | None) -> Comparison:
        return Comparison(*self._matched(files, stored, identity))

    def _matched(self, files: Paths, stored: Stored | None, identity: Identity | None) -> tuple[Sources, Journal]:
        photo = files_at(files)
        sources, known = self._finder.read(photo), journal.load(journal.follow_folder(stored, photo))
        read = [self._finder.stored[file.path] for file in photo if file.path in self._finder.stored]
        if read and not (identity or known.history):
            identity = Identity("", tuple(one.content for one in read), read[0].taken, read[0].edited)
        matching.match(self._finder, sources, identity or known.identity, known)
        return sources, known
