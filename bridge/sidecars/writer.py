"""The way in for all who write: plan, commit the plan's journal, apply."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bridge.culling.verdict import Verdict
from bridge.errors import CullbridgeError
from bridge.photos.metadata.record import Metadata
from bridge.photos.stamps import Stamp, lasting, stamp
from bridge.sidecars import folder_file, planning
from bridge.sidecars.disk import files
from bridge.sidecars.embedded.write import Embedder, require_exiftool
from bridge.sidecars.names import File
from bridge.sidecars.ownership import journal, matching
from bridge.sidecars.ownership.journal import Identity, Journal, Stored, is_untouched
from bridge.sidecars.ownership.sources import Finder, Problem, cause
from bridge.sidecars.plan_cache import PlanCache
from bridge.sidecars.planning import Change, Plan, Request
from bridge.sidecars.settings import SidecarSettings

_ATTEMPTS = 5
_TRAVELLING = ("bucket", "tier", "spare", "score", "stack", "rank", "stack_size", "reasons", "faults", "moments")

Paths = Sequence[str | Path]
Lines = Mapping[tuple[str, str], str | None]  # for the folders' files, by folder and photo id


class Writer:
    """For one run or one batch, in one thread. A file's fault is a Problem in the plan, never an exception."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._settings_text = settings.model_dump_json()
        self._header = folder_file.header(settings)
        self._finder = Finder(settings)
        self._embedder = Embedder()
        self._plans = PlanCache()
        self._swept: set[str] = set()
        self._unlisted: dict[str, Plan] = {}  # by photo id: applied, and not yet in their folders' files
        self._folder_files: dict[str, folder_file.FolderFile | None] = {}

    def __enter__(self) -> "Writer":
        if self._settings.embed:
            require_exiftool()
        return self

    def __exit__(self, *_: object) -> None:
        self._embedder.close()
        self.list_applied()

    def list_applied(self) -> None:
        """Brings the folders' files in line with the plans applied so far, unless the caller took their `lines`."""
        plans, self._unlisted = self._unlisted.values(), {}
        self.list_in_folders(
            self.lines(id, [file.path for file in asked.files], asked.verdict, plan.memo, asked.keywords, {})
            for plan in plans
            for id, asked in [(plan.journal.identity.id, plan.request)]
        )

    def expect(self, metadata: Mapping[str, Metadata]) -> None:
        """The stored metadata of the files to be planned next, by path. It then opens only those that have changed."""
        self._finder.cached = {path: read.inside for path, read in metadata.items()}

    def is_current(
        self, photo: Paths, verdict: Verdict | None, stored: Stored | None, keywords: Sequence[str] = ()
    ) -> bool:
        """Whether the sidecars show this verdict and no file has been touched since. It opens none."""
        if not stored or stored.get("key") != self._key(verdict, keywords):
            return False
        return journal.files_of(stored["stamps"]) == list(map(str, photo)) and is_untouched(stored["stamps"])

    def plan(
        self, photo: Paths, verdict: Verdict | None, stored: Stored | None, keywords: Sequence[str] = (), **asked: Any
    ) -> Plan:
        """`asked` are further fields of `Request`. With no verdict, our marks stay as they are."""
        if "identity" not in asked:
            known = journal.load(stored).identity
            asked["identity"] = replace(known, id=verdict.photo) if verdict else known
        request = Request(_files(photo), verdict, keywords, **asked)

        def work_out() -> Plan:
            known = journal.follow_folder(journal.load(stored), request.files)
            if len(asked) > 1 or not self.is_current(
                photo, verdict, {"key": known.key, "stamps": known.stamps}, keywords
            ):
                return self._plan(request, known)
            ours = planning.our_marks(verdict, known.state.marks, self._settings) if verdict else known.state.marks
            return Plan(request, known, [], [], known.stamps, known.state.marks.over(ours))

        return work_out() if self._settings.embed else self._plans.plan(request, stored, work_out)

    def plan_undo(
        self, photo: Paths, stored: Stored | None, damaged: bool = False, identity: Identity | None = None
    ) -> Plan:
        """A `damaged` photo is not opened, since it may crash the libraries. Its sidecars are undone all the same."""
        request = Request(_files(photo), identity=identity, undo=True, damaged=damaged)
        return self._plan(request, journal.follow_folder(journal.load(stored), request.files))

    def apply(self, plan: Plan) -> Plan:
        """Gives what was really done, with the journal to store. If an editor saved meanwhile, it plans again."""
        folders = [file.folder for file in plan.request.files]
        self._sweep(folders)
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
                plan = Plan(plan.request, after, [*done.values()], problems, stamps, plan.shown, plan.written)
                break
            except files.Overtaken:
                self._finder.forget(folders)
                entries = plan.journal.entries | {path: plan.written[path] for path in written if path in plan.written}
                # What was asked for once is in the journal by now.
                request = replace(plan.request, decided=None, reported=None, withdraw=False, reset=(), restore=None)
                plan = self._plan(request, replace(plan.journal, entries=entries))
        else:
            busy = Problem(Path(plan.request.files[0].path), "not written: another program keeps using its sidecar")
            plan = replace(plan, changes=[*done.values()], problems=[*plan.problems, busy])
        if plan.journal.identity.id:
            self._unlisted[plan.journal.identity.id] = plan
        return plan

    def lines(
        self,
        id: str,
        photo: Sequence[str],
        verdict: Verdict | None,
        stored: Stored,
        keywords: Sequence[str],
        decisions: Mapping[str, Any],
    ) -> Lines:
        """A photo's line for each of its folders' files, by folder and id. With no journal it has none."""
        self._unlisted.pop(id, None)
        names = defaultdict(list)
        for path in photo:
            folder, name = os.path.split(path)
            names[folder].append(name)
        history = stored.get("history", {})
        row = {
            "verdict": verdict
            and {
                name: value
                for name in _TRAVELLING
                if (value := getattr(verdict, name)) not in ([], False) or name == "score"
            },
            "ours": verdict and _given(planning.our_marks(verdict, journal.state_of(stored).marks, self._settings)),
            "own": history.get("own"),
            "earlier": stored.get("earlier"),
            "keywords": planning.our_keywords(verdict, keywords, self._settings),
            "people": stored.get("people"),
            "images": stored.get("identity", {}).get("images"),
            "unwritten": history.get("unwritten"),
            "looked": history.get("looked"),
            **decisions,
        }
        said = {name: value for name, value in row.items() if value}
        listed = "history" in stored and (verdict or keywords or stored.get("people"))
        return {
            (folder, id): folder_file.encode({"photo": id, "files": held, **said}) if listed else None
            for folder, held in names.items()
        }

    def is_listed(self, lines: Lines) -> bool:
        for (folder, id), line in lines.items():
            if folder not in self._folder_files:
                self._folder_files[folder] = None
                with suppress(CullbridgeError, OSError):
                    self._folder_files[folder] = folder_file.open_in(folder)
            file = self._folder_files[folder]
            if not file or file.lines.get(id) != line or file.lines.get(folder_file.HEADER) != self._header:
                return False
        return True

    def list_in_folders(self, photos: Iterable[Lines]) -> dict[str, Problem]:
        """Puts `lines` in the folders' files. Each problem comes under the id of one of its folder's photos."""
        by_folder: dict[str, dict[str, str | None]] = defaultdict(dict)
        for lines in photos:
            for (folder, id), line in lines.items():
                by_folder[folder][id] = line
        problems = {}
        for folder, listed in by_folder.items():
            header = {folder_file.HEADER: self._header} if any(listed.values()) else {}
            try:
                folder_file.open_in(folder).update(header | listed)
            except (CullbridgeError, OSError) as error:
                problems[next(iter(listed))] = Problem(Path(folder, folder_file.NAME), f"not written: {cause(error)}")
        return problems

    def sweep(self, folders: Iterable[str | Path]) -> None:
        """Removes the temporary files that a crash left."""
        self._sweep(os.path.join(folder, "") for folder in folders)

    def _sweep(self, folders: Iterable[str]) -> None:
        for folder in set(folders) - self._swept:
            self._swept.add(folder)
            with suppress(OSError):
                files.sweep(folder, self._finder.listing(folder).names)

    def _plan(self, request: Request, known: Journal) -> Plan:
        exact = self._embedder.packet if self._settings.embed or request.undo else None
        sources = self._finder.read(request.files, exact, unopened=request.damaged)
        if sources.problems and not sources.all:  # the drive has gone, which changes nothing that we know
            return Plan(request, replace(known, key=""), [], sources.problems, sources.stamps, known.state.marks)
        matching.match(self._finder, sources, request.identity or known.identity, known)
        return planning.plan(sources, request, known)

    def _write(self, change: Change, stamps: dict[str, Stamp]) -> None:
        if change.inside:
            self._embedder.swap(change.file, stamps[change.file], change.after)
            stamps[change.file] = stamp(change.file)
            return
        seen = files.swap(change.file, change.before, change.after, precious=not change.disposable)
        if change.file not in stamps:
            return
        stamps[change.file] = seen
        if change.before is None:  # now that it is there, its name in capitals no longer matters
            stamps.pop(change.file[:-4] + ".XMP", None)

    def _finish(self, plan: Plan, stamps: dict[str, Stamp], problems: list[Problem]) -> Journal:
        request, before = plan.request, plan.journal
        if request.undo:
            return before if problems else Journal(journal.VERSION, before.identity, state=before.state)
        if not plan.written:
            return before
        failed = {str(problem.path) for problem in problems}
        written = {path: entry for path, entry in plan.written.items() if not any(f.startswith(path) for f in failed)}
        return replace(
            before,
            entries=before.entries | written,
            stamps={path: lasting(seen) for path, seen in stamps.items()},
            key="" if problems else self._key(request.verdict, request.keywords),
            state=replace(before.state, culled=before.state.culled or bool(written and request.verdict)),
        )

    def _key(self, verdict: Verdict | None, keywords: Sequence[str]) -> str:
        text = ascii(
            (self._settings_text, verdict and (verdict.photo, verdict.tier.value, verdict.spare), list(keywords))
        )
        return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _given(marks: object) -> dict[str, Any]:
    return {name: value for name, value in vars(marks).items() if value is not None}


def _files(paths: Paths) -> list[File]:
    return [File.at(os.fspath(path)) for path in paths]
