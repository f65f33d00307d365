"""Our own XMP namespace: the verdict, and a ledger of what we wrote and what it replaced."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bridge.culling.verdict import Tier, Verdict
from bridge.errors import PhotoError
from bridge.sidecars.xmp.dialects import DARKTABLE, LIGHTROOM, Mark
from bridge.sidecars.xmp.packet import Document, Value, xml_safe

VERSION = 1
_SUMMARY = [
    f"cullbridge:{name}" for name in ("Bucket", "Tier", "Score", "Stack", "Rank", "StackSize", "Photo", "Reasons")
]
_TIERS = frozenset(Tier)


class Origin(StrEnum):
    VERDICT = "verdict"  # our opinion
    COPY = "copy"  # the photographer's, from another of the photo's files
    FOUND = "found"  # the photographer's, here before us; noted so that clearing it is seen
    DECIDED = "decided"  # the photographer's, from the review page
    REPORTED = "reported"  # the photographer's, from an editor's catalog


@dataclass(slots=True)
class Claim:
    """One mark as we left it."""

    value: Mark
    origin: Origin
    wrote: Value = None  # the main property
    replaced: list[Value] = field(default_factory=list)  # every property of the mark, as we found them
    earlier: list[Mark] = field(default_factory=list)  # what we wrote here before
    beneath: "Claim | None" = None  # what a decision covers, should it be withdrawn


@dataclass(slots=True)
class Ledger:
    dialect: str
    claims: dict[str, Claim] = field(default_factory=dict)  # for stars, label and flag
    # Our flag, and the stars beneath it, for Lightroom's plugin: darktable has no flags.
    offered: dict[str, Claim] = field(default_factory=dict)
    created: str = ""  # if we made this packet, the digest of what it began with
    inside: str = ""  # if we embedded it, the digest of that image: exports inherit the packet, and are not ours
    keywords: list[str] = field(default_factory=list)  # added to the hierarchical list
    words: list[str] = field(default_factory=list)  # added to the flat list
    # The photographer's flat keywords, repeated in a hierarchical list that we began.
    carried: list[str] = field(default_factory=list)


@cache
def _json() -> TypeAdapter[Ledger]:
    """Built when first needed: a run with nothing to write is spared it."""
    return TypeAdapter(Ledger)


def from_plain(values: dict[str, Any]) -> Ledger:
    return _json().validate_python(values)


@dataclass(frozen=True)
class Summary:
    """The part of a verdict that a sidecar holds, as text in the order of _SUMMARY."""

    texts: tuple[str, ...]
    spare: bool = False

    @classmethod
    def of(cls, verdict: Verdict | None) -> "Summary | None":
        if verdict is None:
            return None
        reasons = xml_safe("; ".join(verdict.reasons)).strip()
        values = (verdict.bucket, verdict.tier, f"{verdict.score:.3f}", verdict.stack, verdict.rank, verdict.stack_size)
        return cls((*map(str, values), verdict.photo, reasons), verdict.spare)

    @property
    def tier(self) -> Tier:
        return Tier(self.texts[1])


def has_summary(document: Document) -> bool:
    return document.text("cullbridge:Tier") in _TIERS


def read_summary(document: Document) -> Summary | None:
    return Summary(tuple(map(document.text, _SUMMARY))) if has_summary(document) else None


def read_ledger(document: Document) -> Ledger | None:
    version = document.text("cullbridge:Version")
    if not version:
        return None
    if version != str(VERSION):
        raise PhotoError("a newer Cullbridge wrote it; update Cullbridge")
    try:
        ledger = _json().validate_json(document.text("cullbridge:Ledger"))
    except ValidationError:
        return None  # then every mark counts as the photographer's, which loses nothing
    return ledger if ledger.dialect in (LIGHTROOM, DARKTABLE) else None


def write(document: Document, summary: Summary | None, ledger: Ledger) -> None:
    document.set("cullbridge:Version", str(VERSION))
    for name, text in zip(_SUMMARY, summary.texts, strict=True) if summary else ():
        document.set(name, text or None)
    document.set("cullbridge:Ledger", _json().dump_json(ledger, exclude_defaults=True).decode())
