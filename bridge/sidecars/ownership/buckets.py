"""Buckets as the photographer sees them: our verdict, unless their own stars, label or flag say otherwise."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bridge.culling.verdict import Bucket, Tier, Verdict
from bridge.sidecars.marks import COLOURS, PICK, REJECT, Marks
from bridge.sidecars.settings import SidecarSettings

_FLAGGED = {PICK: Bucket.KEEP, REJECT: Bucket.REJECT}
_PLAIN_TIER = {Bucket.KEEP: Tier.KEEP, Bucket.MAYBE: Tier.LIKELY, Bucket.REJECT: Tier.REJECT}


class Placement(NamedTuple):
    bucket: Bucket
    spare: bool = False

    @property
    def name(self) -> str:
        return "spare" if self.spare else self.bucket.value


_SPARE = Placement(Bucket.MAYBE, spare=True)


def placement(verdict: Verdict, own: Marks, settings: SidecarSettings) -> Placement:
    """The one rule for where a photo is shown. The plugins follow it through the tables of `scale`."""
    return placement_meant(own, settings) or Placement(verdict.bucket, verdict.spare)


def placement_meant(own: Marks, settings: SidecarSettings) -> Placement | None:
    """A flag counts first, then stars, then the label. None when the marks do not say."""
    if own.flag:
        return Placement(_FLAGGED[own.flag])
    stars, labels = scale(settings)
    return (None if own.stars is None else stars[own.stars]) or labels.get(own.label or "")


def bucket_meant(own: Marks, settings: SidecarSettings) -> Bucket | None:
    meant = placement_meant(own, settings)
    return meant.bucket if meant else None


@lru_cache(maxsize=8)
def scale(settings: SidecarSettings) -> tuple[list[Placement | None], dict[str, Placement]]:
    """What 0 to 5 stars mean, and what each label means. Stars mean the nearest tier; no stars are no rating."""
    given = {tier: getattr(settings.stars, tier) for tier in Tier}
    stars = []
    for count in range(6):
        gap = min(abs(number - count) for number in given.values()) if count else 0
        nearest = [tier for tier, number in given.items() if abs(number - count) == gap]
        stars.append(_agreed({_SPARE if tier is Tier.UNLIKELY else Placement(tier.bucket) for tier in nearest}))
    places = [*map(Placement, Bucket), _SPARE]
    labels = {
        colour: _agreed({place for place in places if getattr(settings.labels, place.name) == colour})
        for colour in COLOURS
    }
    return stars, {colour: place for colour, place in labels.items() if place}


def _agreed(places: set[Placement]) -> Placement | None:
    """The meaning of a mark that the settings give to all of these."""
    return min(places) if len({place.bucket for place in places}) == 1 else None


def for_bucket(bucket: Bucket, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    return _for_placement(Placement(bucket), shown, own, settings)


def _for_placement(place: Placement, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """The marks that put a photo there. Stars that already say so stay, and so does a label of another use."""
    marks = settings.marks(Tier.UNLIKELY if place.spare else _PLAIN_TIER[place.bucket], place.spare)
    if placement_meant(Marks(stars=shown.stars), settings) == place:
        marks = replace(marks, stars=shown.stars)
    if own.label and bucket_meant(Marks(label=own.label), settings) is None:
        marks = replace(marks, label=None)
    elif marks.label is None and shown.label:
        marks = replace(marks, label="")
    if marks.flag is None and shown.flag and _FLAGGED[shown.flag] is not place.bucket:
        marks = replace(marks, flag=0)
    return marks


def for_stars(stars: int, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """The label and flag follow the stars, so that an editor never shows one star in green."""
    place = placement_meant(Marks(stars=stars), settings)
    return replace(_for_placement(place, shown, own, settings) if place else Marks(), stars=stars)


def for_label(label: str, shown: Marks, own: Marks, settings: SidecarSettings) -> Marks:
    """A bucket's colour is a choice of that bucket."""
    place = placement_meant(Marks(label=label), settings)
    return replace(_for_placement(place, shown, own, settings) if place else Marks(), label=label)
