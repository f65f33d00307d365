"""The results of a job as they come."""

import os
from collections.abc import Iterable

from bridge.cli.output import print_row, printed, say
from bridge.library import Failure, Outcome, Tally, result_row
from bridge.sidecars.settings import SidecarSettings


class Report:
    def __init__(self, settings: SidecarSettings, as_json: bool = False, dry_run: bool = False) -> None:
        self.tally = Tally(settings)
        self.tally.overview.on_command_line = True
        self._settings, self._as_json, self._dry_run = settings, as_json, dry_run

    @property
    def status(self) -> int:
        return 1 if self.tally.failed else 0

    def take(self, results: Iterable[Outcome | Failure]) -> None:
        for result in results:
            failures = self.tally.add(result)
            name = hash(f"failed {result.path}" if isinstance(result, Failure) else result.photo.capture.path)
            if name in printed:
                continue
            printed.add(name)
            for path, cause in failures:
                say(f"{path}: {cause}", error=True)
            if self._as_json:
                print_row(result_row(result, self._settings))
            elif self._dry_run and isinstance(result, Outcome) and (verdict := result.photo.verdict):
                bucket = "spare" if verdict.spare else verdict.bucket
                say(f"{bucket:6}  {result.photo.capture.path}: {'; '.join(verdict.reasons)}")
                for change in result.changes:
                    say(f"        would {change.action} {os.path.basename(change.path)}: {change.summary}")


def print_failures(failures: Iterable[Failure], as_json: bool = False) -> None:
    for path, cause in failures:
        say(f"{path}: {cause}", error=True)
        if as_json:
            print_row({"path": path, "error": cause})
