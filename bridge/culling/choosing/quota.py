"""Bring a shoot's keepers to a wanted number, and name its highlights. Both follow the gallery's order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bridge.culling.rules import RULES
from bridge.culling.verdict import Bucket, Tier, Verdict

_KEPT = "kept to reach the number asked for"
_LEFT = "beyond the number asked for"


def apply_quota(verdicts: Iterable[Verdict], kept: Collection[str]) -> list[Verdict]:
    """Make exactly these photos the keepers. Those left out become maybes, never rejects."""
    return [_moved(verdict, verdict.photo in kept) for verdict in verdicts]


def with_highlights(verdicts: Sequence[Verdict], order: Iterable[str], count: int | None = None) -> list[Verdict]:
    """The first keepers in this order are outstanding."""
    keepers = {verdict.photo for verdict in verdicts if verdict.bucket is Bucket.KEEP}
    first = set(
        [id for id in order if id in keepers][
            : int(len(keepers) * RULES.gallery.highlights + 0.5) if count is None else count
        ]
    )
    tiers = {id: Tier.OUTSTANDING if id in first else Tier.KEEP for id in keepers}
    return [
        one if tiers.get(one.photo, one.tier) is one.tier else replace(one, tier=tiers[one.photo]) for one in verdicts
    ]


def by_quota(reasons: Sequence[str]) -> bool:
    """Whether a photo with these reasons is in its bucket because of a quota."""
    return bool(reasons) and reasons[0] in (_KEPT, _LEFT)


class Claim(NamedTuple):
    """What one shoot brings to a quota that it shares with others."""

    fixed: int  # keepers that no quota can take away
    keepers: int  # further photos that are keepers on their merits
    others: int  # further photos that are not rejected
    best: float  # the score of the first of those


def share_out(claims: Sequence[Claim], count: int) -> list[int]:
    """How many each shoot keeps: first one keeper of each, then keepers in proportion, and only then maybes."""
    turns = []
    for shoot, (fixed, keepers, others, best) in enumerate(claims):
        for place in range(keepers):
            turns.append((0, (fixed + place) / (fixed + keepers), -best, shoot))
        turns += [(1, (place + bool(fixed + keepers)) / (others + 1), -best, shoot) for place in range(others)]
    shares = [claim.fixed for claim in claims]
    for *_, shoot in sorted(turns)[: max(0, count - sum(shares))]:
        shares[shoot] += 1
    return shares


def _moved(verdict: Verdict, keep: bool) -> Verdict:
    if keep == (verdict.bucket is Bucket.KEEP):
        return verdict
    reasons = verdict.reasons[1:] if by_quota(verdict.reasons) else [_KEPT if keep else _LEFT, *verdict.reasons]
    return replace(verdict, tier=Tier.KEEP if keep else Tier.LIKELY, spare=False, reasons=reasons)
