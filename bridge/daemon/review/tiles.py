"""A photo as the page lists it: small enough to send a whole shoot at once."""

import os
from typing import Any

from bridge.culling.verdict import Bucket, Tier
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import Placement, placement, placement_meant, scale
from bridge.sidecars.settings import SidecarSettings
from bridge.store.corrections import entry_state
from bridge.store.photos import Photo


class Tiles:
    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        # A shoot has thousands of photos, but few of these.
        self._known: dict[object, tuple[Placement, Marks, bool]] = {}

    def standing(self, entry: Photo) -> tuple[Bucket, Marks, Marks]:
        """A culled photo's bucket, the marks that an editor shows, and the photographer's own among them."""
        own = entry_state(entry).marks
        place, shown, _ = self._placed(entry, own)
        return place.bucket, shown, own

    def _placed(self, entry: Photo, own: Marks) -> tuple[Placement, Marks, bool]:
        """Where it is shown, with which marks, and whether the photographer's own put it there."""
        verdict, settings = entry.verdict, self._settings
        assert verdict
        if (key := (verdict.tier, verdict.spare, own)) not in self._known:
            shown = own.over(settings.marks(verdict.tier, verdict.spare))
            self._known[key] = placement(verdict, own, settings), shown, placement_meant(own, settings) is not None
        return self._known[key]

    def tile(self, entry: Photo, chosen: bool = False) -> dict[str, Any]:
        """`chosen` says that the photographer made it the best frame of its stack."""
        assert entry.verdict
        own = entry_state(entry).marks
        place, shown, yours = self._placed(entry, own)
        return {
            "id": entry.id,
            "name": os.path.basename(entry.capture.path),
            "taken": entry.capture.taken,
            "camera": entry.capture.camera,
            "stack": entry.verdict.stack,
            "rank": entry.verdict.rank,
            "bucket": place.bucket,
            "spare": place.spare,
            "stars": shown.stars,
            "label": shown.label,
            "yours": yours,
            "marked": chosen or bool(own),
            "ours": entry.verdict.bucket,
            "ours_spare": entry.verdict.spare,
            "highlight": place.bucket is Bucket.KEEP and self._is_highlight(entry.verdict.tier, own),
            "moments": entry.verdict.moments,
            "faults": entry.verdict.faults,
            "reasons": entry.verdict.reasons,
            "digest": entry.capture.digest,
            "change": entry.change,
        }

    def _is_highlight(self, tier: Tier, own: Marks) -> bool:
        stars = self._settings.stars
        if own.stars is None or stars.outstanding <= stars.keep:
            return tier is Tier.OUTSTANDING
        return own.stars >= stars.outstanding

    def meanings(self) -> dict[str, Any]:
        """The bucket that each number of stars and each label puts a photo in, so that the page can show it at once."""
        stars, labels = scale(self._settings)
        return {
            "stars": [place and place.name for place in stars],
            "label": {label: place.name for label, place in labels.items()},
        }
