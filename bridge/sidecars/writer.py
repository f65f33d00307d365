"""The way in for all who write: plan, commit the plan's memo to the journal, apply."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bridge.culling.verdict import Verdict
from bridge.errors import CullbridgeError
from bridge.photos.metadata.embedded_marks import Inside, from_note
from bridge.photos.metadata.record import Metadata
from bridge.photos.stamps import Stamp, lasting, stamp
from bridge.sidecars import planning
from bridge.sidecars.disk import files as disk
from bridge.sidecars.embedded import write as embedding
from bridge.sidecars.marks import Marks
from bridge.sidecars.names import File
from bridge.sidecars.ownership import journal
from bridge.sidecars.ownership.journal import Memo
from bridge.sidecars.ownership.sources import Finder, Problem, Remembered, cause
from bridge.sidecars.planning import Change, Plan, Request
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.xmp.ledger import Summary

_ATTEMPTS = 5


class Writer:
    """For one run or one batch, in one thread. A file's fault is a Problem in the plan, never an exception."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._settings_text = settings.model_dump_json()
        self._finder = Finder(settings)
        self._embedder = embedding.Embedder()
        self._recorded: Remembered = {}
        self._swept: set[str] = set()

    def __enter__(self) -> "Writer":
        if self._settings.embed:
            embedding.require_exiftool()
        return self

    def __exit__(self, *_: object) -> None:
        self._embedder.close()

    def expect(self, records: Mapping[str, Metadata]) -> None:
        """The stored records of the files to be planned next, by path. It then opens only those that have changed."""
        self._recorded = {path: from_note(record.inside) for path, record in records.items() if record.inside}

    def is_current(
        self, files: Sequence[str | Path], verdict: Verdict | None, memo: Memo | None, keywords: Sequence[str] = ()
    ) -> bool:
        """Whether this verdict was written and no file has been touched since. It opens none."""
        current = journal.current(memo)
        if not current or current["key"] != self._key(map(str, files), Summary.of(verdict), keywords):
            return False
        return _untouched(current["stamps"])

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
        request = Request(_files(files), Summary.of(verdict), tuple(keywords), recull, decided, reported, withdraw)
        moved = journal.moved(memo, request.files) if memo else None
        if memo and moved and not (recull or decided or reported or withdraw):
            key, stamps = self._key(journal.files_of(memo), request.summary, keywords), moved["current"]["stamps"]
            if key == moved["current"]["key"] and _untouched(stamps):  # only the folder's name has changed
                insides = {file: inside for file, (_, inside) in journal.remembered(moved).items()}
                return Plan(request, journal.without_current(moved), [], [], *journal.recalled(moved), stamps, insides)
        return self._plan(request, moved or memo)

    def plan_undo(self, files: Sequence[str | Path], memo: Memo | None, damaged: bool = False) -> Plan:
        """A `damaged` photo is not opened, since it may crash the libraries. Its sidecars are undone all the same."""
        request = Request(_files(files), undo=True, damaged=damaged)
        return self._plan(request, memo and (journal.moved(memo, request.files) or memo))

    def apply(self, plan: Plan) -> Plan:
        """Gives what was really done, with the memo to store. If an editor saved meanwhile, it plans again."""
        folders = [file.folder for file in plan.request.files]
        self._sweep(folders)
        done: dict[str, Change] = {}
        for _ in range(_ATTEMPTS):
            stamps, problems = dict(plan.stamps), list(plan.problems)
            try:
                if plan.changes and not _untouched(stamps):
                    raise disk.Overtaken
                for change in plan.changes:
                    try:
                        self._write(change, stamps)
                        done[change.file] = change
                    except (CullbridgeError, OSError) as error:
                        problems.append(Problem(change.path, f"not written: {cause(error)}"))
                memo = self._finish(plan, stamps, problems)
                return Plan(plan.request, memo, [*done.values()], problems, plan.state, plan.shown, stamps)
            except disk.Overtaken:
                self._finder.forget(folders)
                plan = self._plan(plan.request, plan.memo)
        busy = Problem(Path(plan.request.files[0].path), "not written: another program keeps using its sidecar")
        return replace(plan, changes=[*done.values()], problems=[*plan.problems, busy])

    def sweep(self, folders: Iterable[str | Path]) -> None:
        """Removes the temporary files that a crash left."""
        self._sweep(os.path.join(folder, "") for folder in folders)

    def _sweep(self, folders: Iterable[str]) -> None:
        for folder in set(folders) - self._swept:
            self._swept.add(folder)
            with suppress(OSError):
                disk.sweep(folder, os.listdir(folder or os.curdir))

    def _plan(self, request: Request, memo: Memo | None) -> Plan:
        exact = self._embedder.packet if self._settings.embed or request.undo else None
        known = journal.remembered(memo) or self._recorded
        if request.damaged:
            known = {file.path: (stamp(file.path), Inside()) for file in request.files}
        return planning.plan(self._finder.read(request.files, known, exact), request, memo)

    def _write(self, change: Change, stamps: dict[str, Stamp]) -> None:
        if change.inside:
            self._embedder.swap(change.file, stamps[change.file], change.after)
            stamps[change.file] = stamp(change.file)
            return
        disk.swap(change.file, change.before, change.after, precious=not change.bare)
        stamps[change.file] = disk.confirmed(change.file, change.after)
        if change.before is None:  # where letter case does not count, this is the file that we have just made
            other = stamp(change.file[:-4] + ".XMP")
            stamps[change.file[:-4] + ".XMP"] = other if other == stamps[change.file] else None

    def _finish(self, plan: Plan, stamps: dict[str, Stamp], problems: list[Problem]) -> Memo:
        request = plan.request
        if request.undo or not plan.memo:
            return plan.memo if problems else {}
        entries, failed = dict(plan.memo["sidecars"]), {str(problem.path) for problem in problems}
        for path, written in plan.written.items():
            if path not in failed:
                entries[path] = entries.get(path, {}) | written
        memo = plan.memo | {"sidecars": entries}
        if plan.written.keys() - failed:
            memo["state"] = memo["state"] | {"culled": plan.state.culled}
        if not problems:
            files = [file.path for file in request.files]
            insides = (plan.insides.get(file) if stamps[file] == plan.stamps[file] else None for file in files)
            memo["current"] = {
                "key": self._key(files, request.summary, request.keywords),
                "editor": self._settings.editor,
                "stamps": {path: lasting(seen) for path, seen in stamps.items()},
                "inside": [inside.plain() if inside and inside.is_small else None for inside in insides],
            }
        return memo

    def _key(self, files: Iterable[str], summary: Summary | None, keywords: Sequence[str]) -> str:
        text = repr((self._settings_text, list(files), summary, list(keywords)))
        return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _files(paths: Sequence[str | Path]) -> list[File]:
    return [File.at(os.fspath(path)) for path in paths]


def _untouched(stamps: dict[str, Stamp]) -> bool:
    return all(stamp(path) == seen for path, seen in stamps.items())
