"""The marks that darktable writes unasked: its default star, and what it holds in its library while it runs."""

from dataclasses import replace

from bridge.sidecars.marks import Mark
from bridge.sidecars.ownership.choices import Baseline
from bridge.sidecars.ownership.journal import Journal, fingerprint
from bridge.sidecars.sources import Source, Sources
from bridge.sidecars.xmp import dialects
from bridge.sidecars.xmp.packet import first


def gave_its_default(sources: Sources, source: Source) -> bool:
    """Whether one star here is what darktable gave on import, and it has had no other reason to write since."""
    document = source.document
    assert document
    only_imported = not (document.items("darktable:colorlabels") or dialects.edited(document))
    return dialects.saved_by_darktable(document) and only_imported and _default_stars(sources, source) == 1


def _default_stars(sources: Sources, source: Source) -> int:
    """darktable gives its one star only to a file that holds no rating, not even a camera's 0."""
    inside = (other.document for other in sources.all if other.inside and other.path == source.files[0].path)
    return 0 if any(document and document.text("xmp:Rating") for document in inside) else 1


def put_back(sources: Sources, source: Source, journal: Journal) -> bool:
    """Whether a running darktable, which never read our marks, has saved all of its own over them again.

    Otherwise this notes what darktable holds, for the next time.
    """
    document, entry = source.document, source.entry
    if source.inside or not document or entry.digest == fingerprint(source.data):
        return False
    if source.dialect != dialects.DARKTABLE or not dialects.saved_by_darktable(document):
        return False
    stars, label = source.spellings["stars"], source.spellings["label"]
    now = int(source.mark("stars")), " ".join(dialects.numbered_colours(label.get(document)[0]))
    written = {field: baseline for field, baseline in source.baselines.items() if baseline.replaced}
    gone = {field for field, baseline in written.items() if source.checksum(field) != baseline.checksum}
    is_default = now == (_default_stars(sources, source), "")
    if entry.darktable:
        # One mark alone that returns is a choice, unless that makes all of it what darktable gives by itself.
        reverted = now == entry.darktable and (is_default or "label" in gone)
    elif source.record and source.record.created:  # it may have imported the photo before our sidecar was there
        unread = not document.get("cullbridge:Version") or (
            "label" in gone and dialects.import_time(document) < journal.since
        )
        reverted = is_default and unread
    else:
        reverted = is_default and "stars" in written and stars.decode(written["stars"].replaced or []) == now[0]
    source.entry = replace(entry, darktable=now)
    return bool(gone) and reverted


def added_label(source: Source, baseline: Baseline) -> Mark:
    """darktable's labels add up, and the one that the photographer added is the news."""
    spelling, values = source.spellings["label"], source.values("label")
    named = [spelling.decode([None, *values[1:]])] if first(values[1]) else []
    for label in [*dialects.numbered_colours(values[0]), *named]:
        was_there = baseline.own and baseline.own.value == label
        if not was_there and spelling.checksum(spelling.encode(label)) != baseline.checksum:
            return label
    return spelling.decode(values)
