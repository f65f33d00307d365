"""Buckets as the photographer sees them: our verdict, unless their own stars, label or flag say otherwise."""

from dataclasses import replace

from bridge.culling.verdict import Bucket, Tier
from bridge.sidecars.marks import PICK, REJECT, Marks
from bridge.sidecars.settings import SidecarSettings

_FLAGGED = {PICK: Bucket.KEEP, REJECT: Bucket.REJECT}
_PLAIN_TIER = {Bucket.KEEP: Tier.KEEP, Bucket.MAYBE: Tier.LIKELY, Bucket.REJECT: Tier.REJECT}


def bucket_meant(own: Marks, settings: SidecarSettings) -> Bucket | None:
    """A flag counts first, then stars, then the label. None when the marks do not say."""
    if own.flag:
        return _FLAGGED[own.flag]
    if own.stars is not None and (own.stars or 0 in vars(settings.stars).values()):
        gaps = {tier: abs(getattr(settings.stars, tier) - own.stars) for tier in Tier}
        nearest = {tier.bucket for tier, gap in gaps.items() if gap == min(gaps.values())}
        if len(nearest) == 1:
            return nearest.pop()
    labelled = [bucket for bucket in Bucket if getattr(settings.labels, bucket) == own.label]
    return labelled[0] if len(labelled) == 1 else None


def for_bucket(bucket: Bucket, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """The marks that put a photo in a bucket. Stars that already say so stay, and so does a label of another use."""
    marks = settings.marks(_PLAIN_TIER[bucket])
    if bucket_meant(Marks(stars=shown.stars), settings) is bucket:
        marks = replace(marks, stars=shown.stars)
    if own.label and bucket_meant(Marks(label=own.label), settings) is None:
        marks = replace(marks, label=None)
    elif marks.label is None and shown.label:
        marks = replace(marks, label="")
    if marks.flag is None and shown.flag and _FLAGGED[shown.flag] is not bucket:
        marks = replace(marks, flag=0)
    return marks


def for_stars(stars: int, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """The label and flag follow the stars, so that an editor never shows one star in green."""
    bucket = bucket_meant(Marks(stars=stars), settings)
    return replace(for_bucket(bucket, shown, own, settings) if bucket else Marks(), stars=stars)


def for_label(label: str, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """A bucket's colour is a choice of that bucket."""
    bucket = bucket_meant(Marks(label=label), settings)
    return replace(for_bucket(bucket, shown, own, settings) if bucket else Marks(), label=label)
