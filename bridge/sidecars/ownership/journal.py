"""The journal entry of one photo. The store keeps it as plain JSON values, and commits it before any sidecar changes.

The sidecars alone are enough to tell our marks from the photographer's, and to undo. The journal adds speed, the exact
bytes of the sidecars that we found, and the photographer's choices for a photo that has lost its sidecars.
"""

import base64
import zlib
from dataclasses import dataclass, field
from typing import Any, TypedDict, cast

import xxhash

from bridge.errors import CullbridgeError
from bridge.photos.stamps import Stamp, stamp
from bridge.sidecars.marks import Mark, Marks, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership.choices import Choice, Choices, History, Origin
from bridge.sidecars.xmp import format1
from bridge.sidecars.xmp.record import NamedRegion, Record, as_json

VERSION = 2

_NO_STATE = State()
_FACTS = [name for name, default in vars(_NO_STATE).items() if default is False]


class Stored(TypedDict, total=False):
    """A Journal as JSON values, without its defaults. Lists of thousands need only a key or two, so `load` waits."""

    version: int
    identity: dict[str, Any]
    history: dict[str, Any]
    earlier: dict[str, list[Mark]]
    since: int
    people: list[dict[str, Any]]
    entries: dict[str, dict[str, Any]]
    stamps: dict[str, Stamp]
    key: str
    state: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Identity:
    """What tells a capture from another that has since been given its name."""

    id: str = ""
    images: tuple[str, ...] = ()  # digests of its files' image data
    taken: float | None = None  # by the camera's clock
    edited: bool = False  # an editor rendered these pixels

    def stored(self) -> dict[str, Any]:
        return as_json(Identity).dump_python(self, mode="json", exclude_defaults=True)


@dataclass(frozen=True, slots=True)
class Entry:
    """About one packet that we write to."""

    record: Record | None = None  # a second copy, for editors that drop or revert namespaces that they do not know
    original: str | None = None  # the sidecar that we found, packed
    digest: str = ""  # of its bytes, when we last read or wrote them
    disposable: bool = False  # we made it, and nobody else has saved it: it can be made again
    darktable: tuple[int, str] | None = None  # the stars and labels that darktable last saved in it

    @property
    def original_bytes(self) -> bytes | None:
        return None if self.original is None else zlib.decompress(base64.b64decode(self.original))


def fingerprint(data: bytes | None) -> str:
    return "" if data is None else xxhash.xxh3_64_hexdigest(data)


def packed(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(zlib.compress(data, 1)).decode()


@dataclass(frozen=True, slots=True)
class Journal:
    version: int
    identity: Identity = Identity()
    history: History | None = None  # None until we have looked at the photo
    earlier: dict[str, list[Mark]] = field(default_factory=dict)  # by field, every mark that we have given it
    since: int = 0  # when we first gave one, in milliseconds
    people: list[NamedRegion] | None = None  # the names to write; None leaves those that the sidecars have from us
    entries: dict[str, Entry] = field(default_factory=dict)  # by path
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of every path that was looked at
    key: str = ""  # of what was asked for, if all of it was written
    state: State = _NO_STATE

    @property
    def watched(self) -> dict[str, Stamp]:
        """The files whose marks it remembers, as they were then. Version 1 did not note the marks of every file."""
        return self.stamps if self.version == VERSION else {}

    def stored(self) -> Stored:
        stored = as_json(Journal).dump_python(self, mode="json", exclude_defaults=True, exclude={"entries", "stamps"})
        return cast(Stored, stored | {"entries": stored_entries(self.entries), "stamps": self.stamps})


def stored_entries(entries: dict[str, Entry]) -> dict[str, dict[str, Any]]:
    """The paths go apart, since a file name need not be valid text."""
    values = as_json(list[Entry]).dump_python(list(entries.values()), mode="json", exclude_defaults=True)
    return dict(zip(entries, values, strict=True))


def load(stored: Stored | None) -> Journal:
    if not stored:
        return Journal(VERSION)
    if stored["version"] > VERSION:
        raise CullbridgeError("a newer Cullbridge wrote the journal; update Cullbridge")
    return as_json(Journal).validate_python(stored) if stored["version"] == VERSION else _from_version1(dict(stored))


def state_of(stored: Stored | None) -> State:
    """As of the last look at the photo's files. Quick, for lists of thousands."""
    if not (state := stored and stored.get("state")):
        return _NO_STATE
    facts = {name: state[name] for name in _FACTS if name in state}
    return State(Marks(**state.get("marks", {})), doubtful=tuple(state.get("doubtful", ())), **facts)


def choices_in(stored: Stored) -> Choices:
    """The photographer's choices, without the cost of loading the rest."""
    if stored.get("version") != VERSION:
        return (load(stored).history or History()).own
    return as_json(Choices).validate_python(stored.get("history", {}).get("own", {}))


def is_untouched(stamps: dict[str, Stamp]) -> bool:
    return all(stamp(path) == seen for path, seen in stamps.items())


def files_of(stamps: dict[str, Stamp]) -> list[str]:
    return [path for path in stamps if path[-4:].lower() not in (".xmp", ".bak")]


def is_current(stored: Stored, files: list[File]) -> bool:
    """Whether all was written, and none of the photo's files has changed since."""
    stamps = stored.get("stamps", {})
    return bool(stored.get("key")) and files_of(stamps) == [file.path for file in files] and is_untouched(stamps)


def follow_folder(stored: Stored | None, files: list[File]) -> Stored:
    """The journal under the folder's new name, if that is all that has changed. It spares reading every sidecar."""
    paths = files_of(stored.get("stamps", {})) if stored else []
    if not stored or len(paths) != len(files) or paths == [file.path for file in files]:
        return stored or {}
    folders = {File.at(old).folder: new.folder for old, new in zip(paths, files, strict=True)}

    def moved(table: dict[str, Any]) -> dict[str, Any]:
        parts = ((File.at(path), value) for path, value in table.items())
        return {folders.get(old.folder, old.folder) + old.stem + old.suffix: value for old, value in parts}

    there = stored | {"entries": moved(stored["entries"]), "stamps": moved(stored["stamps"])}
    return there if is_current(there | {"key": "any"}, files) else stored


def _from_version1(stored: dict[str, Any]) -> Journal:
    entries, earlier = {}, dict[str, list[Mark]]()
    for path, old in stored.get("sidecars", {}).items():
        record = format1.as_record(old["ledger"]) if "ledger" in old else None
        entries[path] = Entry(record, old.get("original"), old.get("bare", ""), disposable="bare" in old)
        for name, value in format1.verdict_marks(old.get("ledger", {})):
            earlier[name] = list(dict.fromkeys([*earlier.get(name, ()), value]))
    # These stand in only for what no file shows any more.
    state = state_of(cast(Stored, stored))
    origin = Origin.CHANGED if state.corrected else Origin.FOUND
    own = {name: Choice(origin, -2, value) for name, value in state.marks.given()}
    stamps = stored.get("current", {}).get("stamps", {})
    return Journal(1, history=History(own), earlier=earlier, entries=entries, stamps=stamps, state=state)
