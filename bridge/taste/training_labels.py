"""Read marks as decisions to keep or to pass over, and show how they were read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from bridge.taste.mark_scale import UNRATED, Meaning, spoken
from bridge.taste.ratings import Rating

_FEWEST_PICKS = 0.02  # a folder with fewer has had a glance, and not a cull
_STRAY_MARKS = 0.05  # of the picks: so few rejects do not make rejecting their habit


class Decision(NamedTuple):
    kept: bool | None  # None: the mark means neither
    term: str
    correction: bool


def decide(ratings: Iterable[Rating], theirs: Meaning, ours: Meaning) -> dict[str, Decision]:
    """By photo id. A correction changes stars that we wrote, so it is read on our scale."""
    folders: dict[str, dict[str, Decision]] = defaultdict(dict)
    for rating in ratings:
        term, kept = ours.read(rating.marks) if rating.correction else theirs.read(rating.marks, rating.edited)
        folders[os.path.dirname(rating.capture.path)][rating.capture.id] = Decision(kept, term, rating.correction)
    decisions = {}
    for folder in folders.values():
        unrated = _unrated(Counter(one.kept for one in folder.values() if not one.correction), theirs)
        for id, one in folder.items():
            decisions[id] = one._replace(kept=unrated) if one.term == UNRATED and not one.correction else one
    return decisions


def _unrated(folder: Counter[bool | None], meaning: Meaning) -> bool | None:
    """What no mark means in one folder: nothing, unless the photographer has plainly been through it."""
    if UNRATED in meaning.keep:
        return True if folder[False] else None
    picked = folder[True] >= _FEWEST_PICKS * folder.total()
    only_picks = folder[False] <= _STRAY_MARKS * folder[True]
    return False if picked and (UNRATED in meaning.drop or only_picks) else None


def reading(decisions: Iterable[Decision], best_frames: int) -> list[str]:
    counts = Counter(decisions)
    lines = []
    for kept, heading in ((True, "Kept"), (False, "Passed over"), (None, "Not used")):
        parts = [
            f"{'corrected to ' * one.correction}{spoken(one.term)} ({count:,})"
            for one, count in sorted(counts.items(), key=lambda item: item[0][1:])
            if one.kept is kept
        ]
        if parts:
            lines.append(f"  {heading}: {', '.join(parts)}")
    if best_frames:
        lines.append(f"  Best frames that you chose: {best_frames:,}")
    return ["How your marks were read:", *lines] if lines else []
