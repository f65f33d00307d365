"""Sidecar fields of format 1, as release 0.2 wrote them: the verdict, and a JSON list of claims on the marks."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bridge.culling.verdict import Tier, Verdict
from bridge.errors import PhotoError
from bridge.sidecars.marks import Mark, field_for
from bridge.sidecars.ownership.choices import Baseline, Choice, History, Origin, merged
from bridge.sidecars.settings import LabelNames
from bridge.sidecars.xmp.dialects import spellings
from bridge.sidecars.xmp.packet import NAMESPACES, Document
from bridge.sidecars.xmp.record import Record

_PROPERTIES = ("Bucket", "Tier", "Score", "Stack", "Rank", "StackSize", "Reasons", "Ledger")
_CRITIQUE = re.compile(f"cullbridge:({'|'.join(_PROPERTIES)})".encode())
_OURS = re.compile(rb"""<(cullbridge:\w+)(?:/>|>[^<]*</\1>)|cullbridge:\w+=(?:"[^"]*"|'[^']*')""")
# Format 1 has no times. A copy yields to the mark that it was made from (0), and a decision overrules that.
_CHOICES = {"copy": (Origin.FOUND, -1), "reported": (Origin.REPORTED, 1), "decided": (Origin.DECIDED, 1)}

Claims = dict[str, Any]


def is_format1(document: Document) -> bool:
    return document.text("cullbridge:Version") == "1"


def read_claims(document: Document) -> Claims:
    """Empty if they are damaged. Then every mark counts as the photographer's, which loses nothing."""
    try:
        claims = json.loads(document.text("cullbridge:Ledger"))
        as_record(claims)
        list(verdict_marks(claims))
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return dict(claims)


def as_record(claims: Claims) -> Record:
    kept = {name: claims[name] for name in ("created", "inside", "keywords", "words", "carried") if name in claims}
    record = Record({"lightroom": "lightroom", "darktable": "darktable"}[claims["dialect"]], **kept)  # type: ignore[arg-type]
    histories = []
    for field, claim in claims.get("claims", {}).items():
        spelling, value = spellings(record.dialect, LabelNames())[field], claim["value"]
        beneath = claim.get("beneath") or {}
        replaced: Any = claim.get("replaced") or spelling.blank
        found, covered = None, None  # their mark in this file, and their mark that a decision hides
        if claim["origin"] == "found":
            found, replaced = Choice(Origin.FOUND, 0, value), None
        elif claim["origin"] in ("decided", "reported"):
            before = spelling.decode(replaced)
            ours = beneath.get("origin") if before == beneath.get("value") else None
            covered = Choice(Origin.FOUND, 0, before) if before and ours != "verdict" else None
            if ours in ("verdict", "copy"):
                replaced = beneath.get("replaced") or spelling.blank
            else:
                found = covered
        written = [claim.get("wrote"), *spelling.blank[1:]] if field == "label" else spelling.encode(value)
        if field == "label" and not written[0] and value:  # it was named by one of the other properties
            written = [None, value, *spelling.blank[2:]]
        record.marks[field] = Baseline(spelling.checksum(written), found, replaced)
        if claim["origin"] in _CHOICES:
            histories.append(_history(field, Choice(*_CHOICES[claim["origin"]], value), covered))
    record.history = merged(reversed(histories))  # the flag comes last, and outranks what the stars imply
    return record


def _history(field: str, choice: Choice, covered: Choice | None) -> History:
    """Format 1 keeps a reject in the rating, as darktable does. For us it is a flag, which new stars have lifted."""
    now = field_for(choice.value, field)
    before = field_for(covered.value, field) if covered else field
    own = {now: replace(choice, beneath=covered if before == now else None)}
    if before == "flag" != now:
        own["flag"] = replace(choice, value=0, beneath=covered)
    return History(own)


def verdict_marks(claims: Claims) -> Iterator[tuple[str, Mark]]:
    """Each mark that we gave, now or earlier, with its field."""
    for field, claim in [*claims.get("claims", {}).items(), *claims.get("offered", {}).items()]:
        ours = claim.get("beneath") or claim
        if ours["origin"] == "verdict":
            yield from ((field, value) for value in (*ours.get("earlier", ()), ours["value"]))


def read_verdict(document: Document) -> Verdict | None:
    _, tier, score, stack, rank, size, reasons, _ = (document.text(f"cullbridge:{name}") for name in _PROPERTIES)
    try:
        said = reasons.split("; ") if reasons else []
        return Verdict(document.text("cullbridge:Photo"), Tier(tier), float(score), stack, int(rank), int(size), said)
    except ValueError:
        return None


def had_quota(verdict: Verdict) -> bool:
    return any("the number asked for" in reason for reason in verdict.reasons)


def holds_critique(packet: str) -> bool:
    return NAMESPACES["cullbridge"] in packet and bool(_CRITIQUE.search(packet.encode(errors="replace")))


def without_critique(photo: bytes) -> bytes:
    """A whole photo, with spaces in place of our properties. No byte moves, so this suits any kind of file."""
    blanked, count = _OURS.subn(lambda found: b" " * len(found[0]), photo)
    if not count or _CRITIQUE.search(blanked):
        raise PhotoError("release 0.2 left its verdict inside it, in a form that cannot be taken out")
    if not photo.startswith(b"\x89PNG"):
        return blanked
    start = photo.rindex(b"Xt", 0, photo.index(b"XML:com.adobe.xmp")) - 2  # iTXt or tEXt, which has a checksum
    end = start + 4 + int.from_bytes(photo[start - 4 : start])
    return blanked[:end] + zlib.crc32(blanked[start:end]).to_bytes(4) + blanked[end + 4 :]


def remove(document: Document) -> None:
    for name in _PROPERTIES:
        document.set(f"cullbridge:{name}", None)
