"""A photo as the page lists it: small enough to send a whole shoot at once."""

import os
from typing import Any

from bridge.culling.verdict import Bucket, Tier
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import Placement, placement, placement_meant, scale
from bridge.sidecars.settings import SidecarSettings
from bridge.store.photos import Photo


class Tiles:
    def __init__(self, settings: SidecarSettings) -> None:
        self._settings = settings
        # A shoot has thousands of photos, but few of these.
        self._known: dict[object, tuple[Placement, Marks, bool]] = {}

    def _placed(self, photo: Photo, own: Marks) -> tuple[Placement, Marks, bool]:
        """Where it is shown, with which marks, and whether the photographer's own put it there."""
        verdict, settings = photo.verdict, self._settings
        assert verdict
        if (key := (verdict.tier, verdict.spare, own)) not in self._known:
            shown = own.over(settings.marks(verdict.tier, verdict.spare))
            self._known[key] = placement(verdict, own, settings), shown, placement_meant(own, settings) is not None
        return self._known[key]

    def tile(self, photo: Photo, chosen: bool = False) -> dict[str, Any]:
        """`chosen` says that the photographer made it the best frame of its stack."""
        assert photo.verdict
        own = photo.own_marks
        place, shown, yours = self._placed(photo, own)
        return {
            "id": photo.id,
            "name": os.path.basename(photo.capture.path),
            "taken": photo.capture.taken,
            "camera": photo.capture.camera,
            "stack": photo.verdict.stack,
            "rank": photo.verdict.rank,
            "bucket": place.bucket,
            "spare": place.spare,
            "stars": shown.stars,
            "label": shown.label,
            "yours": yours,
            "marked": chosen or bool(own),
            "ours": photo.verdict.bucket,
            "ours_spare": photo.verdict.spare,
            "highlight": place.bucket is Bucket.KEEP and self._is_highlight(photo.verdict.tier, own),
            "moments": photo.verdict.moments,
            "faults": photo.verdict.faults,
            "reasons": photo.verdict.reasons,
            "digest": photo.capture.digest,
            "change": photo.change,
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
