"""The closing summary of a cull, in a photographer's words."""

from collections import Counter
from collections.abc import Iterator

from bridge.culling.verdict import Bucket
from bridge.pipeline.session import Failure
from bridge.pipeline.write import Outcome
from bridge.sidecars.ownership.journal import recalled
from bridge.sidecars.settings import SidecarSettings
from bridge.words import counted

FAULTS = {
    "duplicate": "with a better frame in their stack",
    "eyes": "with closed eyes",
    "focus": "out of focus",
    "shake": "shaken",
    "exposure": "badly exposed",
}


class Tally:
    """It keeps counts and not rows, so a library costs it little."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self.buckets: Counter[Bucket] = Counter()
        self.actions: Counter[str] = Counter()
        self.failed = 0
        self._stars: dict[Bucket, set[int]] = {bucket: set() for bucket in Bucket}
        self._faults: Counter[str] = Counter()
        self._stacks = self._theirs = 0
        self._counted: set[int] = set()  # a photo with copies under two roots comes twice

    def add(self, result: Outcome | Failure) -> list[Failure]:
        """Count it, and give what failed in it."""
        if isinstance(result, Failure):
            self.failed += 1
            return [result]
        self.failed += len(result.failures)
        self.actions.update(change.action for change in result.changes)
        if (verdict := result.entry.verdict) and (photo := hash(result.entry.id)) not in self._counted:
            self._counted.add(photo)
            self.buckets[verdict.bucket] += 1
            self._stars[verdict.bucket].add(self._settings.marks(verdict.tier).stars or 0)
            self._stacks += verdict.rank == 1
            self._theirs += bool(recalled(result.entry.memo)[0].marks)
            if verdict.bucket is Bucket.REJECT:
                self._faults.update(sorted(verdict.faults, key=lambda fault: fault == "duplicate")[:1])
        return result.failures

    def summary(self, dry_run: bool = False) -> Iterator[str]:
        if photos := self.buckets.total():
            yield f"Culled {counted(photos, 'photo')} in {counted(self._stacks, 'stack')}."
            for bucket in Bucket:
                yield f"  {bucket.capitalize():7}{self.buckets[bucket]:6,}  {self._look(bucket)}".rstrip()
            if faults := [f"{count} {FAULTS.get(fault, fault)}" for fault, count in self._faults.most_common()]:
                yield f"Rejected: {', '.join(faults)}."
            if self._theirs:
                yield f"Your own stars, labels or flags on {counted(self._theirs, 'photo')} stay as they are."
            sidecars = counted(self.actions.total(), "sidecar")
            if dry_run:
                yield f"Dry run: nothing was written. A real run would write {sidecars}."
            elif self.actions:
                yield f"Wrote {sidecars}. Undo takes them back."
            elif not self.failed:
                yield "The sidecars were already up to date."
        elif not self.failed:
            yield "Found no photos."
        yield from self._failures()

    def undo_summary(self) -> Iterator[str]:
        if self.actions:
            yield f"Removed {counted(self.actions['remove'], 'sidecar')} and restored {self.actions['update']:,}."
        elif not self.failed:
            yield "Nothing here was written by Cullbridge."
        yield from self._failures()

    def _failures(self) -> Iterator[str]:
        if self.failed:
            yield f"{counted(self.failed, 'file')} could not be read or written."

    def _look(self, bucket: Bucket) -> str:
        stars, label = sorted(self._stars[bucket]), getattr(self._settings.labels, bucket)
        if not stars:
            return ""
        rating = "".join(f"{count} or " for count in stars[:-1]) + counted(stars[-1], "star")
        return rating if label == "none" else f"{rating}, {label}"
