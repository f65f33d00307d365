"""Every place where a photo's marks can be: each file's sidecars, and the file itself."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge.errors import CullbridgeError, PhotoError
from bridge.photos.metadata.embedded_marks import Inside
from bridge.photos.stamps import Stamp, stamp
from bridge.sidecars.disk import files as disk
from bridge.sidecars.embedded import read as embedded
from bridge.sidecars.names import File, Listing
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp.dialects import DARKTABLE, LIGHTROOM, Spelling, spellings
from bridge.sidecars.xmp.ledger import Ledger, read_ledger
from bridge.sidecars.xmp.packet import Document
from bridge.sidecars.xmp.parsing import is_blank

PacketReader = Callable[[str], bytes | None]
Remembered = Mapping[str, tuple[Stamp, Inside]]  # by file


@dataclass(frozen=True)
class Problem:
    path: Path
    cause: str


@dataclass(eq=False, slots=True)
class Source:
    path: str
    files: list[File]  # the files that it describes
    dialect: str
    spellings: dict[str, Spelling]
    data: bytes | None = None  # as stored; None if there is nothing yet
    document: Document | None = None
    ledger: Ledger | None = None
    inherited: Ledger | None = None  # a ledger that an export or a converted copy took along from its original
    inside: bool = False  # in the photo itself
    wanted: bool = False  # the settings ask us to write here
    corrected: set[str] = field(default_factory=set)  # marks that the photographer was seen to change, on earlier runs


@dataclass(slots=True)
class Sources:
    """All that was read for one photo."""

    settings: SidecarSettings
    all: list[Source] = field(default_factory=list)  # sidecars first
    stamps: dict[str, Stamp] = field(default_factory=dict)  # taken before each read
    insides: dict[str, Inside] = field(default_factory=dict)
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

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = Listing(folder)
        return self._listings[folder]

    def forget(self, folders: Iterable[str]) -> None:
        for folder in folders:
            self._listings.pop(folder, None)

    def read(self, files: Sequence[File], remembered: Remembered, exact: PacketReader | None = None) -> Sources:
        """`exact` is for those who may write inside a photo."""
        sources = Sources(self._settings)
        insides = []
        for file in files:
            try:
                insides += self._embedded(sources, file, remembered, exact)
                self._add_shared(sources, file, files)
                self._add_own(sources, file)
            except OSError as error:
                sources.report(file.path, error)
        sources.all += insides
        return sources

    def _source(self, path: str, files: list[File], dialect: str, inside: bool = False) -> Source:
        return Source(path, files, dialect, self._spellings[dialect], inside=inside)

    def _add_shared(self, sources: Sources, file: File, files: Sequence[File]) -> None:
        """IMG.xmp, which speaks for a RAW and the JPEG beside it."""
        listing = self.listing(file.folder)
        if (path := listing.sidecar(file, file.stem)) in sources.stamps:
            return
        source = self._source(path, namesakes := [other for other in files if other.is_namesake(file)], LIGHTROOM)
        raws, own_raws = listing.raws_named_like(file), sum(other.is_raw for other in namesakes)
        if (raws and not own_raws) or not self._load(sources, source):
            return
        named = source.document.text("photoshop:SidecarForExtension").lower() if source.document else ""
        if not named or any(named == other.suffix[1:].lower() for other in namesakes):
            # With two RAWs of one name, an unsigned sidecar would speak for both.
            source.wanted = self._settings.editor != DARKTABLE and own_raws > 0 and (bool(named) or raws <= own_raws)
            sources.all.append(source)

    def _add_own(self, sources: Sources, file: File) -> None:
        """IMG.ext.xmp. Where Lightroom has no sidecar of its own for a file, its plugin reads this one."""
        source = self._source(self.listing(file.folder).sidecar(file, file.stem + file.suffix), [file], DARKTABLE)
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
                if disk.may_be_saving(stamp(source.path)):
                    time.sleep(disk.SAVE_SECONDS)
                _read_sidecar(sources, source)
            source.ledger = read_ledger(source.document) if source.document else None
        except (PhotoError, OSError) as error:
            sources.report(source.path, error)
            return False
        if source.ledger:
            source.dialect, source.spellings = source.ledger.dialect, self._spellings[source.ledger.dialect]
        return True

    def _embedded(
        self, sources: Sources, file: File, remembered: Remembered, exact: PacketReader | None
    ) -> list[Source]:
        seen = sources.stamps[file.path] = stamp(file.path)
        then, inside = remembered.get(file.path, (None, None))
        if inside is None or seen != then:
            inside = embedded.read(file.path)
        sources.insides[file.path] = inside
        packet, legacy = embedded.documents(inside)
        wanted = self._settings.embed and file.suffix.lower() in embedded.SUFFIXES
        found = []
        if packet or wanted:
            found.append(source := self._source(file.path, [file], LIGHTROOM, inside=True))
            with suppress(PhotoError):  # what we cannot read, an editor does not show
                _take_packet(source, inside.packet.encode(errors="surrogateescape"), packet)
            if exact and (wanted or source.ledger):
                try:
                    data = exact(file.path)
                    _take_packet(source, data, Document(data) if data else None)
                    source.wanted = wanted
                except CullbridgeError as error:
                    source.ledger, source.inherited = None, source.ledger or source.inherited
                    sources.report(file.path, PhotoError(f"the XMP inside it cannot be changed: {error}"))
        if legacy:
            found.append(self._source(file.path, [file], LIGHTROOM, inside=True))
            found[-1].document = legacy
        return found


def _take_packet(source: Source, data: bytes | None, document: Document | None) -> None:
    source.data, source.document = data or None, document
    ledger = read_ledger(document) if document else None
    own = ledger and ledger.inside and ledger.inside == embedded.image_digest(source.path)
    source.ledger, source.inherited = (ledger, None) if own else (None, ledger)


def _read_sidecar(sources: Sources, source: Source) -> bool:
    """False for an empty file, which is how an editor's save begins."""
    sources.stamps[source.path] = stamp(source.path)
    source.data = disk.read(source.path)
    if source.data is None:
        sources.stamps[source.path[:-4] + ".XMP"] = None  # should it appear under that name
    elif is_blank(source.data):
        return False
    else:
        source.document = Document(source.data)
    return True
