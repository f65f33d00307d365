"""Working out what to write for one photo, without writing it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bridge.culling.verdict import Verdict
from bridge.errors import PhotoError
from bridge.photos.stamps import Stamp
from bridge.sidecars.marks import FIELDS, REJECT, Marks, PluginReport, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership import choices
from bridge.sidecars.ownership.choices import Choice, History
from bridge.sidecars.ownership.comparing import Comparison
from bridge.sidecars.ownership.journal import (
    VERSION,
    Entry,
    Identity,
    Journal,
    Stored,
    fingerprint,
    state_of,
    stored_entries,
)
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.sources import Problem, Source, Sources
from bridge.sidecars.xmp import editing
from bridge.sidecars.xmp.packet import Document, xml_safe
from bridge.sidecars.xmp.record import NamedRegion, Record, write_record

_ANOTHERS = "it was for another photo of this name"


@dataclass(frozen=True)
class Request:
    """From `decided` on, each is asked for once and then stays."""

    files: list[File]
    verdict: Verdict | None = None
    keywords: Sequence[str] = ()
    identity: Identity | None = None
    undo: bool = False
    damaged: bool = False  # the photo is not opened, since it may crash the libraries
    decided: Marks | None = None  # on the review page
    reported: PluginReport | None = None
    withdraw: bool = False  # takes back the page's decisions or, if there are none, their other marks
    reset: Sequence[str] = ()  # the fields that are to show our verdict again
    restore: Mapping[str, Choice] | None = None  # their choices as they were before an edit
    people: Sequence[NamedRegion] | None = None  # the names that we write
    size: Sequence[int] = ()  # of the picture as stored, for the faces of `people`
    creator: str = ""
    copyright: str = ""


@dataclass(frozen=True)
class Change:
    file: str
    summary: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    inside: bool = False  # the packet within the photo, not a sidecar
    disposable: bool = False  # it can be made again from the journal, so it need not outlast a power cut

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def action(self) -> str:
        if self.inside or (self.before is not None and self.after is not None):
            return "update"
        return "create" if self.before is None else "remove"


@dataclass(frozen=True)
class Plan:
    request: Request
    stored_journal: Stored  # before it is applied, this vouches for nothing that is not on disk yet
    changes: list[Change]
    problems: list[Problem]
    stamps: dict[str, Stamp] = field(repr=False)  # of every file that the plan rests on
    written: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)  # the entries, once it is on disk
    needs_commit: bool = True  # false if the stored journal already has all that undo and a later run would need
    left: History | None = None  # after an undo, their choices, which the files alone may no longer tell

    @property
    def state(self) -> State:
        return state_of(self.stored_journal)


def our_marks(verdict: Verdict, state: State, settings: SidecarSettings) -> Marks:
    """Our reject flag must never get a photo deleted that they rated, nor our stars hide a reject that we keep back."""
    ours, own = Marks() if state.unproven else settings.marks(verdict), state.marks
    return ours if own.stars is None and own.flag is None else Marks(ours.stars, ours.label)


def our_keywords(verdict: Verdict | None, keywords: Sequence[str], settings: SidecarSettings) -> list[str]:
    bucket = [f"Cullbridge|{verdict.bucket.capitalize()}"] if verdict and settings.keywords else []
    return [*bucket, *dict.fromkeys(xml_safe(keyword).strip() for keyword in keywords if keyword.strip())]


def plan(sources: Sources, request: Request, journal: Journal) -> Plan:
    """The sources have been matched to the capture."""
    comparison = Comparison(sources, journal)
    history = _with_request(comparison, request)
    state, identity = comparison.state(history), request.identity or journal.identity
    ours = our_marks(request.verdict, state, sources.settings) if request.verdict else None
    for name, value in ours.given() if ours else ():
        comparison.note_ours(name, value)
    people = journal.people if request.people is None else list(request.people)
    keywords = our_keywords(request.verdict, request.keywords, sources.settings)
    content = editing.Content(ours, history.own, keywords, people, request.size)
    targets = [source for source in sources.all if source.wanted]
    touched = not (journal.key and journal.stamps == sources.stamps and all(source.record for source in targets))
    entries, written = _entries(sources, journal), {}
    changes = [one for source in sources.all if source.taken_over and not source.wanted for one in cleared(source)]
    for source in targets:
        found = source.document
        try:
            if touched:
                editing.refresh(sources, source)
            editing.write(sources, comparison.places, source, content)
        except PhotoError as error:
            sources.report(source.path, error)
            continue
        document, record = source.document, source.record
        assert document and record
        _add_credit(document, request)
        record.history, record.images = history, identity.images or record.images
        record.taken = identity.taken if identity.images else record.taken
        write_record(document, identity.id, record)
        entry = entries.get(source.path, source.entry)
        disposable = (found is None or entry.disposable) and not (source.inside or request.creator or request.copyright)
        if document is not found or document.changed():
            data, summary = bytes(document), describe(source, document)
            changes += [*_set_aside(source), Change(source.path, summary, source.data, data, source.inside, disposable)]
            entry = replace(entry, digest=fingerprint(data), disposable=disposable)
        written[source.path] = replace(entry, record=record.for_journal())
    since = journal.since or (comparison.now if ours else 0)
    after = Journal(VERSION, identity, history, comparison.earlier, since, people, entries, sources.stamps, "", state)
    is_new = touched or comparison.earlier != journal.earlier
    return Plan(request, after.stored(), changes, sources.problems, sources.stamps, stored_entries(written), is_new)


def _with_request(comparison: Comparison, request: Request) -> History:
    own, at = comparison.history.own, comparison.now + 1
    if request.withdraw:
        own = choices.withdrawn(own, at)
    if request.restore is not None:
        own = choices.restored(own, {name: request.restore.get(name) for name in FIELDS}, at)
    own = choices.restored(own, dict.fromkeys(request.reset), at)
    if report := request.reported:  # a catalog's marks from before the first cull are no newer than those in the files
        own = choices.reported(own, comparison.not_overtaken(report), 0 if comparison.is_first else at, report.doubtful)
    if request.decided:
        own = choices.decided(own, request.decided, at)
    return replace(comparison.history, own=own)


def _entries(sources: Sources, journal: Journal) -> dict[str, Entry]:
    """Each packet as it is on disk, so that a change of theirs counts once even if we cannot write."""
    unread = {str(problem.path) for problem in sources.problems}
    entries = {path: entry for path, entry in journal.entries.items() if path in unread}
    for source in sources.all:
        if source.kind and (source.wanted or source.record) and not source.taken_over:
            entry, digest = source.entry, fingerprint(source.data)
            record = source.record or (Record(source.dialect, marks=source.baselines) if source.document else None)
            if source.record and digest != entry.digest:  # then the journal's copy is the later one
                record = replace(source.record, revision=source.record.revision + 1)
            disposable = entry.disposable and digest == entry.digest
            record = record and record.for_journal()
            entries[source.path] = replace(entry, record=record, digest=digest, disposable=disposable)
    return entries


def _set_aside(source: Source) -> list[Change]:
    wanted = source.set_aside and not os.path.exists(source.set_aside)
    return [Change(source.set_aside, _ANOTHERS, None, source.data)] if wanted else []


def cleared(source: Source) -> list[Change]:
    """For another photo's sidecar, if we have nothing of our own to write there."""
    rest = bytes(source.document) if source.document else None
    return [*_set_aside(source), Change(source.path, _ANOTHERS, source.data, rest)]


def _add_credit(document: Document, request: Request) -> None:
    for name, text, array in (("dc:creator", request.creator, "rdf:Seq"), ("dc:rights", request.copyright, "rdf:Alt")):
        if text:
            document.set(name, [xml_safe(text)], array)


def describe(source: Source, document: Document) -> str:
    stars, label, flag = (spelling.decode(spelling.get(document)) for spelling in source.spellings.values())
    rating = {REJECT: "", 0: "no stars", 1: "1 star"}.get(int(stars), f"{stars} stars")
    flagged = "rejected" if REJECT in (stars, flag) else "picked" if flag else ""
    return ", ".join(str(part) for part in (rating, label, flagged) if part)
