"""The way in for all who write: plan, commit the plan's journal, apply."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bridge.culling.verdict import Verdict
from bridge.errors import CullbridgeError
from bridge.photos.metadata.record import Metadata
from bridge.photos.stamps import Stamp, lasting, stamp
from bridge.sidecars import planning, undoing
from bridge.sidecars.disk import files
from bridge.sidecars.embedded.write import Embedder, require_exiftool
from bridge.sidecars.folder_lists import FolderLists
from bridge.sidecars.names import Paths, files_at
from bridge.sidecars.ownership import journal, matching
from bridge.sidecars.ownership.journal import Identity, Stored, is_untouched
from bridge.sidecars.plan_cache import PlanCache
from bridge.sidecars.planning import Change, Plan, Request
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.sources import Finder, Problem, cause

_ATTEMPTS = 5
_RULES = 1  # raise it when the same files call for other sidecars, so that each photo is looked at once more


class Writer:
    """For one run or one batch, in one thread. A file's fault is a Problem in the plan, never an exception."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._settings_text = settings.model_dump_json().encode()
        self._finder = Finder(settings)
        self._embedder = Embedder()
        self._plans = PlanCache()
        self._bin = files.Bin()
        self._swept: set[str] = set()
        self.lists = FolderLists(settings)

    def __enter__(self) -> "Writer":
        if self._settings.embed:
            require_exiftool()
        return self

    def __exit__(self, *_: object) -> None:
        self._embedder.close()
        self._bin.empty()

    def expect(self, metadata: Mapping[str, Metadata]) -> None:
        """The stored metadata of the files to be planned next, by path. It then opens only those that have changed."""
        self._finder.stored = metadata

    def is_current(
        self, photo: Paths, verdict: Verdict | None, stored: Stored | None, keywords: Sequence[str] = ()
    ) -> bool:
        """Whether the sidecars show this verdict and no file has been touched since. It opens none."""
        stored = stored or {}
        return stored.get("key") == self._key(verdict, keywords) and journal.is_current(stored, files_at(photo))

    def plan(
        self, photo: Paths, verdict: Verdict | None, stored: Stored | None, keywords: Sequence[str] = (), **asked: Any
    ) -> Plan:
        """`asked` are further fields of `Request`. With no verdict, our marks stay as they are."""
        if "identity" not in asked:
            identity = journal.load(stored).identity
            asked["identity"] = replace(identity, id=verdict.photo) if verdict else identity
        request = Request(files_at(photo), verdict, keywords, **asked)
        plain = Request(request.files, verdict, keywords, request.identity)
        known = journal.follow_folder(stored, request.files)
        if known is not stored and request == plain and self.is_current(photo, verdict, known, keywords):
            return Plan(request, known, [], [], known["stamps"])
        return self._planned(request, known)

    def plan_undo(
        self, photo: Paths, stored: Stored | None, damaged: bool = False, identity: Identity | None = None
    ) -> Plan:
        """A `damaged` photo is not opened, since it may crash the libraries. Its sidecars are undone all the same."""
        request = Request(files_at(photo), identity=identity, undo=True, damaged=damaged)
        return self._planned(request, journal.follow_folder(stored, request.files))

    def apply(self, plan: Plan) -> Plan:
        """Gives what was really done, with the journal to store. If an editor saved meanwhile, it plans again."""
        folders = [file.folder for file in plan.request.files]
        self.sweep(folders)
        done: dict[str, Change] = {}
        for _ in range(_ATTEMPTS):
            stamps, problems, written = dict(plan.stamps), list(plan.problems), []
            try:
                if plan.changes and not is_untouched(stamps):
                    raise files.Overtaken
                for change in plan.changes:
                    try:
                        self._write(change, stamps)
                        done[change.file] = change
                        written.append(change.file)
                    except (CullbridgeError, OSError) as error:
                        problems.append(Problem(change.path, f"not written: {cause(error)}"))
                        if change.file not in plan.stamps:
                            break  # the next change would replace what this one was to keep
                after = self._finish(plan, stamps, problems)
                plan = Plan(plan.request, after, [*done.values()], problems, stamps, plan.written)
                break
            except files.Overtaken:
                self._finder.forget(folders)
                known = _with_entries(plan, written)
                # What was asked for once is in the journal by now.
                request = replace(plan.request, decided=None, reported=None, withdraw=False, reset=(), restore=None)
                plan = self._plan(request, known)
        else:
            busy = Problem(Path(plan.request.files[0].path), "not written: another program keeps using its sidecar")
            plan = replace(plan, changes=[*done.values()], problems=[*plan.problems, busy])
        return plan

    def sweep(self, folders: Iterable[str]) -> None:
        """Clears up after a crash."""
        for folder in {os.path.join(folder, "") for folder in folders} - self._swept:
            self._swept.add(folder)
            with suppress(OSError):
                files.sweep(folder, os.listdir(folder or os.curdir))

    def _planned(self, request: Request, stored: Stored) -> Plan:
        return self._plans.again(request, stored, lambda: self._plan(request, stored))

    def _plan(self, request: Request, stored: Stored) -> Plan:
        known, exact = journal.load(stored), self._embedder.packet if self._settings.embed or request.undo else None
        sources = self._finder.read(request.files, exact, unopened=request.damaged)
        if sources.problems and not sources.all:  # the drive has gone, which changes nothing that we know
            return Plan(request, stored and stored | {"key": ""}, [], sources.problems, sources.stamps)

        def work_out() -> Plan:
            matching.match(self._finder, sources, request.identity or known.identity, known)
            if request.undo:
                return undoing.plan(sources, request, known, stored)
            return planning.plan(sources, request, known)

        return work_out() if exact or stored else self._plans.first(request, sources, work_out)

    def _write(self, change: Change, stamps: dict[str, Stamp]) -> None:
        if change.inside:
            self._embedder.swap(change.file, stamps[change.file], change.after)
            stamps[change.file] = stamp(change.file)
            return
        seen = files.swap(change.file, change.before, change.after, not change.disposable, self._bin)
        if change.file not in stamps:
            return
        stamps[change.file] = seen
        if change.before is None:  # now that it is there, its name in capitals no longer matters
            stamps.pop(change.file[:-4] + ".XMP", None)

    def _finish(self, plan: Plan, stamps: dict[str, Stamp], problems: list[Problem]) -> Stored:
        request = plan.request
        if request.undo and not problems:
            return undoing.journal_after(plan, {path: lasting(seen) for path, seen in stamps.items()})
        if not plan.written:
            return plan.stored_journal
        failed = [str(problem.path) for problem in problems]
        written = [path for path in plan.written if not (failed and any(one.startswith(path) for one in failed))]
        after = _with_entries(plan, written) | {"stamps": {path: lasting(seen) for path, seen in stamps.items()}}
        if not problems:
            after["key"] = self._key(request.verdict, request.keywords)
        if written and request.verdict:
            after["state"] = after.get("state", {}) | {"culled": True}
        return after

    def _key(self, verdict: Verdict | None, keywords: Sequence[str]) -> str:
        asked = _RULES, verdict and (verdict.photo, verdict.tier.value, verdict.spare), list(keywords)
        return journal.fingerprint(self._settings_text + ascii(asked).encode())


def _with_entries(plan: Plan, written: Iterable[str]) -> Stored:
    """The plan's journal, once these of its files are on disk."""
    entries = {path: plan.written[path] for path in written if path in plan.written}
    return plan.stored_journal | ({"entries": plan.stored_journal["entries"] | entries} if entries else {})
