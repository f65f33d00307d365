"""What each folder's cullbridge.jsonl says of its photos: all that the plugins and another computer need."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from bridge.culling.verdict import Verdict
from bridge.errors import CullbridgeError
from bridge.sidecars import planning
from bridge.sidecars.folder_file import FORMAT, HEADER, NAME, FolderFile, encode, open_in
from bridge.sidecars.ownership.buckets import scale
from bridge.sidecars.ownership.journal import Stored, state_of
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.sources import Problem, cause

_ALWAYS = ("bucket", "tier", "score", "stack", "rank", "stack_size")
_IF_ANY = ("spare", "reasons", "faults", "moments")


class Lines(NamedTuple):
    photo: str
    by_folder: dict[str, str | None]  # None: the photo is not to be listed


class FolderLists:
    """For one run or one batch."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        stars, labels = scale(settings)
        meanings = [place.name if place else "" for place in stars], {one: place.name for one, place in labels.items()}
        self._header = encode({"format": FORMAT, "stars": meanings[0], "labels": meanings[1]})
        self._opened: dict[str, FolderFile | None] = {}

    def lines(
        self,
        id: str,
        files: Iterable[str],
        verdict: Verdict | None,
        journal: Stored,
        keywords: Sequence[str],
        decisions: Mapping[str, Any],
    ) -> Lines:
        names = defaultdict(list)
        for path in files:
            folder, name = os.path.split(path)
            names[folder].append(name)
        if "history" not in journal or not (verdict or keywords or journal.get("people")):
            return Lines(id, dict.fromkeys(names))
        row: dict[str, Any] = {}
        state = state_of(journal)
        if verdict:
            facts = vars(verdict) | {"bucket": verdict.bucket}
            ours = planning.our_marks(verdict, state, self._settings)
            row["verdict"] = {name: facts[name] for name in (*_ALWAYS, *filter(facts.get, _IF_ANY))}
            row["ours"] = dict(ours.given())
        row |= {
            **journal["history"],
            "earlier": journal.get("earlier"),
            "keywords": planning.our_keywords(verdict, keywords, self._settings),
            "people": journal.get("people"),
            "images": journal.get("identity", {}).get("images"),
            **decisions,
        }
        if state.unproven:  # or a plugin would flag the photo in its catalog
            row["own"] = {name: choice for name, choice in row["own"].items() if name != "flag"}
        said = {name: value for name, value in row.items() if value}
        return Lines(id, {folder: encode({"photo": id, "files": held, **said}) for folder, held in names.items()})

    def lines_after(self, plan: planning.Plan, **decisions: Any) -> Lines:
        """For a photo of which nothing is known but the plan that was carried out."""
        asked = plan.request
        if not (asked.identity and asked.identity.id):
            return Lines("", {})
        files = (file.path for file in asked.files)
        return self.lines(asked.identity.id, files, asked.verdict, plan.stored_journal, asked.keywords, decisions)

    def file_in(self, folder: str) -> FolderFile | None:
        """As it was when first asked for. None if it cannot be read, which writing it reports."""
        if folder not in self._opened:
            self._opened[folder] = None
            with suppress(CullbridgeError, OSError):
                self._opened[folder] = open_in(folder)
        return self._opened[folder]

    def has(self, lines: Lines) -> bool:
        return all(
            (file := self.file_in(folder))
            and (file.lines.get(lines.photo), file.lines.get(HEADER)) == (line, self._header)
            for folder, line in lines.by_folder.items()
        )

    def write(self, photos: Iterable[Lines], editions: dict[str, int]) -> dict[str, Problem]:
        """Raises the `editions` of the lines that change. Each problem comes under the id of a photo of its folder."""
        by_folder: dict[str, dict[str, str | None]] = defaultdict(dict)
        for id, lines in photos:
            for folder, line in lines.items():
                by_folder[folder][id] = line
        problems = {}
        for folder, listed in by_folder.items():
            try:
                open_in(folder).update({HEADER: self._header, **listed} if any(listed.values()) else listed, editions)
            except (CullbridgeError, OSError) as error:
                problems[next(iter(listed))] = Problem(Path(folder, NAME), f"not written: {cause(error)}")
        return problems
