"""Rule 1: which sidecars are a capture's, and how we last left each. Names are reused, so image data decides."""

import os
from dataclasses import replace

import xxhash

from bridge.sidecars.marks import REJECT
from bridge.sidecars.ownership import leftovers
from bridge.sidecars.ownership.choices import Baseline
from bridge.sidecars.ownership.journal import Entry, Identity, Journal, files_of, fingerprint, packed
from bridge.sidecars.sources import Finder, Source, Sources
from bridge.sidecars.xmp import editing
from bridge.sidecars.xmp.dialects import DATES, OTHER_PROGRAMS
from bridge.sidecars.xmp.record import Record


def match(finder: Finder, sources: Sources, identity: Identity, journal: Journal) -> None:
    """Afterwards every source speaks for this capture, and has its entry and its latest record."""
    for source in _anothers(sources, identity, journal) if identity.images else ():
        _take_over(source, identity, journal)
    left = {path: entry for path, entry in journal.entries.items() if path not in sources.stamps}
    for source in sources.all:
        if source.taken_over:
            continue
        if source.path in journal.entries and not source.kind.endswith("exif"):
            _recall(sources, source, journal)
        elif source.record:  # it has moved with its photo, or been copied
            moved = (entry for path, entry in left.items() if entry.record and path.lower().endswith(source.kind))
            same = (entry for entry in moved if entry.record and entry.record.dialect == source.dialect)
            source.entry = replace(next(same, Entry()), record=None)
        elif source.wanted:
            source.entry = Entry(original=packed(source.data))
    if left and sources.all:
        sources.all += filter(None, (_left_behind(finder, sources, path, identity, journal) for path in left))


def _anothers(sources: Sources, identity: Identity, journal: Journal) -> list[Source]:
    """The sidecars that were saved for another photo of this name. Where that is in doubt, they become `unproven`."""
    sidecars = [source for source in sources.all if source.document and not source.inside]
    known = journal.history is not None or any(source.record and _is_for(source, identity) for source in sidecars)
    recorded = (source for source in sidecars if source.record and not _is_for(source, identity))
    found = [source for source in recorded if known or not _may_be_edited(source, identity)]
    for source in sidecars:
        is_in_doubt = source.claims and source.record and source not in found and not _is_for(source, identity)
        if is_in_doubt and REJECT in map(source.mark, ("stars", "flag")):
            source.record = None  # format 1 cannot vouch for that reject
        if source.record or source.path in (journal.entries if source.wanted else journal.stamps):
            continue
        if leftovers.is_anothers(source, sources, journal, identity.taken, found):
            found.append(source)
        else:
            source.unproven = not leftovers.is_proven(source, identity.taken)
    return found


def _is_for(source: Source, identity: Identity) -> bool:
    assert source.record and source.document
    named = source.document.text("cullbridge:Photo")
    if not source.record.images:
        return not named or named == identity.id
    return named == identity.id or not set(identity.images).isdisjoint(source.record.images)


def _may_be_edited(source: Source, identity: Identity) -> bool:
    """A photo that we have never seen, taken at the sidecar's instant, is the same one with its pixels changed.

    A whole second may hold several frames of a burst, so then the file must also say that it was edited.
    """
    assert source.record
    if not source.record.images:  # format 1 has nothing but the id, which another home may have made otherwise
        return True
    return (
        identity.taken is not None
        and identity.taken == source.record.taken
        and (identity.edited or identity.taken % 1 > 0)
    )


def _aside(path: str, photo: str) -> str:
    return f"{path}.{xxhash.xxh32_hexdigest(photo.encode())}.bak"


def _take_over(source: Source, identity: Identity, journal: Journal) -> None:
    """Clears another capture's marks and time from a sidecar that now bears this one's name. All else in it stays."""
    source.record = source.record or Record(source.dialect)
    document, record, file = source.document, source.record, source.files[0]
    assert document and record
    renamed_here = any(os.path.dirname(path) == os.path.dirname(file.path) for path in files_of(journal.stamps))
    meant_for_this = renamed_here and leftovers.saved_since_rename(source.path, file.path)
    rest, holds_marks, adopted = editing.stripped(source, {}), bool(record.history.own), False
    for field, spelling in source.spellings.items():
        values, baseline = spelling.get(document), record.marks.get(field)
        changed = spelling.checksum(values) != (baseline.checksum if baseline else spelling.checksum(spelling.blank))
        holds_marks |= changed or bool(baseline and baseline.own)
        if changed and meant_for_this and spelling.decode(values) != REJECT:
            adopted = True
        else:
            spelling.put(rest, spelling.blank)
    for spelling in OTHER_PROGRAMS.values():
        holds_marks |= bool(spelling.decode(spelling.get(rest)))
        spelling.put(rest, spelling.blank)
    if misdated := leftovers.gives_time(source, identity.taken) is False:  # or it would count as a corrected time
        for name in DATES:
            rest.set(name, None)
    if misdated or (holds_marks and not adopted):
        source.set_aside = _aside(source.path, document.text("cullbridge:Photo") or fingerprint(source.data))
    source.document = None if rest.digest() == record.created else rest
    source.record, source.claims, source.taken_over = None, {}, True
    source.entry = Entry(original=packed(bytes(rest) if source.document else None), digest=fingerprint(source.data))


def _recall(sources: Sources, source: Source, journal: Journal) -> None:
    entry = journal.entries[source.path]
    if source.document is None:  # it was deleted, or a power cut emptied it
        source.entry = Entry(original=packed(source.data) if entry.record is None else None)
        return
    source.entry = entry
    if entry.record is None:
        if source.record is None:  # we have not written to it, or have undone that
            source.entry = replace(entry, original=packed(source.data))
        return
    if source.record is None:
        source.record = _without_lost_marks(source, entry.record.for_journal())
    elif entry.record.revision > source.record.revision and not _is_restored(sources, source, journal):
        source.record.marks, source.record.revision = dict(entry.record.marks), entry.record.revision


def _is_restored(sources: Sources, source: Source, journal: Journal) -> bool:
    """An older copy of the sidecar has been put back, alone or with its photo. That is nobody's new choice."""
    now, then = sources.stamps[source.path], journal.stamps.get(source.path)
    photo = source.files[0].path
    if source.entry.digest == fingerprint(source.data):
        return False
    return bool(now and then and now[0] < then[0]) or (
        not source.inside and photo in journal.stamps and sources.stamps.get(photo) != journal.stamps[photo]
    )


def _without_lost_marks(source: Source, record: Record) -> Record:
    """The sidecar was saved without our namespace. A mark of ours that went with it was not cleared on purpose."""
    undone = source.data == source.entry.original_bytes
    for field, baseline in record.marks.items():
        if source.checksum(field) != baseline.checksum and (undone or not any(source.values(field))):
            record.marks[field] = Baseline(source.checksum(field), baseline.own if undone else None)
    return Record(record.dialect, record.revision, marks=record.marks) if undone else record


def _left_behind(finder: Finder, sources: Sources, path: str, identity: Identity, journal: Journal) -> Source | None:
    """A sidecar that did not move with its photo may hold a mark that we have not seen yet."""
    if path[-4:].lower() != ".xmp":
        return None
    owners = (file for file in files_of(journal.stamps) if file.startswith(path[:-4]))
    given_away = any(leftovers.saved_since_rename(path, file) for file in owners)
    for place in (_aside(path, identity.id), *[path] * (not given_away)):
        source = finder.left_behind(place, sources.all[0].files[0])
        if source and _is_for(source, identity):
            return source
    return None
