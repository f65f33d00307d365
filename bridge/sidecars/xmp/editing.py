"""Putting a verdict into one XMP packet, and taking it out again."""

from dataclasses import dataclass, replace

from bridge.sidecars.embedded import read as embedded
from bridge.sidecars.marks import COLOURS, REJECT, Marks
from bridge.sidecars.ownership import rules
from bridge.sidecars.ownership.rules import Standing, Standings
from bridge.sidecars.ownership.seeds import seed
from bridge.sidecars.ownership.sources import Source, Sources
from bridge.sidecars.xmp import keywords, ledger
from bridge.sidecars.xmp.dialects import DARKTABLE, Mark, Spelling
from bridge.sidecars.xmp.ledger import Claim, Ledger, Origin, Summary
from bridge.sidecars.xmp.packet import Document


@dataclass(frozen=True)
class Wish:
    """What all of a photo's sidecars should say."""

    summary: Summary | None
    ours: Marks
    theirs: Marks
    keywords: list[str]
    recull: bool


def _spoken(marks: Marks, dialect: str) -> dict[str, Mark | None]:
    """The marks that a dialect can hold. darktable has no pick and no custom label, and rejects by the rating."""
    if dialect != DARKTABLE:
        return dict(vars(marks))
    label = marks.label if marks.label is None or marks.label in COLOURS else ""
    return {"stars": REJECT if marks.flag == REJECT else marks.stars, "label": label}


def _open(sources: Sources, source: Source) -> tuple[Document, Ledger]:
    """The source's packet and ledger, begun if it has none."""
    if source.document is None:
        source.document = seed(sources, source)
        source.ledger = Ledger(dialect=source.dialect, created=source.document.digest())
    source.ledger = source.ledger or Ledger(dialect=source.dialect)
    if source.inside and not source.ledger.inside:
        source.ledger.inside = embedded.image_digest(source.path)
    return source.document, source.ledger


def _earlier(past: Claim | None, value: Mark) -> list[Mark]:
    return [mark for mark in dict.fromkeys([*past.earlier, past.value]) if mark != value] if past else []


def _claim(document: Document, spelling: Spelling, value: Mark, origin: Origin, past: Claim | None) -> Claim:
    """Writes the mark. `past` is a claim that it succeeds, whose memory of the original it takes over."""
    replaced = past.replaced if past else spelling.get(document)
    values = spelling.encode(value)
    spelling.put(document, values)
    return Claim(value=value, origin=origin, wrote=values[0], replaced=replaced, earlier=_earlier(past, value))


def tell(sources: Sources, source: Source, marks: Marks, origin: Origin) -> None:
    """Writes marks that the photographer gave us. Only a decision replaces another of theirs."""
    document, book = _open(sources, source)
    for field, value in _spoken(marks, source.dialect).items():
        spelling, old = source.spellings[field], book.claims.get(field)
        rank, present = rules.standing(sources, source, field)
        if value is None and field == "stars" and present == REJECT and marks.flag is not None:
            value = 0  # no longer rejected
        theirs = Standing.COPY < rank != Standing.TOLD
        if value is None or (theirs and origin is Origin.REPORTED and value != present):
            continue
        again = old if old and old.origin is origin and rank in (Standing.TOLD, Standing.UNSURE) else None
        claim = _claim(document, spelling, value, origin, again)
        claim.beneath = again.beneath if again else old and replace(old, beneath=None)
        book.claims[field] = claim
        source.corrected.discard(field)


def withdraw(sources: Sources, source: Source) -> None:
    """Takes back the decisions of the review page, where they still stand."""
    if source.document is None or source.ledger is None:
        return
    for field, spelling in source.spellings.items():
        claim = source.ledger.claims.get(field)
        if claim and claim.origin is Origin.DECIDED and rules.standing(sources, source, field)[0] is Standing.TOLD:
            spelling.put(source.document, claim.replaced)
            del source.ledger.claims[field]
            if claim.beneath:
                source.ledger.claims[field] = claim.beneath


def write(sources: Sources, source: Source, wish: Wish, standings: Standings) -> None:
    """`standings` were taken before any source of the photo changed."""
    document, book = _open(sources, source)
    ours, theirs = _spoken(wish.ours, source.dialect), _spoken(wish.theirs, source.dialect)
    overrule = wish.recull or rules.put_back(source, standings)
    for field in ours:
        spelling, old = source.spellings[field], book.claims.get(field)
        rank, present = standings[field]
        value, origin = (ours[field], Origin.VERDICT) if theirs[field] is None else (theirs[field], Origin.COPY)
        if rank > Standing.COPY:
            book.claims[field] = old or Claim(value=present, origin=Origin.FOUND, wrote=spelling.get(document)[0])
        elif rank is Standing.UNSURE and (rules.told(old) or (origin is Origin.VERDICT and not (old and overrule))):
            continue
        elif value is not None:
            book.claims[field] = _claim(document, spelling, value, origin, old)
        elif old:
            spelling.put(document, old.replaced)
            del book.claims[field]
    if source.dialect == DARKTABLE and (wish.ours.flag or book.offered):
        for field, mark in (("stars", wish.ours.stars or 0), ("flag", wish.ours.flag or 0)):
            earlier = _earlier(book.offered.get(field), mark)
            book.offered[field] = Claim(value=mark, origin=Origin.VERDICT, earlier=earlier)
    keywords.update(document, book, wish.keywords + _hidden_keywords(sources, source, wish))
    ledger.write(document, wish.summary, book)


def _hidden_keywords(sources: Sources, source: Source, wish: Wish) -> list[str]:
    """A photo's IPTC keywords, which XMP keywords inside it would hide."""
    if not (source.inside and wish.keywords):
        return []
    legacy = [other.document for other in sources.all if other.path == source.path and other is not source]
    return [word for document in legacy if document for word in document.items(keywords.FLAT)]


def reseed(sources: Sources, source: Source) -> None:
    """A sidecar that holds nothing but our own work follows the captions and keywords that it repeats."""
    if source.document is None or source.ledger is None or not source.ledger.created:
        return
    fresh = seed(sources, source)
    if (digest := fresh.digest()) != source.ledger.created and is_wholly_ours(source, stripped(sources, source)):
        for spelling in source.spellings.values():
            spelling.put(fresh, spelling.get(source.document))
        source.document = fresh
        source.ledger = replace(source.ledger, created=digest, keywords=[], words=[], carried=[])


def stripped(sources: Sources, source: Source) -> Document:
    """A copy of the packet without our namespace, and with every mark that is still ours as it was before."""
    assert source.document and source.ledger
    document = source.document.copy()
    for field, spelling in source.spellings.items():
        if rules.standing(sources, source, field)[0] in (Standing.OURS, Standing.COPY):
            spelling.put(document, source.ledger.claims[field].replaced)
    keywords.update(document, replace(source.ledger), [])
    document.remove_namespace("cullbridge")
    return document


def is_wholly_ours(source: Source, rest: Document) -> bool:
    return source.ledger is not None and rest.digest() == source.ledger.created
