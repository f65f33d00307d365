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
_TIERS = {"keep": Tier.KEEP, "maybe": Tier.LIKELY, "spare": Tier.UNLIKELY, "reject": Tier.REJECT}


class Tally:
    """It keeps counts and not rows, so a library costs it little."""

    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self.actions: Counter[str] = Counter()
        self.failed = 0
        self.overview = Overview()  # give it to `cull`, and the summary says what the keepers cover
        self._places: Counter[str] = Counter()  # the photographer's own marks count first
        self._faults: Counter[str] = Counter()
        self._stacks = self._theirs = self._highlights = self._critiqued = 0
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
            place, own = result.photo.placement(self._settings), result.photo.own_marks
            self._places[place.name] += 1
            self._highlights += place.bucket is Bucket.KEEP and verdict.tier is Tier.OUTSTANDING and own.stars is None
            self._stacks += verdict.rank == 1
            self._theirs += bool(own)
            self._critiqued += photo_state(result.photo).critiqued
            if place.bucket is verdict.bucket is Bucket.REJECT:
                self._faults.update(sorted(verdict.faults, key=lambda fault: fault == "duplicate")[:1])
        return result.failures

    def summary(self, dry_run: bool = False) -> Iterator[str]:
        if photos := self._places.total():
            yield f"Culled {counted(photos, 'photo')} in {counted(self._stacks, 'stack')}."
            for name, tier in _TIERS.items():
                count = self._places[name]
                yield f"  {name.capitalize():7}{count:6,}  {self._look(tier) if count else ''}".rstrip()
            if faults := [f"{count} {FAULTS.get(fault, fault)}" for fault, count in self._faults.most_common()]:
                yield f"Rejected: {', '.join(faults)}."
            yield from self.overview.lines()
            if self._theirs:
                yield f"Your own stars, labels or flags on {counted(self._theirs, 'photo')} stay as they are."
            if self._critiqued:
                yield (
                    f"Release 0.2 left its scores and reasons inside {counted(self._critiqued, 'photo')}, and editors "
                    "copy those into exports. Cull again with --embed to take them out."
                )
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
        look = ", ".join(filter(None, (counted(marks.stars or 0, "star"), marks.label)))
        if tier is Tier.KEEP and self._highlights:
            stars = counted(self._settings.stars.outstanding, "star")
            return f"{look}; {stars} for {counted(self._highlights, 'highlight')}"
        return f"{look}; a better frame shows the same moment" if tier is Tier.UNLIKELY else look
