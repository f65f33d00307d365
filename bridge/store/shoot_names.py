"""A name for each shoot that tells it from every other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from bridge.store.photos import ShootSummary
from bridge.store.shoot_edits import NAMES
from bridge.store.store import Store


def shoot_names(store: Store, shoots: Sequence[ShootSummary]) -> dict[str, str]:
    """The photographer's own, or the folder's with as many parents as it needs. Namesakes are numbered by time."""
    given, parts = store.documents(NAMES).all(), {shoot.folder: PurePath(shoot.folder).parts for shoot in shoots}
    endings = Counter(path[-depth:] for path in parts.values() for depth in range(1, len(path) + 1))
    namesakes = defaultdict(list)
    for shoot in sorted(shoots, key=lambda shoot: (shoot.start or 0, shoot.id)):
        path = parts[shoot.folder]
        distinct = next((path[-depth:] for depth in range(1, len(path)) if endings[path[-depth:]] == 1), path)
        namesakes[given.get(shoot.id) or str(PurePath(*distinct))].append(shoot.id)
    return {
        id: f"{name} ({place} of {len(ids)})" if len(ids) > 1 else name
        for name, ids in namesakes.items()
        for place, id in enumerate(ids, 1)
    }
