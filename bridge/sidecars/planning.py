"""Working out what to write for one photo, without writing it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from bridge.errors import PhotoError
from bridge.photos.metadata.embedded_marks import Inside
from bridge.photos.stamps import Stamp
from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership import journal as memo
from bridge.sidecars.ownership import rules
from bridge.sidecars.ownership.journal import Entry, Memo
from bridge.sidecars.ownership.sources import Problem, Source, Sources
from bridge.sidecars.xmp import editing
from bridge.sidecars.xmp.ledger import Origin, Summary, read_summary
from bridge.sidecars.xmp.packet import Document, xml_safe
from bridge.sidecars.xmp.parsing import is_blank


@dataclass(frozen=True)
class Request:
    files: list[File]
    summary: Summary | None = None
    keywords: tuple[str, ...] = ()
    recull: bool = False
    decided: Marks | None = None
    reported: Marks | None = None
    withdraw: bool = False
    undo: bool = False
    damaged: bool = False


@dataclass(frozen=True)
class Change:
    file: str
    summary: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    inside: bool = False  # the packet within the photo, not a sidecar
    bare: bool = False  # nothing in it is the photographer's work, so it can be made again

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
    memo: Memo
    changes: list[Change]
    problems: list[Problem]
    state: State
    shown: Marks  # ours, overlaid by the photographer's
    stamps: dict[str, Stamp] = field(repr=False)  # of every file that the plan rests on
    insides: dict[str, Inside] = field(default_factory=dict, repr=False)
    written: dict[str, Entry] = field(default_factory=dict, repr=False)  # for the memo, once it is on disk


def plan(sources: Sources, request: Request, known: Memo | None) -> Plan:
    if sources.problems and not sources.all:  # the drive has gone, which changes nothing that we know
        return Plan(request, memo.without_current(known), [], sources.problems, *memo.recalled(known), sources.stamps)
    entries = memo.recall(sources, known)
    if request.undo:
        return _undo(sources, request, known, entries)
    targets = {source: source.document for source in sources.all if source.wanted}
    for source in targets:
        if source.ledger is None:
            entries[source.path] = memo.found(source.data)
    _pass_on(sources, list(targets), request)
    standings = rules.standings(sources)
    state = rules.assess(standings)
    wish = _wish(sources, request, state)
    last = memo.current(known)
    touched = (sources.stamps, sources.settings.editor) != (last.get("stamps"), last.get("editor"))
    changes, written, shown = [], {}, state.marks.over(wish.ours)
    for source, found in targets.items():
        entry = entries[source.path]
        bare = not (source.inside or state.marks) and (source.data is None or memo.is_bare(source, entry))
        try:
            if touched:
                editing.reseed(sources, source)
            editing.write(sources, source, wish, standings[source])
        except PhotoError as error:
            sources.report(source.path, error)
            continue
        assert source.document
        written[source.path] = {"ledger": json.loads(source.document.text("cullbridge:Ledger"))}
        if source.document is not found or source.document.changed():
            said, after = _describe(source, source.document), bytes(source.document)
            changes.append(Change(source.path, said, source.data, after, source.inside, bare))
            if bare:
                written[source.path]["bare"] = memo.fingerprint(after)
    journal = memo.begin(sources, entries, state, shown)
    if written and wish.summary and not state.culled:
        state = replace(state, culled=True)
    return Plan(request, journal, changes, sources.problems, state, shown, sources.stamps, sources.insides, written)


def _pass_on(sources: Sources, targets: list[Source], request: Request) -> None:
    for source in targets:
        try:
            if request.withdraw:
                editing.withdraw(sources, source)
            for marks, origin in ((request.reported, Origin.REPORTED), (request.decided, Origin.DECIDED)):
                if marks:
                    editing.tell(sources, source, marks, origin)
        except PhotoError:
            continue  # writing the verdict meets the same fault, and reports it


def _wish(sources: Sources, request: Request, state: State) -> editing.Wish:
    summary = request.summary
    if summary is None or (state.settled and not request.recull):
        held = (read_summary(source.document) for source in sources.all if source.document and source.ledger)
        summary = next(filter(None, held), summary)
    ours = sources.settings.marks(summary.tier, summary.spare) if summary else Marks()
    if state.marks.stars is not None or state.marks.flag is not None:
        ours = replace(ours, flag=None)  # our reject flag must never get a photo deleted that they rated
    keywords = [f"Cullbridge|{summary.tier.bucket.capitalize()}"] if summary and sources.settings.keywords else []
    keywords += dict.fromkeys(xml_safe(keyword).strip() for keyword in request.keywords if keyword.strip())
    return editing.Wish(summary, ours, state.marks, keywords, request.recull)


def _undo(sources: Sources, request: Request, known: Memo | None, entries: dict[str, Entry]) -> Plan:
    state = replace(rules.assess(rules.standings(sources)), culled=False)
    changes = [_undone(sources, source, entries[source.path]) for source in sources.all if source.ledger]
    return Plan(request, memo.without_current(known), changes, sources.problems, state, state.marks, sources.stamps)


def _undone(sources: Sources, source: Source, entry: Entry) -> Change:
    removal = Change(source.path, "it held only our verdict", source.data, None, source.inside)
    if memo.is_bare(source, entry):
        return removal
    rest, after = editing.stripped(sources, source), memo.original(entry)
    if editing.is_wholly_ours(source, rest):
        if after is None or not is_blank(after):
            return removal
    elif after is None or is_blank(after) or Document(after).digest() != rest.digest():
        after = bytes(rest)
    return replace(removal, summary=_describe(source, rest), after=after)


def _describe(source: Source, document: Document) -> str:
    stars, label, flag = (spelling.decode(spelling.get(document)) for spelling in source.spellings.values())
    rating = {REJECT: "", 0: "no stars", 1: "1 star"}.get(int(stars), f"{stars} stars")
    flagged = "rejected" if REJECT in (stars, flag) else "picked" if flag else ""
    return ", ".join(str(part) for part in (rating, label, flagged) if part)
