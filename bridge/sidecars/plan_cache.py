"""A first cull, the same stars for thousands of photos, or their undo, meets sidecars that differ only in name.

So a plan is worked out for the first photo of each kind, and copied for the others, whose sidecars are not even read.
"""

import json
from collections.abc import Callable

from bridge.sidecars.ownership.journal import Identity, Stored, fingerprint, is_current
from bridge.sidecars.planning import Change, Plan, Request
from bridge.sidecars.sources import Sources

_MOST_KINDS = 200

Names = tuple[bytes, bytes]  # the two passages in which a sidecar names its capture
WorkOut = Callable[[], Plan]


class PlanCache:
    """For one set of settings."""

    def __init__(self) -> None:
        self._models: dict[object, tuple[Plan, Names]] = {}

    def first(self, request: Request, sources: Sources, work_out: WorkOut) -> Plan:
        """For a photo without a journal. Those of one camera share the documents of what is inside them."""
        if sources.problems or any(source.data is not None for source in sources.all if not source.inside):
            return work_out()
        holds = tuple((source.kind, source.wanted, source.document) for source in sources.all)
        return self._like(request, holds, {"stamps": sources.stamps}, work_out)

    def again(self, request: Request, stored: Stored, work_out: WorkOut) -> Plan:
        """Where only we have saved a photo's sidecars, its journal says all that they hold."""
        entries, identity = stored.get("entries", {}).values(), request.identity and request.identity.stored()
        only_ours = all(entry.get("disposable") and "original" not in entry for entry in entries)
        if not (only_ours and stored.get("identity") == identity and is_current(stored, request.files)):
            return work_out()
        known = [stored.get(name) for name in ("history", "earlier", "people", "state")], "since" in stored
        return self._like(request, repr((known, [entry.get("record") for entry in entries])), stored, work_out)

    def _like(self, request: Request, holds: object, stored: Stored, work_out: WorkOut) -> Plan:
        """`holds` is what the photo's files and journal hold, but for its name and identity."""
        if not (request.identity and request.identity.images):
            return work_out()
        asked = [value for name, value in vars(request).items() if name not in ("files", "verdict", "identity")]
        verdict = request.verdict and (request.verdict.tier.value, request.verdict.spare)
        start, stamps = len(request.files[0].folder + request.files[0].stem), stored["stamps"]
        kind = repr((asked, verdict, [(path[start:], seen is None) for path, seen in stamps.items()])), holds
        names = _names(request.identity)
        if kind in self._models and (plan := _copy(*self._models[kind], request, names, stored)):
            return plan
        plan = work_out()
        if _is_model(plan, names, stored):
            if len(self._models) == _MOST_KINDS:
                self._models.clear()
            self._models[kind] = plan, names
        return plan


def _is_model(plan: Plan, names: Names, stored: Stored) -> bool:
    """Whether it rests on no more than we know of the others, and its sidecars name the photo only where we look."""
    undo, afters = plan.request.undo, (change.after or b"" for change in plan.changes)
    return (
        not (plan.problems or any(change.inside for change in plan.changes))
        and list(plan.stamps.items()) == list(stored["stamps"].items())
        and (undo or list(plan.written) == list(stored.get("entries", plan.written)))
        and all(data.count(name) == (not undo) for data in afters for name in names)
    )


def _names(identity: Identity) -> Names:
    taken = "" if identity.taken is None else f',"taken":{identity.taken!r}'
    images = f'"images":{json.dumps(identity.images, separators=(",", ":"))}{taken},'.replace('"', "&quot;")
    return f'cullbridge:Photo="{identity.id}"'.encode(), images.encode()


def _copy(model: Plan, old: Names, request: Request, new: Names, stored: Stored) -> Plan | None:
    """None if a sidecar of this photo is, after all, not the model's under other names."""

    def renamed(data: bytes | None) -> bytes | None:
        return data and data.replace(old[0], new[0]).replace(old[1], new[1])

    assert request.identity
    identity, stamps = request.identity, stored["stamps"]
    paths = dict(zip(model.stamps, stamps, strict=True))
    entries = stored.get("entries") or {paths[path]: {} for path in model.written}
    changes, written = [], {} if request.undo else dict(entries)
    for change in model.changes:
        path, before, after = paths[change.file], renamed(change.before), renamed(change.after)
        if fingerprint(before) != entries[path].get("digest", ""):
            return None
        changes.append(Change(path, change.summary, before, after, disposable=change.disposable))
        if written:
            written[path] = model.written[change.file] | {"digest": fingerprint(after)}
    journal = model.stored_journal | {"identity": identity.stored(), "entries": entries, "stamps": stamps}
    if "since" in stored:
        journal["since"] = stored["since"]
    return Plan(request, journal, changes, [], stamps, written, model.needs_commit, model.left)
