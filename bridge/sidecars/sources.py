"""Every place where a photo's marks can be: each file's sidecars, and the file itself."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bridge.errors import CullbridgeError, PhotoError
from bridge.photos.metadata.embedded_marks import Inside, from_note
from bridge.photos.metadata.record import Metadata
from bridge.photos.stamps import Stamp, stamp
from bridge.sidecars.disk import files
from bridge.sidecars.embedded.read import SUFFIXES, documents, metadata_of, read_inside
from bridge.sidecars.marks import Mark
from bridge.sidecars.names import File, Listing
from bridge.sidecars.ownership.choices import Baselines
from bridge.sidecars.ownership.journal import Entry
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp import format1
from bridge.sidecars.xmp.dialects import DARKTABLE, DATES, LIGHTROOM, OTHER_PROGRAMS, Spelling, seconds, spellings
from bridge.sidecars.xmp.packet import Document, Value
from bridge.sidecars.xmp.parsing import is_blank
from bridge.sidecars.xmp.record import Record, read_record

PacketReader = Callable[[str], bytes | None]
_NO_ENTRY = Entry()
_OTHER = "other programs"


@dataclass(frozen=True)
class Problem:
    path: Path
    cause: str


@dataclass(eq=False, slots=True)
class Source:
    path: str
    files: list[File]  # the files that it describes
    kind: str  # such as ".jpg" or ".jpg.xmp": what it is to the capture, under any name
    dialect: Any
    spellings: dict[str, Spelling]
    inside: bool = False  # in the photo itself
    wanted: bool = False  # we write here
    data: bytes | None = None  # as stored; None if there is nothing yet
    saved: int = 0  # its modification time, in nanoseconds
    document: Document | None = None
    record: Record | None = None
    inherited: Record | None = None  # a record that an export or a converted copy took along from its original
    claims: format1.Claims = field(default_factory=dict)  # what the record was made from, if it is of format 1
    entry: Entry = _NO_ENTRY
    baselines: Baselines = field(default_factory=dict)
    taken_over: bool = False  # it was another capture's, whose marks `document` no longer has
    set_aside: str = ""  # if some of those were the photographer's, where it is first copied to
    unproven: bool = False  # it is new to us, and nothing shows that it was saved for this photo

    def values(self, name: str) -> list[Value]:
        spelling = self.spellings[name]
        return spelling.get(self.document) if self.document else spelling.blank

    def mark(self, name: str) -> Mark:
        return self.spellings[name].decode(self.values(name))

    def checksum(self, name: str) -> str:
        return self.spellings[name].checksum(self.values(name))

    def capture_time(self) -> float | None:
        texts = map(self.document.text, DATES) if self.document else ()
        return next(filter(None, map(seconds, texts)), None)

    def has_marks(self, baselines: Baselines) -> bool:
        """These, and no others."""
        now = {name: self.checksum(name) for name in self.spellings if any(self.values(name))}
        return now == {name: baseline.checksum for name, baseline in baselines.items()}

    def of_other_programs(self) -> "Source | None":
        """The same packet, if other programs keep marks in properties of their own there."""
        if not (self.document and any(any(spelling.get(self.document)) for spelling in OTHER_PROGRAMS.values())):
            return None
        other = Source(self.path, self.files, _OTHER, _OTHER, OTHER_PROGRAMS, self.inside)
        other.saved, other.document, other.unproven = self.saved, self.document, self.unproven
        return other


@dataclass(slots=True)
class Sources:
    """All that was read for one photo."""

    settings: SidecarSettings
    all: list[Source] = field(default_factory=list)  # sidecars first
    stamps: dict[str, Stamp] = field(default_factory=dict)  # taken before each read
    problems: list[Problem] = field(default_factory=list)

    def report(self, path: str, error: Exception) -> None:
        self.problems.append(Problem(Path(path), f"left alone: {cause(error)}"))


def cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "it is no longer there; is its drive plugged in?"
    return (error.strerror or str(error)).lower() if isinstance(error, OSError) else str(error)


class Finder:
    """Finds and reads sources. It lists each folder once, so it is for one run or one batch."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._spellings = {dialect: spellings(dialect, settings.label_names) for dialect in (LIGHTROOM, DARKTABLE)}
        self._listings: dict[str, Listing] = {}
        self.stored: Mapping[str, Metadata] = {}  # by path; it spares opening a photo that has not changed

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = Listing(folder)
        return self._listings[folder]

    def forget(self, folders: Iterable[str]) -> None:
        for folder in folders:
            self._listings.pop(folder, None)

    def read(self, photo: Sequence[File], exact: PacketReader | None = None, unopened: bool = False) -> Sources:
        """`exact` is for those who may write inside a photo. With `unopened`, only its sidecars are read."""
        sources = Sources(self._settings)
        insides = []
        for file in photo:
            try:
                insides += [] if unopened else self._embedded(sources, file, exact)
                self._add_shared(sources, file, photo)
                self._add_own(sources, file)
            except OSError as error:
                sources.report(file.path, error)
        sources.all += insides
        return sources

    def glance(self, file: File) -> list[bytes]:
        """The bytes of a file's sidecars, as far as they can be read."""
        found = []
        for stem in (file.stem, file.stem + file.suffix):
            with suppress(PhotoError, OSError):
                if (listing := self.listing(file.folder)).has_sidecar(stem):
                    found.append((files.read(listing.sidecar(file, stem)) or b"").replace(b"\0", b""))  # UTF-16
        return found

    def left_behind(self, path: str, file: File) -> Source | None:
        """A sidecar under a name that the photo no longer has."""
        source = self._source(path, [file], "", DARKTABLE)
        return source if self._load(Sources(self._settings), source) and source.record else None

    def _source(self, path: str, photo: list[File], kind: str, dialect: str, inside: bool = False) -> Source:
        return Source(path, photo, kind.lower(), dialect, self._spellings[dialect], inside)

    def _add_shared(self, sources: Sources, file: File, photo: Sequence[File]) -> None:
        """IMG.xmp, which speaks for a RAW and the JPEG beside it."""
        listing = self.listing(file.folder)
        if (path := listing.sidecar(file, file.stem)) in sources.stamps:
            return
        namesakes = sorted((other for other in photo if other.is_namesake(file)), key=lambda other: not other.is_raw)
        source = self._source(path, namesakes, ".xmp", LIGHTROOM)
        raws, own_raws = listing.raws_named_like(file), sum(other.is_raw for other in namesakes)
        if (raws and not own_raws) or not self._load(sources, source):
            return
        named = source.document.text("photoshop:SidecarForExtension").lower() if source.document else ""
        if not named or any(named == other.suffix[1:].lower() for other in namesakes):
            # With two RAWs of one name, an unsigned sidecar would speak for both.
            source.wanted = self._settings.editor != DARKTABLE and own_raws > 0 and (bool(named) or raws <= own_raws)
            if source.wanted or source.document:
                sources.all.append(source)

    def _add_own(self, sources: Sources, file: File) -> None:
        """IMG.ext.xmp. Where Lightroom has no sidecar of its own for a file, its plugin reads this one."""
        path = self.listing(file.folder).sidecar(file, file.stem + file.suffix)
        source = self._source(path, [file], f"{file.suffix}.xmp", DARKTABLE)
        source.wanted = self._settings.editor != LIGHTROOM or not any(s.wanted and file in s.files for s in sources.all)
        if self._load(sources, source):
            sources.all.append(source)

    def _load(self, sources: Sources, source: Source) -> bool:
        try:
            try:
                complete = _read_sidecar(sources, source)
            except PhotoError:
                complete = False
            if not complete:
                if files.may_be_saving(stamp(source.path)):
                    time.sleep(files.SAVE_SECONDS)
                _read_sidecar(sources, source)
            source.record = _record_in(source)
        except (PhotoError, OSError) as error:
            sources.report(source.path, error)
            return False
        if source.record:
            source.dialect, source.spellings = source.record.dialect, self._spellings[source.record.dialect]
        return True

    def _embedded(self, sources: Sources, file: File, exact: PacketReader | None) -> list[Source]:
        seen = sources.stamps[file.path] = stamp(file.path)
        stored = self.stored.get(file.path)
        then, inside = from_note(stored.inside) if stored and stored.inside else (None, Inside())
        if seen is None or seen != then:
            inside = read_inside(file.path)
        packet, legacy = documents(inside)
        wanted = self._settings.embed and file.suffix.lower() in SUFFIXES
        # Also when it is empty: a mark that was there before may have been cleared.
        found = [source := self._source(file.path, [file], file.suffix, LIGHTROOM, inside=True)]
        with suppress(PhotoError):  # what we cannot read, an editor does not show
            _take_packet(source, inside.packet.encode(errors="surrogateescape"), packet)
        if exact and (wanted or source.record):
            try:
                data = exact(file.path)
                _take_packet(source, data, Document(data) if data else None)
                source.wanted = wanted
            except CullbridgeError as error:
                source.record, source.inherited = None, source.record or source.inherited
                sources.report(file.path, PhotoError(f"the XMP inside it cannot be changed: {error}"))
        if legacy:
            found.append(self._source(file.path, [file], f"{file.suffix} exif", LIGHTROOM, inside=True))
            found[-1].document = legacy
        for source in found:
            source.saved = seen[0] if seen else 0
        return found


def _record_in(source: Source) -> Record | None:
    if source.document and format1.is_format1(source.document):
        source.claims = format1.read_claims(source.document)
        return format1.as_record(source.claims) if source.claims else None
    return read_record(source.document) if source.document else None


def _take_packet(source: Source, data: bytes | None, document: Document | None) -> None:
    source.data, source.document = data or None, document
    record = _record_in(source)
    own = record and record.inside and record.inside == metadata_of(source.path).digest
    source.record, source.inherited = (record, None) if own else (None, record)


def _read_sidecar(sources: Sources, source: Source) -> bool:
    """False for an empty file, which is how an editor's save begins."""
    seen = sources.stamps[source.path] = stamp(source.path)
    source.data, source.saved = files.read(source.path), seen[0] if seen else 0
    if source.data is None:
        sources.stamps[source.path[:-4] + ".XMP"] = None  # should it appear under that name
    elif is_blank(source.data):
        return False
    else:
        source.document = Document(source.data)
    return True
