"""The photographer's own marks, for those who only read."""

import os
from collections.abc import Sequence
from pathlib import Path

from bridge.sidecars.marks import REJECT, Marks, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership import rules
from bridge.sidecars.ownership.journal import Memo, recall, remembered
from bridge.sidecars.ownership.sources import Finder
from bridge.sidecars.settings import SidecarSettings


class Reader:
    """For many photos: it lists each folder once."""

    def __init__(self, settings: SidecarSettings | None = None) -> None:
        self._finder = Finder(settings or SidecarSettings())

    def state(self, files: Sequence[str | Path], memo: Memo | None = None) -> State:
        sources = self._finder.read([File.at(os.fspath(file)) for file in files], remembered(memo))
        recall(sources, memo)
        return rules.assess(rules.standings(sources))

    def own_marks(self, files: Sequence[str | Path], marks: Marks) -> Marks:
        """Of the marks that a catalog has for a photo, those that it cannot have had from us."""
        sources = self._finder.read([File.at(os.fspath(file)) for file in files], {})
        ours = {field: rules.echoes(sources, field) for field in vars(marks)}
        if REJECT in ours["stars"]:
            ours["flag"].add(REJECT)
        return Marks(**{field: value for field, value in vars(marks).items() if value not in ours[field]})
