"""Working out how to take our work out of one photo's sidecars, and what to remember of the photographer's."""

from collections.abc import Sequence
from dataclasses import replace

from bridge.photos.stamps import Stamp
from bridge.sidecars.marks import State, field_for
from bridge.sidecars.ownership import showing
from bridge.sidecars.ownership.choices import Baseline, Baselines, Choices, History
from bridge.sidecars.ownership.comparing import Comparison
from bridge.sidecars.ownership.journal import VERSION, Entry, Identity, Journal, Stored
from bridge.sidecars.planning import Change, Plan, Request, cleared, describe
from bridge.sidecars.sources import Source, Sources
from bridge.sidecars.xmp import editing
from bridge.sidecars.xmp.packet import Document
from bridge.sidecars.xmp.parsing import is_blank


def plan(sources: Sources, request: Request, journal: Journal, stored: Stored) -> Plan:
    """The journal stays whole until all is undone, but no longer says that the sidecars show a verdict."""
    comparison = Comparison(sources, journal)
    recorded = [source for source in sources.all if source.record and source.kind]
    changes = [_undone(source, comparison.places, comparison.history) for source in recorded]
    changes += (change for source in sources.all if source.taken_over for change in cleared(source))
    named = (source.document.text("cullbridge:Photo") for source in recorded if source.document)
    request = replace(request, identity=request.identity or Identity(journal.identity.id or next(named, "")))
    if stored:
        stored = stored | {"key": "", "state": stored.get("state", {}) | {"culled": False}}
    changes = [one for one in changes if one.after != one.before]
    left = _left(sources, comparison, changes)
    return Plan(request, stored, changes, sources.problems, sources.stamps, left=left)


def journal_after(plan: Plan, stamps: dict[str, Stamp]) -> Stored:
    """Once all is undone, it holds only their choices, and which sidecars are this photo's."""
    if plan.left is None or plan.request.identity is None:
        return {}
    state = State(plan.left.marks, plan.state.corrected, doubtful=plan.state.doubtful)
    entries = {path: Entry() for path, seen in stamps.items() if seen and path[-4:].lower() == ".xmp"}
    return Journal(VERSION, plan.request.identity, plan.left, entries=entries, stamps=stamps, state=state).stored()


def _undone(source: Source, places: Sequence[Source], history: History) -> Change:
    assert source.record
    rest = editing.stripped(source, showing.kept_by_undo(places, source, history.own))
    removal = Change(source.path, "it held only our verdict", source.data, None, source.inside)
    after = source.entry.original_bytes
    if rest.digest() == source.record.created:
        if after is None or not is_blank(after):
            return removal
    elif after is None or is_blank(after) or Document(after).digest() != rest.digest():
        after = bytes(rest)
    return replace(removal, summary=describe(source, rest), after=after)


def _left(sources: Sources, comparison: Comparison, changes: Sequence[Change]) -> History | None:
    """A bare file cannot say that its 0 is a choice, which stars its reject covers, or which mark is the latest."""
    history = comparison.history
    if not any(choice.at > 0 for choice in history.own.values()):
        return None
    after, unwritten = {change.file: change.after for change in changes}, dict(history.unwritten)
    for source in sources.all:
        data = after.get(source.path, source.data)
        if source.kind and (source.record or source.wanted) and data and not is_blank(data):
            unwritten[source.kind] = [*unwritten.get(source.kind, ()), _baselines(source, Document(data), history.own)]
    return replace(history, unwritten=unwritten, looked=comparison.now)


def _baselines(source: Source, document: Document, own: Choices) -> Baselines:
    baselines = {}
    for field, spelling in source.spellings.items():
        if any(values := spelling.get(document)):
            mark, old = spelling.decode(values), source.baselines.get(field)
            choices = old and old.own, own.get(field_for(mark, field))
            given = next((choice for choice in choices if choice and choice.value == mark), None)
            baselines[field] = Baseline(spelling.checksum(values), given)
    return baselines
