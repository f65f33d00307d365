"""The way in for all who write: plan, commit the plan's memo to the journal, apply."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bridge.culling.verdict import Verdict
from bridge.errors import CullbridgeError, PhotoError
from bridge.sidecars import disk, embedded, planning
from bridge.sidecars.ledger import Summary
from bridge.sidecars.marks import Marks
from bridge.sidecars.memo import Memo
from bridge.sidecars.memo import recalled as recalled
from bridge.sidecars.planning import Change, Plan, Request
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.sources import Finder, Problem, cause

_ATTEMPTS = 5


class Writer:
    """For one run or one batch, in one thread. A file's fault is a Problem in the plan, never an exception."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._settings_text = settings.model_dump_json()
        self._finder = Finder(settings)
        self._embedder = embedded.Embedder()
        self._swept: set[Path] = set()

    def __enter__(self) -> "Writer":
        if self._settings.embed:
            embedded.require_exiftool()
        return self

    def __exit__(self, *_: object) -> None:
        self._embedder.close()

    def is_current(
        self, files: Sequence[str | Path], verdict: Verdict | None, memo: Memo | None, keywords: Sequence[str] = ()
    ) -> bool:
        """Whether this verdict was written and no file has been touched since. It opens none."""
        current = memo.get("current") if memo else None
        if not current or current["key"] != self._key(files, Summary.of(verdict), keywords):
            return False
        return all(disk.stamp(path) == stamp for path, stamp in current["stamps"].items())

    def plan(
        self,
        files: Sequence[str | Path],
        verdict: Verdict | None,
        memo: Memo | None,
        keywords: Sequence[str] = (),
        recull: bool = False,
        decided: Marks | None = None,
        reported: Marks | None = None,
        withdraw: bool = False,
    ) -> Plan:
        """A photo that the photographer has corrected or edited keeps the verdict that it has, unless `recull`.

        With no verdict, only the keywords are written.
        `decided` (on the review page) and `reported` (by a plugin, from the catalog) are the photographer's own marks.
        They stay in the sidecars, so they are given once. `withdraw` takes earlier decisions back.
        """
        paths = [Path(file) for file in files]
        request = Request(paths, Summary.of(verdict), tuple(keywords), recull, decided, reported, withdraw)
        return self._plan(request, memo)

    def plan_undo(self, files: Sequence[str | Path], memo: Memo | None) -> Plan:
        return self._plan(Request([Path(file) for file in files], undo=True), memo)

    def apply(self, plan: Plan) -> Plan:
        """Gives what was really done, with the memo to store. If an editor saved meanwhile, it plans again."""
        self.sweep(file.parent for file in plan.request.files)
        done: dict[Path, Change] = {}
        for _ in range(_ATTEMPTS):
            stamps, problems = dict(plan.stamps), list(plan.problems)
            try:
                if plan.changes and any(disk.stamp(path) != stamp for path, stamp in stamps.items()):
                    raise disk.Overtaken
                for change in plan.changes:
                    try:
                        stamps[str(change.path)] = self._write(change, stamps[str(change.path)])
                        done[change.path] = change
                    except (CullbridgeError, OSError) as error:
                        problems.append(Problem(change.path, f"not written: {cause(error)}"))
                return replace(
                    plan, memo=self._finish(plan, stamps, problems), changes=[*done.values()], problems=problems
                )
            except disk.Overtaken:
                self._finder.forget(file.parent for file in plan.request.files)
                plan = self._plan(plan.request, plan.memo)
        busy = Problem(plan.request.files[0], "not written: another program keeps saving its sidecar")
        return replace(plan, changes=[*done.values()], problems=[*plan.problems, busy])

    def sweep(self, folders: Iterable[str | Path]) -> None:
        """Removes the temporary files that a crash left."""
        for folder in set(map(Path, folders)) - self._swept:
            self._swept.add(folder)
            with suppress(OSError):
                disk.sweep(folder, self._finder.listing(folder).names)

    def _plan(self, request: Request, memo: Memo | None) -> Plan:
        exact = self._embedder.packet if self._settings.embed or request.undo else None
        return planning.plan(self._finder.read(request.files, exact), request, memo)

    def _write(self, change: Change, seen: disk.Stamp) -> disk.Stamp:
        if change.inside:
            self._embedder.swap(change.path, seen, change.after)
            return disk.stamp(change.path)
        disk.swap(change.path, change.before, change.after)
        stamp = disk.stamp(change.path)
        with suppress(PhotoError, OSError):
            if disk.read(change.path) == change.after:
                return stamp
        return []  # saved again already: this matches no file, so the next run looks

    def _finish(self, plan: Plan, stamps: dict[str, disk.Stamp], problems: list[Problem]) -> Memo:
        request = plan.request
        if request.undo:
            return plan.memo if problems else {}
        entries, failed = dict(plan.memo["sidecars"]), {str(problem.path) for problem in problems}
        for path, ledger in plan.ledgers.items():
            if path not in failed:
                entries[path] = entries.get(path, {}) | {
                    "ledger": ledger.model_dump(mode="json", exclude_defaults=True)
                }
            if path[:-4] + ".XMP" in stamps:  # where letter case does not count, that is the file we have just made
                stamps[path[:-4] + ".XMP"] = disk.stamp(path[:-4] + ".XMP")
        memo = plan.memo | {"sidecars": entries}
        if plan.ledgers.keys() - failed:
            memo["state"] = memo["state"] | {"culled": plan.state.culled}
        if not problems:
            memo["current"] = {"key": self._key(request.files, request.summary, request.keywords), "stamps": stamps}
        return memo

    def _key(self, files: Sequence[str | Path], summary: Summary | None, keywords: Sequence[str]) -> str:
        text = repr((self._settings_text, [os.fspath(file) for file in files], summary, list(keywords)))
        return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
