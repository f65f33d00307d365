"""What a cached judgement rests on, besides the photos."""

from functools import cache

from bridge.code_digest import code_digest, data_digest
from bridge.culling import closer_look
from bridge.culling.choosing import gallery, judge
from bridge.culling.grouping import chapters, stacks


@cache
def culling_digest() -> str:
    """It changes with the code, the rules and the weights that decide a verdict."""
    modules = (module.__name__ for module in (closer_look, gallery, judge, chapters, stacks))
    return code_digest(*modules) + data_digest("*.json", "ensemble*", "moments*")
