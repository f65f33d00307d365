"""The results of a job as they come."""

import os
from collections.abc import Iterable

from bridge.cli.output import print_row, say
from bridge.library import Failure, Outcome, Tally, result_row
from bridge.sidecars.settings import SidecarSettings


class Report:
    def __init__(self, settings: SidecarSettings, as_json: bool = False, dry_run: bool = False) -> None:
        self.tally = Tally(settings)
        self._settings, self._as_json, self._dry_run = settings, as_json, dry_run
        self._reported: set[int] = set()

    @property
    def status(self) -> int:
        return 1 if self.tally.failed else 0

    def take(self, results: Iterable[Outcome | Failure]) -> None:
        """A job that starts over, after the database was rebuilt, may bring the same photos again."""
        for result in results:
            name = hash(f"failed {result.path}" if isinstance(result, Failure) else result.entry.capture.path)
            if name in self._reported:
                continue
            self._reported.add(name)
            for path, cause in self.tally.add(result):
                say(f"{path}: {cause}", error=True)
            if self._as_json:
                print_row(result_row(result, self._settings))
            elif self._dry_run and isinstance(result, Outcome) and (verdict := result.entry.verdict):
                say(f"{verdict.bucket:6}  {result.entry.capture.path}: {'; '.join(verdict.reasons)}")
                for change in result.changes:
                    say(f"        would {change.action} {os.path.basename(change.path)}: {change.summary}")
