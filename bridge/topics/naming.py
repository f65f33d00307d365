"""Names and quality scores for groups of photos."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

BEST_QUALITY = 30
_LEAST_PHOTOS = 8
_WORDS = 3


def quality(counts: Counter[str], photos: int, size_points: int = BEST_QUALITY) -> int:
    """Howard's score: 3 for each label that more than half of the photos have, and 1 for every 5 photos."""
    if photos < _LEAST_PHOTOS:
        return 0
    common = sum(count > photos / 2 for count in counts.values())
    return min(BEST_QUALITY, 3 * common + min(photos // 5, size_points))


def names(counts: Sequence[Counter[str]], sizes: Sequence[int]) -> list[str]:
    """A name for each group, from the labels that are common in it and rarer elsewhere."""
    everywhere: Counter[str] = Counter()
    for group in counts:
        everywhere.update(group)
    total = sum(sizes)
    result = []
    for group, size in zip(counts, sizes, strict=True):
        weight = {word: count * math.log1p(count / size * total / everywhere[word]) for word, count in group.items()}
        best = sorted(weight, key=lambda word: (-weight[word], word))[:_WORDS]
        result.append(", ".join(word for word in best if weight[word] >= weight[best[0]] / 2) or "no labels")
    return result


def distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets a number."""
    given: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}" if number > 1 else name for number in itertools.count(1))
        given[next(one for one in numbered if one not in given)] = None
    return list(given)
