"""Our own XMP namespace: which capture a sidecar is for, what we wrote in it, and the photographer's choices.

Editors copy all of a sidecar into their exports, so no verdict is kept here.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from bridge.errors import PhotoError
from bridge.sidecars.ownership.choices import Baselines, History
from bridge.sidecars.xmp.packet import Document

VERSION = "2"
_NO_HISTORY = History()


@dataclass(frozen=True, slots=True)
class NamedRegion:
    name: str
    area: tuple[float, ...] = ()  # of the face: its centre, width and height, as fractions of the picture as stored


@dataclass(slots=True)
class Record:
    dialect: Literal["lightroom", "darktable"]
    revision: int = 0  # it rises with each change, which tells an old copy of the record from a new one
    images: tuple[str, ...] = ()  # digests of the capture's image data
    taken: float | None = None  # by the camera's clock
    marks: Baselines = field(default_factory=dict)
    history: History = field(default_factory=History)
    created: str = ""  # if we made this packet, the digest of what it began with
    inside: str = ""  # if we embedded it, the digest of that image: exports inherit the packet, and are not ours
    keywords: list[str] = field(default_factory=list)  # added to the hierarchical list
    words: list[str] = field(default_factory=list)  # added to the flat list
    # The photographer's flat keywords, repeated in a hierarchical list that we began.
    carried: list[str] = field(default_factory=list)
    regions: list[NamedRegion] = field(default_factory=list)  # the face regions that we added
    people: list[str] = field(default_factory=list)  # added to the list of people shown

    def for_journal(self) -> "Record":
        """A copy without what the journal holds once for all sidecars."""
        added = self.keywords, self.words, self.carried, self.regions, self.people
        return Record(
            self.dialect, self.revision, (), None, dict(self.marks), _NO_HISTORY, self.created, self.inside, *added
        )


@cache
def as_json(kind: Any) -> TypeAdapter[Any]:
    """Built when first needed: a run with nothing to write is spared it."""
    return TypeAdapter(kind)


def read_record(document: Document) -> Record | None:
    version = document.text("cullbridge:Version")
    if version not in ("", VERSION):
        raise PhotoError("a newer Cullbridge wrote it; update Cullbridge")
    try:
        return as_json(Record).validate_json(document.text("cullbridge:Record")) if version else None
    except ValidationError:
        return None  # then every mark counts as the photographer's, which loses nothing


def write_record(document: Document, photo: str, record: Record) -> None:
    document.set("cullbridge:Version", VERSION)
    if photo:
        document.set("cullbridge:Photo", photo)
    if document.changed() or _text(record) != document.get("cullbridge:Record"):
        record.revision += 1
        document.set("cullbridge:Record", _text(record))


def _text(record: Record) -> str:
    return as_json(Record).dump_json(record, exclude_defaults=True).decode()
