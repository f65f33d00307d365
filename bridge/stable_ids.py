"""Ids that outlast changes to what they name, and are the same for the same input."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import count


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


def lasting_ids(
    groups: Sequence[Sequence[str]],
    previous: Mapping[str, str],
    seeds: Sequence[object],
    in_use: Callable[[str], bool] = lambda _: False,
) -> list[str]:
    """An id for each group. An old one goes to the group with most of its members, and a new one comes from a seed."""
    claims = Counter(
        (index, previous[member]) for index, group in enumerate(groups) for member in group if member in previous
    )
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for (index, old), _ in claims.most_common():
        if index not in ids and old not in taken:
            ids[index] = old
            taken.add(old)
    for index, seed in enumerate(seeds):
        if index not in ids:
            candidates = (fingerprint(seed, salt) for salt in count())
            ids[index] = next(new for new in candidates if new not in taken and not in_use(new))
            taken.add(ids[index])
    return [ids[index] for index in range(len(groups))]
