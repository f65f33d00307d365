"""A first cull, or the same stars for thousands of photos, writes sidecars that differ only in whom they name.

So a plan is worked out for the first photo of each kind, and copied for the others.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from bridge.errors import PhotoError
from bridge.photos.stamps import Stamp
from bridge.sidecars.disk import files
from bridge.sidecars.ownership.journal import Entry, Identity, Stored, files_of, fingerprint, is_untouched
from bridge.sidecars.ownership.sources import Sources
from bridge.sidecars.planning import Change, Plan, Request

_MOST_KINDS = 200

Sidecars = Mapping[str, bytes | None]  # by path
Stamps = dict[str, Stamp]
WorkOut = Callable[[], Plan]


class PlanCache:
    """For one set of settings."""

    def __init__(self) -> None:
        self._plans: dict[object, Plan] = {}

    def plan(self, request: Request, stored: Stored | None, work_out: WorkOut) -> Plan:
        """For a photo whose sidecars only we have saved, it is spared even parsing them."""
        sidecars = _own_sidecars(request, stored) if stored else None
        if not (stored and sidecars):
            return work_out()
        known = [stored.get(name) for name in ("history", "earlier", "people", "state")], "since" in stored
        holds = repr(known), *(_renamed(data, request.identity, None) for data in sidecars.values())
        return self._like(request, holds, sidecars, stored["stamps"], stored.get("since", 0), work_out)

    def first(self, request: Request, sources: Sources, work_out: WorkOut) -> Plan:
        """For a photo without a journal. Those of one camera share the documents of what is inside them."""
        has_sidecar = any(source.data is not None for source in sources.all if not source.inside)
        if has_sidecar or sources.problems or not (request.identity and request.identity.images):
            return work_out()
        holds = tuple((source.kind, source.wanted, source.document) for source in sources.all)
        sidecars = dict.fromkeys(source.path for source in sources.all if source.wanted)
        return self._like(request, holds, sidecars, sources.stamps, 0, work_out)

    def _like(
        self,
        request: Request,
        holds: object,
        sidecars: Sidecars,
        stamps: Stamps,
        since: int,
        work_out: WorkOut,
    ) -> Plan:
        """`holds` is what the photo's files and journal hold, but for its name and identity."""
        asked = [value for name, value in vars(request).items() if name not in ("files", "verdict", "identity")]
        verdict = request.verdict and (request.verdict.tier, request.verdict.spare)
        start = len(request.files[0].folder + request.files[0].stem)
        kind = repr((asked, verdict, [(path[start:], seen is None) for path, seen in stamps.items()])), holds
        if model := self._plans.get(kind):
            return _copy(model, request, sidecars, stamps, since)
        plan = work_out()
        is_plain = not plan.problems and plan.stamps == stamps and list(plan.written) == list(sidecars)
        written = (change.after or b"" for change in plan.changes)
        if is_plain and len(self._plans) < _MOST_KINDS and all(_names_once(data, request.identity) for data in written):
            self._plans[kind] = plan
        return plan


def _own_sidecars(request: Request, stored: Stored) -> dict[str, bytes] | None:
    """By path, if we made them all, nothing has been touched since, and the photo itself holds no mark of theirs."""
    identity, entries = request.identity, stored.get("entries", {})
    if not (identity and identity.images and stored.get("key") and all(e.get("disposable") for e in entries.values())):
        return None
    if files_of(stored["stamps"]) != [file.path for file in request.files] or not is_untouched(stored["stamps"]):
        return None
    if "'own'" in repr(stored["history"].get("unwritten")):
        return None
    try:
        sidecars = {path: files.read(path) or b"" for path in entries}
    except (PhotoError, OSError):
        return None
    for path, data in sidecars.items():
        if fingerprint(data) != entries[path]["digest"] or not _names_once(data, identity):
            return None
    return sidecars


@lru_cache(maxsize=_MOST_KINDS)
def _names(identity: Identity | None) -> tuple[bytes, bytes]:
    """The two passages in which a sidecar names its capture."""
    if identity is None:
        return b"<photo>", b"<images>"
    taken = "" if identity.taken is None else f',"taken":{identity.taken!r}'
    images = f'"images":{json.dumps(identity.images, separators=(",", ":"))}{taken},'.replace('"', "&quot;")
    return f'cullbridge:Photo="{identity.id}"'.encode(), images.encode()


def _names_once(data: bytes, identity: Identity | None) -> bool:
    return all(data.count(name) == 1 for name in _names(identity))


def _renamed(data: bytes, old: Identity | None, new: Identity | None) -> bytes:
    for before, after in zip(_names(old), _names(new), strict=True):
        data = data.replace(before, after)
    return data


def _copy(model: Plan, request: Request, sidecars: Sidecars, stamps: Stamps, since: int) -> Plan:
    assert request.identity
    modelled = {change.file: change for change in model.changes}
    changes, entries, written = [], {}, {}
    for (path, data), (theirs, entry) in zip(sidecars.items(), model.written.items(), strict=True):
        entries[path] = written[path] = Entry(model.journal.entries[theirs].record, None, fingerprint(data), bool(data))
        if (change := modelled.get(theirs)) and change.after:
            after = _renamed(change.after, model.request.identity, request.identity)
            changes.append(Change(path, change.summary, data, after, disposable=change.disposable))
            written[path] = Entry(entry.record, None, fingerprint(after), entry.disposable)
    since = since or model.journal.since
    journal = replace(model.journal, identity=request.identity, since=since, entries=entries, stamps=stamps)
    return Plan(request, journal, changes, [], stamps, written, model.needs_commit)
