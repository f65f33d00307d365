"""Working out what to write for one photo, without writing it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bridge.errors import PhotoError
from bridge.sidecars import editing, memo, ownership
from bridge.sidecars.ledger import Ledger, Origin, Summary, read_summary
from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.memo import Memo
from bridge.sidecars.sources import Problem, Source, Sources
from bridge.sidecars.xmp import Document, xml_safe


@dataclass(frozen=True)
class Request:
    files: list[Path]
    summary: Summary | None = None
    keywords: tuple[str, ...] = ()
    recull: bool = False
    decided: Marks | None = None
    reported: Marks | None = None
    withdraw: bool = False
    undo: bool = False


@dataclass(frozen=True)
class Change:
    path: Path
    summary: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    inside: bool = False  # the packet within the photo, not a sidecar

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
    stamps: dict[str, list[int] | None] = field(repr=False)  # of every file that the plan rests on
    ledgers: dict[str, Ledger] = field(repr=False)  # as they will be


def plan(sources: Sources, request: Request, known: Memo | None) -> Plan:
    entries = memo.recall(sources, known)
    if request.undo:
        return _undo(sources, request, known, entries)
    targets = [source for source in sources.all if source.wanted]
    before = {source: source.document.digest() if source.document else None for source in targets}
    for source in targets:
        if source.data is None or source.ledger is None:
            entries[source] = {}
            if source.data is not None:
                memo.keep_original(entries[source], source.data)
    _pass_on(sources, targets, request)
    state = ownership.assess(sources)
    wish = _wish(sources, request, state)
    standings = {s: {name: ownership.standing(sources, s, name) for name in sources.spellings(s)} for s in targets}
    changes, ledgers, shown = [], {}, state.marks.over(wish.ours)
    for source in targets:
        try:
            editing.write(sources, source, wish, standings[source])
        except PhotoError as error:
            sources.report(source.path, error)
            continue
        assert source.document and source.ledger
        ledgers[str(source.path)] = source.ledger
        if before[source] is None or source.document.digest() != before[source]:
            said = _describe(sources, source, source.document)
            changes.append(Change(source.path, said, source.data, bytes(source.document), source.inside))
    journal = memo.begin(entries, state, shown)
    state = replace(state, culled=state.culled or bool(ledgers and wish.summary))
    return Plan(request, journal, changes, sources.problems, state, shown, sources.stamps, ledgers)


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
    ours = sources.settings.marks(summary.tier) if summary else Marks()
    if state.marks.stars is not None or state.marks.flag is not None:
        ours = replace(ours, flag=None)  # our reject flag must never get a photo deleted that they rated
    keywords = [f"Cullbridge|{summary.tier.bucket.capitalize()}"] if summary and sources.settings.keywords else []
    keywords += dict.fromkeys(xml_safe(keyword).strip() for keyword in request.keywords if keyword.strip())
    return editing.Wish(summary, ours, state.marks, keywords, request.recull)


def _undo(sources: Sources, request: Request, known: Memo | None, entries: dict[Source, memo.Entry]) -> Plan:
    state = replace(ownership.assess(sources), culled=False)
    changes = []
    for source in sources.all:
        if source.ledger is None:
            continue
        rest, original = editing.stripped(sources, source), memo.original(entries[source])
        after: bytes | None = bytes(rest)
        if editing.is_wholly_ours(source, rest):
            after = original if original is not None and not original.strip() else None
        elif original and original.strip() and Document(original).digest() == rest.digest():
            after = original
        said = "it held only our verdict" if after is None else _describe(sources, source, rest)
        changes.append(Change(source.path, said, source.data, after, source.inside))
    journal = {key: value for key, value in (known or {}).items() if key != "current"}
    return Plan(request, journal, changes, sources.problems, state, state.marks, sources.stamps, {})


def _describe(sources: Sources, source: Source, document: Document) -> str:
    stars, label, flag = (spelling.decode(spelling.get(document)) for spelling in sources.spellings(source).values())
    rating = {REJECT: "", 0: "no stars", 1: "1 star"}.get(int(stars), f"{stars} stars")
    flagged = "rejected" if REJECT in (stars, flag) else "picked" if flag else ""
    return ", ".join(str(part) for part in (rating, label, flagged) if part)
