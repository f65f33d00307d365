"""Every place where a photo's marks can be: each file's sidecars, and the file itself."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge.errors import CullbridgeError, PhotoError
from bridge.sidecars import disk, embedded
from bridge.sidecars.dialects import DARKTABLE, LIGHTROOM, Spelling, spellings
from bridge.sidecars.ledger import Ledger, read_ledger
from bridge.sidecars.names import Listing, is_raw
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp import Document

PacketReader = Callable[[Path], bytes | None]


@dataclass(frozen=True)
class Problem:
    path: Path
    cause: str


@dataclass(eq=False)
class Source:
    path: Path
    files: list[Path]  # the files that it describes
    dialect: str
    data: bytes | None = None  # as stored; None if there is nothing yet
    document: Document | None = None
    ledger: Ledger | None = None
    inherited: Ledger | None = None  # a ledger that an export or a converted copy took along from its original
    inside: bool = False  # in the photo itself
    wanted: bool = False  # the settings ask us to write here
    corrected: set[str] = field(default_factory=set)  # marks that the photographer was seen to change, on earlier runs


@dataclass
class Sources:
    """All that was read for one photo."""

    settings: SidecarSettings
    all: list[Source] = field(default_factory=list)  # sidecars first
    stamps: dict[str, disk.Stamp] = field(default_factory=dict)  # taken before each read
    problems: list[Problem] = field(default_factory=list)

    def spellings(self, source: Source) -> dict[str, Spelling]:
        return spellings(source.dialect, self.settings.label_names)

    def report(self, path: Path, error: Exception) -> None:
        self.problems.append(Problem(path, f"left alone: {cause(error)}"))


def cause(error: Exception) -> str:
    return (error.strerror or str(error)).lower() if isinstance(error, OSError) else str(error)


class Finder:
    """Finds and reads sources. It lists each folder once, so it is for one run or one batch."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._listings: dict[Path, Listing] = {}

    def listing(self, folder: Path) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = Listing(folder)
        return self._listings[folder]

    def forget(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            self._listings.pop(folder, None)

    def read(self, files: Sequence[Path], exact: PacketReader | None = None) -> Sources:
        """`exact` is for those who may write inside a photo."""
        sources = Sources(self._settings)
        for file in files:
            try:
                self._add_embedded(sources, file, exact)
                self._add_sidecars(sources, file, files)
            except OSError as error:
                sources.report(file, error)
        sources.all.sort(key=lambda source: source.inside)
        return sources

    def _add_sidecars(self, sources: Sources, file: Path, files: Sequence[Path]) -> None:
        listing, editor = self.listing(file.parent), self._settings.editor
        raws = listing.raws_named_like(file)
        own_raws = [other for other in files if is_raw(other) and other.with_suffix("") == file.with_suffix("")]
        shared = listing.sidecar(file, file.stem)
        if str(shared) not in sources.stamps and (own_raws or not raws):
            source = Source(
                shared, [other for other in files if other.with_suffix("") == file.with_suffix("")], LIGHTROOM
            )
            if _load(sources, source):
                named = source.document.text("photoshop:SidecarForExtension").lower() if source.document else ""
                if named and named not in [other.suffix[1:].lower() for other in source.files]:
                    sources.all.remove(source)
                else:
                    # With two RAWs of one name, an unsigned sidecar would speak for both.
                    ours = bool(named) or all(raw in files for raw in raws)
                    source.wanted = editor != DARKTABLE and bool(own_raws) and ours
        # Where Lightroom has no sidecar of its own for a file, its plugin reads this one.
        served = any(source.wanted and source.path == shared for source in sources.all)
        own = Source(listing.sidecar(file, file.name), [file], DARKTABLE, wanted=editor != LIGHTROOM or not served)
        _load(sources, own)

    def _add_embedded(self, sources: Sources, file: Path, exact: PacketReader | None) -> None:
        sources.stamps[str(file)] = disk.stamp(file)
        packet, legacy = embedded.read(file)
        wanted = self._settings.embed and file.suffix.lower() in embedded.SUFFIXES
        source = Source(file, [file], LIGHTROOM, inside=True)
        with suppress(PhotoError):  # what we cannot read, an editor does not show
            _load_packet(source, packet)
        sources.all.append(source)
        if exact and (wanted or source.ledger):
            try:
                _load_packet(source, exact(file))
                source.wanted = wanted
            except CullbridgeError as error:
                source.ledger, source.inherited = None, source.ledger or source.inherited
                sources.report(file, PhotoError(f"the XMP inside it cannot be changed: {error}"))
        if legacy:
            sources.all.append(Source(file, [file], LIGHTROOM, document=legacy, inside=True))


def _load_packet(source: Source, packet: bytes | None) -> None:
    source.data, source.document = packet, Document(packet) if packet else None
    ledger = read_ledger(source.document) if source.document else None
    own = ledger and ledger.inside and ledger.inside == embedded.image_digest(source.path)
    source.ledger, source.inherited = (ledger, None) if own else (None, ledger)


def _load(sources: Sources, source: Source) -> bool:
    sources.stamps[str(source.path)] = disk.stamp(source.path)
    try:
        source.data = disk.read(source.path)
        if source.data is None:
            sources.stamps[str(source.path.with_suffix(".XMP"))] = None  # should it appear under that name
        elif source.data.strip():
            source.document = Document(source.data)
            source.ledger = read_ledger(source.document)
    except (PhotoError, OSError) as error:
        sources.report(source.path, error)
        return False
    if source.ledger:
        source.dialect = source.ledger.dialect
    sources.all.append(source)
    return True
