"""Which frames of a stack are worth the costly submodels. Stacks themselves never depend on those."""

from collections.abc import Sequence

from bridge.culling.grouping.likeness import Looks
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot


def wanted(stack: Sequence[Shot]) -> dict[str, set[str]]:
    """For each on-demand submodel, the ids of the photos to measure."""
    return {"scene": set(stand_ins(stack).values())}


def stand_ins(stack: Sequence[Shot]) -> dict[str, str]:
    """For each photo, the one whose scene it shares: the first that shows the same picture."""
    distances = Looks(stack).distances(slice(None), slice(None))
    distinct: list[int] = []
    found = {}
    for place, shot in enumerate(stack):
        twin = next((other for other in distinct if distances[place, other] < RULES.choice.same_picture), place)
        if twin == place:
            distinct.append(place)
        found[shot.id] = stack[twin].id
    return found
