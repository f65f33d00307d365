"""The rows of a cull as they come, and its closing summary."""

import os
from collections import Counter
from collections.abc import Iterable

from bridge.cli.output import counted, print_row, say
from bridge.culling.verdict import Bucket
from bridge.pipeline.cull import Keep
from bridge.pipeline.rows import result_row
from bridge.pipeline.session import Failure
from bridge.pipeline.write import Outcome
from bridge.sidecars.memo import recalled
from bridge.sidecars.settings import SidecarSettings

FAULTS = {
    "duplicate": "with a better frame in their stack",
    "eyes": "with closed eyes",
    "focus": "out of focus",
    "shake": "shaken",
    "exposure": "badly exposed",
}


class Report:
    """It keeps counts and not rows, so a library costs it no more than a shoot."""

    def __init__(self, settings: SidecarSettings, as_json: bool, dry_run: bool) -> None:
        self._settings, self._as_json, self._dry_run = settings, as_json, dry_run
        self._reported: set[str] = set()
        self._buckets: Counter[Bucket] = Counter()
        self._looks: dict[Bucket, set[int]] = {bucket: set() for bucket in Bucket}
        self._faults: Counter[str] = Counter()
        self._stacks = self._sidecars = self._theirs = self._failed = 0

    @property
    def status(self) -> int:
        return 1 if self._failed else 0

    def take(self, results: Iterable[Outcome | Failure]) -> None:
        """A job that starts over, after the database was rebuilt, may bring the same photos again."""
        for result in results:
            path = result.path if isinstance(result, Failure) else result.entry.id
            if path in self._reported:
                continue
            self._reported.add(path)
            if self._as_json:
                print_row(result_row(result, self._settings))
            for failure in [result] if isinstance(result, Failure) else result.failures:
                self._failed += 1
                say(f"{failure.path}: {failure.cause}", error=True)
            if isinstance(result, Outcome):
                self._count(result)

    def summarise(self, seconds: float, keep: Keep | None) -> None:
        for line in self._summary(seconds, keep):
            say(line, error=self._as_json)

    def _count(self, outcome: Outcome) -> None:
        verdict = outcome.entry.verdict
        if verdict is None:
            return
        self._buckets[verdict.bucket] += 1
        self._looks[verdict.bucket].add(self._settings.marks(verdict.tier).stars or 0)
        self._stacks += verdict.rank == 1
        self._sidecars += len(outcome.changes)
        self._theirs += bool(recalled(outcome.entry.memo)[0].marks)
        if verdict.bucket is Bucket.REJECT:
            self._faults.update(sorted(verdict.faults, key=lambda fault: fault == "duplicate")[:1])
        if self._dry_run and not self._as_json:
            say(f"{verdict.bucket:6}  {outcome.entry.capture.path}: {'; '.join(verdict.reasons)}")
            for change in outcome.changes:
                say(f"        would {change.action} {os.path.basename(change.path)}: {change.summary}")

    def _summary(self, seconds: float, keep: Keep | None) -> Iterable[str]:
        photos = self._buckets.total()
        if photos:
            yield f"Culled {counted(photos, 'photo')} in {counted(self._stacks, 'stack')}, in {seconds:.1f} seconds."
            for bucket in Bucket:
                yield f"  {bucket.capitalize():7}{self._buckets[bucket]:6,}  {self._look(bucket)}".rstrip()
            if faults := [f"{count} {FAULTS.get(fault, fault)}" for fault, count in self._faults.most_common()]:
                yield f"Rejected: {', '.join(faults)}."
            if keep and not keep.percent and keep.amount not in (None, self._buckets[Bucket.KEEP]):
                yield f"That is as near to {keep.amount} keepers as these photos, and your own choices, allow."
            if self._theirs:
                yield f"Your own stars, labels or flags on {counted(self._theirs, 'photo')} stay as they are."
            yield self._writing()
        elif not self._failed:
            yield "Found no photos."
        if self._failed:
            yield f"{counted(self._failed, 'file')} failed; the reasons are above."

    def _look(self, bucket: Bucket) -> str:
        stars, label = sorted(self._looks[bucket]), getattr(self._settings.labels, bucket)
        if not stars:
            return ""
        rating = "".join(f"{count} or " for count in stars[:-1]) + counted(stars[-1], "star")
        return rating if label == "none" else f"{rating}, {label}"

    def _writing(self) -> str:
        if self._dry_run:
            return f"Dry run: nothing was written. A real run would write {counted(self._sidecars, 'sidecar')}."
        if self._sidecars:
            return f"Wrote {counted(self._sidecars, 'sidecar')}. `cullbridge undo` takes them back."
        return "No sidecar was written." if self._failed else "The sidecars were already up to date."
