"""A photo as the page lists it: small enough to send a whole shoot at once."""

import os
from typing import Any

from bridge.culling.verdict import Bucket
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import bucket_meant
from bridge.sidecars.ownership.journal import recalled
from bridge.sidecars.settings import SidecarSettings
from bridge.store.photos import Photo


class Tiles:
    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        self._standings: dict[object, tuple[Bucket, Marks]] = {}  # a shoot has thousands of photos, but few of these

    def standing(self, entry: Photo) -> tuple[Bucket, Marks, Marks]:
        """A culled photo's bucket, the marks that an editor shows, and the photographer's own among them."""
        assert entry.verdict
        tier, own = entry.verdict.tier, recalled(entry.memo)[0].marks
        if (tier, own) not in self._standings:
            bucket = bucket_meant(own, self._settings) or tier.bucket
            self._standings[tier, own] = bucket, own.over(self._settings.marks(tier))
        return *self._standings[tier, own], own

    def tile(self, entry: Photo) -> dict[str, Any]:
        assert entry.verdict
        bucket, shown, own = self.standing(entry)
        return {
            "id": entry.id,
            "name": os.path.basename(entry.capture.path),
            "taken": entry.capture.taken,
            "camera": entry.capture.camera,
            "stack": entry.verdict.stack,
            "rank": entry.verdict.rank,
            "bucket": bucket,
            "stars": shown.stars,
            "label": shown.label,
            "yours": bool(own),
            "ours": entry.verdict.bucket,
            "faults": entry.verdict.faults,
            "reasons": entry.verdict.reasons,
            "digest": entry.capture.digest,
            "change": entry.change,
        }
