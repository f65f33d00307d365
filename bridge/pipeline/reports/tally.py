"""The closing summary of a cull, in a photographer's words."""

from collections import Counter
from collections.abc import Iterator

from bridge.culling.verdict import Bucket, Tier
from bridge.pipeline.reports.overview import Overview
from bridge.pipeline.session import Failure
from bridge.pipeline.write import Outcome
from bridge.sidecars.settings import SidecarSettings
from bridge.store.corrections import photo_state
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
        self.overview = Overview()  # give it to `cull`, and the summary says what the keepers cover
        self._kinds: Counter[str] = Counter()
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
        if (verdict := result.photo.verdict) and (photo := hash(result.photo.id)) not in self._counted:
            self._counted.add(photo)
            self.buckets[verdict.bucket] += 1
            self._kinds["spare" if verdict.spare else "likely" if verdict.bucket is Bucket.MAYBE else verdict.tier] += 1
            self._stacks += verdict.rank == 1
            self._theirs += bool(photo_state(result.photo).marks)
            if verdict.bucket is Bucket.REJECT:
                self._faults.update(sorted(verdict.faults, key=lambda fault: fault == "duplicate")[:1])
        return result.failures

    def summary(self, dry_run: bool = False) -> Iterator[str]:
        if photos := self.buckets.total():
            yield f"Culled {counted(photos, 'photo')} in {counted(self._stacks, 'stack')}."
            highlights = self._kinds[Tier.OUTSTANDING]
            for name, tier, count in (
                ("Keep", Tier.KEEP, self.buckets[Bucket.KEEP]),
                ("Maybe", Tier.LIKELY, self._kinds[Tier.LIKELY]),
                ("Spare", Tier.UNLIKELY, self._kinds["spare"]),
                ("Reject", Tier.REJECT, self._kinds[Tier.REJECT]),
            ):
                look = self._look(tier) if count else ""
                if tier is Tier.KEEP and highlights:
                    look += (
                        f"; {counted(self._settings.stars.outstanding, 'star')} for {counted(highlights, 'highlight')}"
                    )
                if tier is Tier.UNLIKELY and count:
                    look += "; a better frame shows the same moment"
                yield f"  {name:7}{count:6,}  {look}".rstrip()
            if faults := [f"{count} {FAULTS.get(fault, fault)}" for fault, count in self._faults.most_common()]:
                yield f"Rejected: {', '.join(faults)}."
            yield from self.overview.lines()
            if self._theirs:
                yield f"Your own stars, labels or flags on {counted(self._theirs, 'photo')} stay as they are."
            sidecars = counted(self.actions.total(), "sidecar")
            if dry_run:
                yield f"Dry run: nothing was written. A real run would write {sidecars}."
            elif self.actions:
                yield f"Wrote {sidecars}. Undo takes them back."
            elif not self.failed:
                yield "The sidecars were already up to date."
        else:
            if not self.failed:
                yield "Found no photos."
            yield from self.overview.lines()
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

    def _look(self, tier: Tier) -> str:
        marks = self._settings.marks(tier, spare=tier is Tier.UNLIKELY)
        return ", ".join(filter(None, (counted(marks.stars or 0, "star"), marks.label)))
