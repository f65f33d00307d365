"""Which frames of a stack are worth the costly submodels. Stacks themselves never depend on those."""

from collections.abc import Collection, Sequence

import numpy as np

from bridge.culling.grouping.arrangement import movement
from bridge.culling.grouping.likeness import Looks
from bridge.culling.grouping.series import find_series
from bridge.culling.people import views
from bridge.culling.people.people import casts
from bridge.culling.rules import RULES
from bridge.culling.scoring import ensemble, full_focus, profile, traits
from bridge.culling.shot import Shot


def wanted(stack: Sequence[Shot], submodels: Collection[str]) -> dict[str, dict[str, str]]:
    """For each photo and each of these on-demand submodels that it needs, the photo to measure for it."""
    sources = {"scene": stand_ins(stack)} if "scene" in submodels else {}
    for name, choose in (("full_focus", _competing), ("recognition", views.wanted)):
        if name in submodels:
            sources[name] = {id: id for id in choose(stack)}
    return {shot.id: {name: own[shot.id] for name, own in sources.items() if shot.id in own} for shot in stack}


def stand_ins(stack: Sequence[Shot]) -> dict[str, str]:
    """For each photo, the one whose scene it shares: the crispest that shows the same picture."""
    if len(stack) == 1:
        return {stack[0].id: stack[0].id}
    rules, heads = RULES.choice, np.array([_heads(shot) for shot in stack])
    reach = rules.untimed_picture if all(shot.taken is None for shot in stack) else rules.same_picture
    same = Looks(stack).distances(slice(None), slice(None)) < reach
    moved = movement(stack)
    same &= moved < rules.same_arrangement[bool(moved.max() > rules.lively)]
    same &= ~(np.abs(heads[:, None] - heads) > (0, rules.same_head)).any(axis=2)  # a kiss turns a head or hides it
    distinct: list[int] = []
    found = {}
    for place in sorted(range(len(stack)), key=lambda place: -stack[place].features.embedding.crispness):
        twin = next((other for other in distinct if same[place, other]), place)
        if twin == place:
            distinct.append(place)
        found[stack[place].id] = stack[twin].id
    return found


def _competing(stack: Sequence[Shot]) -> set[str]:
    """By the built-in taste, so that a new profile decodes nothing again."""
    if sum(map(full_focus.has_more_to_show, stack)) < 2 or find_series(stack):
        return set()
    people = casts(stack)
    return full_focus.competing(stack, people, ensemble.logits(traits.table(stack, people), profile.default()).tolist())


def _heads(shot: Shot) -> tuple[float, float]:
    """How many large faces it has, and how far they are turned. NaN in a crowd, where both change all the time."""
    faces = shot.features.faces
    large = faces.widths >= RULES.people.smallest * faces.widths.max(initial=0)
    return (large.sum(), np.abs(faces.pose[large, 0]).mean()) if 0 < large.sum() <= 2 else (np.nan, np.nan)
