"""Putting marks, keywords and names into one XMP packet, and taking ours out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bridge.sidecars.embedded.read import metadata_of
from bridge.sidecars.marks import Mark, Marks
from bridge.sidecars.ownership import showing
from bridge.sidecars.ownership.choices import Choices
from bridge.sidecars.sources import Source, Sources
from bridge.sidecars.xmp import format1, keywords, new_sidecar, people
from bridge.sidecars.xmp.dialects import DARKTABLE
from bridge.sidecars.xmp.packet import Document
from bridge.sidecars.xmp.record import NamedRegion, Record


@dataclass(frozen=True)
class Content:
    """What all of a photo's sidecars should say."""

    ours: Marks | None  # None leaves our marks as they are
    own: Choices
    keywords: list[str]
    people: Sequence[NamedRegion] | None  # likewise
    size: Sequence[int]  # of the picture as stored, for face regions


def write(sources: Sources, places: Sequence[Source], source: Source, content: Content) -> None:
    if source.document is None:
        source.document = new_sidecar.begin(sources, source)
        source.record = Record(source.dialect, created=source.document.digest())
        source.baselines = source.record.marks
    source.record = source.record or Record(source.dialect, marks=source.baselines)
    document, record = source.document, source.record
    if source.inside and not record.inside:
        record.inside = metadata_of(source.path).digest
    format1.remove(document)
    showing.show(places, source, content.own, content.ours)
    words = content.keywords + _hidden_keywords(sources, source, content)
    if content.people is None:
        words += [word for word in record.keywords if word.startswith("People|")]
    else:
        people.update(document, record, content.people, content.size)
        words += [f"People|{person.name.replace('|', ' ')}" for person in content.people]
    keywords.update(document, record, list(dict.fromkeys(words)))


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
