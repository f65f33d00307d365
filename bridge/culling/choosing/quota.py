"""Bring a shoot's keepers to a wanted number, on request."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bridge.culling.verdict import Bucket, Tier, Verdict

_KEPT = "kept to reach the number asked for"
_LEFT = "beyond the number asked for"


def apply_quota(verdicts: Sequence[Verdict], count: int, chapter_of: Mapping[str, int] | None = None) -> list[Verdict]:
    """Keep `count`, fewer only if the rest have defects. Those left out become maybes, never rejects.

    `chapter_of` gives each photo's part of the day, and then every part gets its share.
    """
    eligible = sorted(filter(_is_eligible, verdicts), key=lambda one: (*_claim(one), one.photo))
    if chapter_of:
        eligible = _interleaved(eligible, chapter_of)
    kept = {one.photo for one in eligible[:count]}
    return [_moved(verdict, verdict.photo in kept) for verdict in verdicts]


def claims(verdicts: Sequence[Verdict]) -> np.ndarray:
    """All that `share_out` needs of one shoot, and small enough to hold for a library."""
    return np.array([_claim(one) for one in verdicts if _is_eligible(one)]).reshape(-1, 3)


def share_out(shoots: Sequence[np.ndarray], count: int) -> list[int]:
    """How many of the best `count` photos each shoot has."""
    owners = np.repeat(np.arange(len(shoots)), [len(shoot) for shoot in shoots])
    best = np.lexsort(np.concatenate(shoots).T[::-1])[:count]
    return np.bincount(owners[best], minlength=len(shoots)).tolist()


def _is_eligible(verdict: Verdict) -> bool:
    return verdict.bucket is not Bucket.REJECT or verdict.faults == ["duplicate"]


def _claim(verdict: Verdict) -> tuple[int, int, float]:
    """The least is the strongest."""
    return _class(verdict), verdict.rank, -verdict.score


def _class(verdict: Verdict) -> int:
    """Keepers go first, then the other stacks' best frames, and only then a second frame of any stack."""
    if verdict.bucket is Bucket.MAYBE:
        return 1 if verdict.rank == 1 else 2
    return 0 if verdict.bucket is Bucket.KEEP else 3


def _interleaved(best_first: list[Verdict], chapter_of: Mapping[str, int]) -> list[Verdict]:
    """Every chapter's best photo, then each chapter in proportion to its stacks."""
    sizes = Counter(chapter_of.get(one.photo) for one in best_first if one.rank == 1)
    seen: Counter[int | None] = Counter()
    turn = {}
    for verdict in best_first:
        chapter = chapter_of.get(verdict.photo)
        first = seen[chapter] == 0 and verdict.bucket is not Bucket.REJECT
        turn[verdict.photo] = (-1, 0.0) if first else (_class(verdict), seen[chapter] / max(sizes[chapter], 1))
        seen[chapter] += 1
    return sorted(best_first, key=lambda one: turn[one.photo])


def _moved(verdict: Verdict, keep: bool) -> Verdict:
    if keep == (verdict.bucket is Bucket.KEEP):
        return verdict
    tier, reason = (Tier.KEEP, _KEPT) if keep else (Tier.LIKELY, _LEFT)
    return replace(verdict, tier=tier, reasons=[reason, *verdict.reasons])
