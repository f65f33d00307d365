"""Whose a mark is. The photographer's always stays, and ours never passes for theirs."""

from collections.abc import Iterator
from enum import IntEnum

from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.ownership.sources import Source, Sources
from bridge.sidecars.xmp import dialects, keywords
from bridge.sidecars.xmp.dialects import Mark, Spelling
from bridge.sidecars.xmp.ledger import Claim, Origin, has_summary
from bridge.sidecars.xmp.packet import Document, Value


class Standing(IntEnum):
    """From COPY on, it is the photographer's opinion. Where two of those differ, the later standing counts."""

    BLANK = 0  # nothing, a camera's 0 or darktable's default star
    OURS = 1
    UNSURE = 2  # an editor may only be repeating what it was told: the mark stays, but teaches nothing
    COPY = 3
    EMBEDDED = 4
    FOUND = 5
    CHANGED = 6
    TOLD = 7
    CHANGED_SINCE_TOLD = 8


Standings = dict[str, tuple[Standing, Mark]]  # of one source, by field

_INTACT = {
    Origin.VERDICT: Standing.OURS,
    Origin.COPY: Standing.COPY,
    Origin.FOUND: Standing.FOUND,
    Origin.DECIDED: Standing.TOLD,
    Origin.REPORTED: Standing.TOLD,
}


def told(claim: Claim | None) -> bool:
    return claim is not None and _INTACT[claim.origin] is Standing.TOLD


def intact(claim: Claim, values: list[Value], value: Mark) -> bool:
    """`value` is what the mark's properties, `values`, mean now."""
    if isinstance(claim.value, int):
        return value == claim.value
    return (values[0] or None) == (claim.wrote or None) and (bool(values[0]) or value == claim.value)


def echoes(sources: Sources, field: str) -> set[Mark]:
    """Our verdicts, present and past. An editor that has shown one may save it anywhere."""
    ledgers = [ledger for source in sources.all if (ledger := source.ledger or source.inherited)]
    noted = (claims.get(field) for ledger in ledgers for claims in (ledger.claims, ledger.offered))
    claims = [claim for claim in noted if claim and claim.origin is Origin.VERDICT]
    return {value for claim in claims for value in (claim.value, *claim.earlier)}


def standing(sources: Sources, source: Source, field: str) -> tuple[Standing, Mark]:
    document, spelling = source.document, source.spellings[field]
    if document is None:
        return Standing.BLANK, 0
    values = spelling.get(document)
    claim = source.ledger.claims.get(field) if source.ledger else None
    if claim is None and not any(values):
        return Standing.BLANK, 0
    value = spelling.decode(values)
    if claim is None:
        if not value or (field == "stars" and value == 1 and dialects.only_imported(document)):
            return Standing.BLANK, value
        if value in echoes(sources, field):
            return Standing.UNSURE, value
        return Standing.EMBEDDED if source.inside else Standing.FOUND, value
    if field not in source.corrected:
        if intact(claim, values, value):
            return _INTACT[claim.origin], claim.value
        if value != claim.value and (value in claim.earlier or value == _was(claim, spelling)):
            return Standing.UNSURE, value
        if field == "stars" and value == 1 and _import_came_later(source):
            return Standing.UNSURE, value
    if field == "label" and source.dialect == dialects.DARKTABLE:
        # darktable's labels add up, and the one that the photographer added is the news.
        value = next((colour for colour in dialects.numbered_colours(values[0]) if colour != claim.value), value)
    return Standing.CHANGED_SINCE_TOLD if told(claim) else Standing.CHANGED, value


def standings(sources: Sources) -> dict[Source, Standings]:
    return {source: {field: standing(sources, source, field) for field in source.spellings} for source in sources.all}


def _was(claim: Claim, spelling: Spelling) -> Mark | None:
    return spelling.decode(claim.replaced) if len(claim.replaced) == len(spelling.properties) else None


def _import_came_later(source: Source) -> bool:
    """darktable imported the photo before our sidecar was there, and saved after: our label is gone as well."""
    assert source.document and source.ledger
    label = source.ledger.claims.get("label")
    return bool(label and label.value) and dialects.only_imported(source.document)


def put_back(source: Source, found: Standings) -> bool:
    """A running darktable that never read our marks restored all that it imported: one star, and no label."""
    if found["stars"] != (Standing.UNSURE, 1) or found["label"] != (Standing.UNSURE, ""):
        return False
    assert source.document
    claim = source.ledger.claims.get("stars") if source.ledger else None
    return bool(claim and _was(claim, source.spellings["stars"]) == 1) and dialects.saved_by_darktable(source.document)


def _opinions(source: Source, document: Document, found: Standings) -> Iterator[tuple[Standing, str, Mark]]:
    for field, value in dialects.other_programs_marks(document).items():
        yield Standing.FOUND, field, value
    for field, (rank, value) in found.items():
        if rank < Standing.UNSURE:
            continue
        if rank in (Standing.CHANGED, Standing.CHANGED_SINCE_TOLD):
            source.corrected.add(field)
        claim = source.ledger.claims.get(field) if source.ledger else None
        if rank is Standing.UNSURE and claim and told(claim):
            rank, value = Standing.TOLD, claim.value  # a running editor does not undo what they told us
        if rank < Standing.COPY:
            continue
        if field == "stars" and value == REJECT:  # darktable and Bridge keep the reject flag in the rating
            yield rank, "flag", REJECT
            continue
        yield rank, field, value
        if field == "stars" and claim and claim.value == REJECT:
            yield rank, "flag", 0


def assess(found: dict[Source, Standings]) -> State:
    """Also notes, in each source, which marks are corrections."""
    present = [(source, source.document) for source in found if source.document]
    opinions = [opinion for source, doc in reversed(present) for opinion in _opinions(source, doc, found[source])]
    if any(rank >= Standing.CHANGED and field == "stars" for rank, field, _ in opinions):
        # New stars replace a reject in darktable, so our copy of that reject goes too.
        opinions = [opinion for opinion in opinions if opinion != (Standing.COPY, "flag", REJECT)]
    opinions.sort(key=lambda opinion: opinion[0])  # the last one counts: the best standing, then the first file
    return State(
        marks=Marks(**{field: value for _, field, value in opinions}),  # type: ignore[arg-type]
        corrected=any(rank >= Standing.CHANGED for rank, *_ in opinions),
        edited=any(dialects.edited(document) for _, document in present),
        culled=any(source.ledger and has_summary(document) for source, document in present),
        keywords=tuple(sorted({word for source, doc in present for word in keywords.theirs(doc, source.ledger)[0]})),
    )
