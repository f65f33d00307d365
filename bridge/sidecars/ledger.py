"""Our own XMP namespace: the verdict, and a ledger of what we wrote and what it replaced."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel, ValidationError

from bridge.culling.verdict import Tier, Verdict
from bridge.errors import PhotoError
from bridge.sidecars.dialects import DARKTABLE, LIGHTROOM, Mark
from bridge.sidecars.xmp import Document, Value, xml_safe

VERSION = 1
_SUMMARY = ("Bucket", "Tier", "Score", "Stack", "Rank", "StackSize", "Photo", "Reasons")


class Origin(StrEnum):
    VERDICT = "verdict"  # our opinion
    COPY = "copy"  # the photographer's, from another of the photo's files
    FOUND = "found"  # the photographer's, here before us; noted so that clearing it is seen
    DECIDED = "decided"  # the photographer's, from the review page
    REPORTED = "reported"  # the photographer's, from an editor's catalog


class Claim(BaseModel):
    """One mark as we left it."""

    value: Mark
    origin: Origin
    wrote: Value = None  # the main property
    replaced: list[Value] = []  # every property of the mark, as we found them
    earlier: list[Mark] = []  # what we wrote here before
    beneath: "Claim | None" = None  # what a decision covers, should it be withdrawn


class Ledger(BaseModel):
    dialect: str
    claims: dict[str, Claim] = {}  # for stars, label and flag
    offered: dict[str, Claim] = {}  # our flag, and the stars beneath it, for Lightroom's plugin: darktable has no flags
    created: str = ""  # if we made this packet, the digest of what it began with
    inside: str = ""  # if we embedded it, the digest of that image: exports inherit the packet, and are not ours
    keywords: list[str] = []  # added to the hierarchical list
    words: list[str] = []  # added to the flat list
    carried: list[str] = []  # the photographer's flat keywords, repeated in a hierarchical list that we began


@dataclass(frozen=True)
class Summary:
    """The part of a verdict that a sidecar holds, as text in the order of _SUMMARY."""

    texts: tuple[str, ...]

    @classmethod
    def of(cls, verdict: Verdict | None) -> "Summary | None":
        if verdict is None:
            return None
        reasons = xml_safe("; ".join(verdict.reasons)).strip()
        values = (verdict.bucket, verdict.tier, f"{verdict.score:.3f}", verdict.stack, verdict.rank, verdict.stack_size)
        return cls((*map(str, values), verdict.photo, reasons))

    @property
    def tier(self) -> Tier:
        return Tier(self.texts[1])


def read_summary(document: Document) -> Summary | None:
    if document.text("cullbridge:Tier") not in list(Tier):
        return None
    return Summary(tuple(document.text(f"cullbridge:{name}") for name in _SUMMARY))


def read_ledger(document: Document) -> Ledger | None:
    version = document.text("cullbridge:Version")
    if not version:
        return None
    if version != str(VERSION):
        raise PhotoError("a newer Cullbridge wrote it; update Cullbridge")
    try:
        ledger = Ledger.model_validate_json(document.text("cullbridge:Ledger"))
    except ValidationError:
        return None  # then every mark counts as the photographer's, which loses nothing
    return ledger if ledger.dialect in (LIGHTROOM, DARKTABLE) else None


def write(document: Document, summary: Summary | None, ledger: Ledger) -> None:
    document.set("cullbridge:Version", str(VERSION))
    for name, text in zip(_SUMMARY, summary.texts, strict=True) if summary else ():
        document.set(f"cullbridge:{name}", text or None)
    document.set("cullbridge:Ledger", ledger.model_dump_json(exclude_defaults=True))
