"""Putting marks, keywords and names into one XMP packet, and taking ours out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bridge.sidecars.embedded.read import metadata_of
from bridge.sidecars.marks import COLOURS, FIELDS, REJECT, Mark, Marks
from bridge.sidecars.ownership.choices import Baseline, Choice, Origin
from bridge.sidecars.ownership.sources import Source, Sources
from bridge.sidecars.xmp import format1, keywords, new_sidecar, people
from bridge.sidecars.xmp.dialects import DARKTABLE
from bridge.sidecars.xmp.packet import Document
from bridge.sidecars.xmp.record import NamedRegion, Record

Choices = Mapping[str, Choice]


@dataclass(frozen=True)
class Content:
    """What all of a photo's sidecars should say."""

    ours: Marks | None  # None leaves our marks as they are
    own: Choices
    keywords: list[str]
    people: Sequence[NamedRegion] | None  # likewise
    size: Sequence[int]  # of the picture as stored, for face regions


def _in_force(own: Choices, field: str, baseline: Baseline | None) -> Choice | None:
    """The mark that the photographer gave in one file, unless they have chosen another since."""
    if baseline is None or baseline.own is None:
        return None
    latest = own.get("flag", own.get("stars")) if baseline.own.value == REJECT else own.get(field)
    return baseline.own if latest is None or latest.made == baseline.own.at else None


def _theirs(places: Sequence[Source], target: Source, own: Choices) -> Marks:
    """Their marks for one sidecar. Where a RAW and its JPEG disagree, neither's sidecar hides its own file's."""
    near = [target, *(place for place in places if place.files[0] == target.files[0])]
    marks: dict = {field: choice.value for field, choice in own.items()}
    for field in FIELDS:
        asked = [target] if field in own and own[field].origin is Origin.REPORTED else near
        given = (_in_force(own, field, place.baselines.get(field)) for place in asked)
        if choice := next((one for one in given if one and one.origin is not Origin.UNPROVEN), None):
            marks["flag" if choice.value == REJECT else field] = choice.value
    return Marks(**marks)


def _spoken(marks: Marks, dialect: str) -> dict[str, Mark | None]:
    """The marks that a dialect can hold. darktable has no pick and no custom label, and rejects by the rating."""
    if dialect != DARKTABLE:
        return dict(vars(marks))
    label = marks.label if marks.label is None or marks.label in COLOURS else ""
    return {"stars": REJECT if marks.flag == REJECT else marks.stars, "label": label}


def write(sources: Sources, places: Sequence[Source], source: Source, content: Content) -> None:
    if source.document is None:
        source.document = new_sidecar.begin(sources, source)
        source.record = Record(source.dialect, created=source.document.digest())
        source.baselines = source.record.marks
    source.record = source.record or Record(source.dialect, marks=source.baselines)
    document, record = source.document, source.record
    if source.inside and not record.inside:
        record.inside = metadata_of(source.path).digest
    if source.claims:
        format1.remove(document)
    theirs = _theirs(places, source, content.own)
    for field, value in _spoken(theirs.over(content.ours or Marks()), source.dialect).items():
        if value is not None or content.ours is not None or field in content.own:
            _write_mark(source, field, value, content.own)
    words = content.keywords + _hidden_keywords(sources, source, content)
    if content.people is None:
        words += [word for word in record.keywords if word.startswith("People|")]
    else:
        people.update(document, record, content.people, content.size)
        words += [f"People|{person.name.replace('|', ' ')}" for person in content.people]
    keywords.update(document, record, list(dict.fromkeys(words)))


def _write_mark(source: Source, field: str, value: Mark | None, own: Choices) -> None:
    assert source.document
    spelling, baseline = source.spellings[field], source.baselines.get(field)
    given, replaced = (baseline.own, baseline.replaced) if baseline else (None, None)
    stays = _in_force(own, field, baseline)
    if stays and field == "stars" and value == REJECT != stays.value and "flag" in own and own["flag"].made > stays.at:
        stays = None  # a later reject takes the place of darktable's stars
    if stays or (value is None and given is None):
        if replaced is None:
            return
        values, replaced = replaced, None
    else:
        if given and replaced is None and given.value == value and field in own and own[field].value == value:
            return  # they have given the same mark here themselves
        values = spelling.blank if value is None else spelling.encode(value)
        replaced = source.values(field) if replaced is None else replaced
        if given and given.origin not in (Origin.FOUND, Origin.UNPROVEN) and field in own and own[field].value is None:
            given, replaced = None, spelling.blank  # they took it back, so undo must not bring it again
    spelling.put(source.document, values)
    if given or replaced or any(values):
        source.baselines[field] = Baseline(spelling.checksum(values), given, replaced)
    else:
        del source.baselines[field]


def _hidden_keywords(sources: Sources, source: Source, content: Content) -> list[str]:
    """A photo's IPTC keywords, which XMP keywords inside it would hide."""
    if not (source.inside and (content.keywords or content.people)):
        return []
    legacy = [other.document for other in sources.all if other.path == source.path and other is not source]
    return [word for document in legacy if document for word in document.items(keywords.FLAT)]


def refresh(sources: Sources, source: Source) -> None:
    """A sidecar that holds nothing but our own work follows the captions and keywords that it repeats."""
    record = source.record
    if source.document is None or record is None or not record.created:
        return
    fresh = new_sidecar.begin(sources, source)
    if fresh.digest() == record.created:
        return
    rest = stripped(source, {})
    for spelling in source.spellings.values():
        spelling.put(rest, spelling.blank)
    if rest.digest() == record.created:
        record.created = fresh.digest()
        record.keywords, record.words, record.carried, record.regions, record.people = [], [], [], [], []
        for spelling in source.spellings.values():
            spelling.put(fresh, spelling.get(source.document))
        source.document = fresh


def kept_by_undo(places: Sequence[Source], source: Source, own: Choices) -> dict[str, Mark]:
    """The marks of our writing that are the photographer's, and that taking away would lose or leave outdated."""
    kept = {}
    for field, value in _spoken(_theirs(places, source, own), source.dialect).items():
        baseline = source.baselines.get(field)
        if value is None or baseline is None or _in_force(own, field, baseline):
            continue
        name = "flag" if value == REJECT else field
        fields = ("flag", "stars") if name == "flag" else (name,)
        held = any(_in_force(own, f, place.baselines.get(f)) for place in places if place.kind for f in fields)
        if baseline.own or not held or (name in own and own[name].origin in (Origin.DECIDED, Origin.REPORTED)):
            kept[field] = value
    return kept


def for_export(xmp: bytes) -> bytes:
    """A sidecar with its marks, keywords and edits, and without our namespace. Raises PhotoError if it is broken."""
    document = Document(xmp)
    ours = Record(
        DARKTABLE, keywords=[path for path in document.items(keywords.TREE) if path.startswith("Cullbridge|")]
    )
    ours.words = [word for path in ours.keywords for word in path.split("|")]
    keywords.update(document, ours, [])
    document.remove_namespace("cullbridge")
    return bytes(document)


def stripped(source: Source, kept: Mapping[str, Mark]) -> Document:
    """A copy of the packet without our namespace, and with each mark of our writing as it was before, unless `kept`."""
    assert source.document and source.record
    document = source.document.copy()
    for field, baseline in source.record.marks.items():
        spelling = source.spellings[field]
        if baseline.replaced is not None and baseline.checksum == spelling.checksum(spelling.get(document)):
            spelling.put(document, spelling.encode(kept[field]) if field in kept else baseline.replaced)
    keywords.update(document, replace(source.record), [])
    people.update(document, replace(source.record), [])
    document.remove_namespace("cullbridge")
    return document
