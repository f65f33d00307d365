"""A taste, as plain data: a weight for each trait, and where keepers begin."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

FORMAT = 1


@dataclass(frozen=True)
class Profile:
    weights: dict[str, float]  # by trait; one that is missing has the built-in weight, and an unknown one is ignored
    bias: float
    keep_from: float = 0.5  # the score from which a stack's best frame is a keeper
    format: int = FORMAT

    def __post_init__(self) -> None:
        if self.format > FORMAT:
            raise ValueError("it was made by a newer Cullbridge; upgrade to use it")


@cache
def default() -> Profile:
    return Profile(**json.loads((files("bridge.models") / "ensemble.json").read_text(encoding="utf-8")))
