"""Giving thousands of photos the same stars makes the same change to sidecars that differ only in whom they name.

So a plan is worked out for the first photo of each kind, and copied for the others.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from bridge.errors import PhotoError
from bridge.sidecars.disk import files
from bridge.sidecars.ownership.journal import Entry, Identity, Stored, files_of, fingerprint, is_untouched
from bridge.sidecars.planning import Change, Plan, Request

_MOST_KINDS = 200


class PlanCache:
    """For one set of settings."""

    def __init__(self) -> None:
        self._plans: dict[object, Plan] = {}

    def plan(self, request: Request, stored: Stored | None, work_out: Callable[[], Plan]) -> Plan:
        sidecars = _own_sidecars(request, stored) if stored else None
        if not (stored and sidecars and request.identity):
            return work_out()
        kind = _kind(request, stored, [_renamed(data, request.identity, None) for data in sidecars.values()])
        if model := self._plans.get(kind):
            return _copy(model, request, stored, sidecars)
        plan = work_out()
        is_plain = not plan.problems and plan.stamps == stored["stamps"] and list(plan.written) == list(sidecars)
        if is_plain and len(self._plans) < _MOST_KINDS:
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
    names = _names(identity)
    for path, data in sidecars.items():
        if fingerprint(data) != entries[path]["digest"] or any(data.count(name) != 1 for name in names):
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


def _renamed(data: bytes, old: Identity | None, new: Identity | None) -> bytes:
    for before, after in zip(_names(old), _names(new), strict=True):
        data = data.replace(before, after)
    return data


def _kind(request: Request, stored: Stored, sidecars: list[bytes]) -> object:
    """All that a plan depends on, but for the photo's name and identity."""
    asked = [value for name, value in vars(request).items() if name not in ("files", "verdict", "identity")]
    verdict = request.verdict and (request.verdict.tier, request.verdict.spare)
    known = [stored.get(name) for name in ("history", "earlier", "people", "state")], "since" in stored
    start = len(request.files[0].folder + request.files[0].stem)
    layout = [(path[start:], seen is None) for path, seen in stored["stamps"].items()]
    return repr((asked, verdict, known, layout)), *sidecars


def _copy(model: Plan, request: Request, stored: Stored, sidecars: dict[str, bytes]) -> Plan:
    assert request.identity
    modelled = {change.file: change for change in model.changes}
    changes, entries, written = [], {}, {}
    for (path, data), (theirs, entry) in zip(sidecars.items(), model.written.items(), strict=True):
        entries[path] = written[path] = Entry(model.journal.entries[theirs].record, None, fingerprint(data), True)
        if (change := modelled.get(theirs)) and change.after:
            after = _renamed(change.after, model.request.identity, request.identity)
            changes.append(Change(path, change.summary, data, after, disposable=change.disposable))
            written[path] = Entry(entry.record, None, fingerprint(after), entry.disposable)
    since, stamps = stored.get("since", model.journal.since), stored["stamps"]
    journal = replace(model.journal, identity=request.identity, since=since, entries=entries, stamps=stamps)
    return Plan(request, journal, changes, [], stamps, model.shown, written, model.needs_commit)
