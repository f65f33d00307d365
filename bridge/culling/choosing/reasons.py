"""A score's contributions, put as a photographer would."""

import numpy as np

from bridge.culling.people.people import Cast
from bridge.culling.scoring.traits import TRAITS

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NOTICEABLE = 0.15  # in logits

# For some traits: how a frame that loses by it compares with the better one, and how the best of a stack stands out.
_SOFTER = "softer than {}", "sharpest of {}"
_EYES = "eyes less open than in {}", "best eyes of {}"
_EXPRESSION = "weaker expression than {}", "best expression of {}"
_FRAMING = "weaker framing than {}", "best framing of {}"
_PHRASES = {
    **dict.fromkeys(("blur", "overall_blur"), _SOFTER),
    **dict.fromkeys(("blink", "blinks", "narrowed"), _EYES),
    **dict.fromkeys(("dark", "darker"), ("darker than {}", "best exposed of {}")),
    **dict.fromkeys(("blown", "more_blown"), ("more overexposed than {}", "best exposed of {}")),
    **dict.fromkeys(("smile", "grimace", "face_quality"), _EXPRESSION),
    **dict.fromkeys(("picture_quality", "face_cut", "subject_cut", "centred", "thirds", "balance"), _FRAMING),
    "looking_away": ("less eye contact than {}", "best eye contact of {}"),
    "noise": ("noisier than {}", "cleanest of {}"),
    "face_missing": ("a face is hidden that {} shows", "most faces in view of {}"),
}


def against(better: str, gaps: np.ndarray, weights: np.ndarray) -> list[str]:
    """Why a frame lost to the one named `better`. `gaps` is the better one's traits less its own."""
    phrases = _largest(gaps * weights, gaps, 0)
    return [phrase.format(better) for phrase in phrases] or [f"much like {better}"]


def best_of(size: int, gaps: np.ndarray, weights: np.ndarray) -> str:
    """Why a frame leads its stack. `gaps` is its traits less the runner-up's."""
    return next(iter(_largest(gaps * weights, gaps, 1)), "best of {}").format(size)


def standing_out(row: np.ndarray, weights: np.ndarray, good: bool) -> list[str]:
    """The traits that most raise a frame's score, or most lower it."""
    parts = row * weights * (1 if good else -1)
    found: dict[object, str] = {}
    for index in np.argsort(-parts):
        trait = TRAITS[index]
        if parts[index] > _NOTICEABLE:
            found.setdefault(_PHRASES.get(trait.name, trait), trait.more if row[index] > 0 else trait.less)
    return list(found.values())[:2]


def closed_eyes(cast: Cast) -> str:
    places = np.flatnonzero(cast.blinking[cast.counts]).tolist()
    count = int(cast.counts.sum())
    if count == 1:
        return "eyes closed"
    if len(places) > 2 or len(places) == count:
        return f"eyes closed, {len(places)} of {count} people"
    return f"eyes closed, {' and '.join(_place(place, count) for place in places)}"


def _place(place: int, count: int) -> str:
    side, steps = ("left", place) if place <= count / 2 and place < count - 1 else ("right", count - 1 - place)
    if steps == 0:
        return f"on the {side}"
    return f"{_ORDINALS[steps] if steps < len(_ORDINALS) else f'number {steps + 1}'} from {side}"


def _largest(parts: np.ndarray, gaps: np.ndarray, form: int) -> list[str]:
    """The two phrases with the most weight behind them, counting traits that share a phrase together."""
    totals: dict[str, float] = {}
    for trait, part, gap in zip(TRAITS, parts.tolist(), gaps.tolist(), strict=True):
        liked = trait.more if gap > 0 else trait.less
        phrase = _PHRASES.get(trait.name, (f"{{}} does better for {liked}", f"best of {{}} for {liked}"))[form]
        totals[phrase] = totals.get(phrase, 0) + part
    return sorted((phrase for phrase in totals if totals[phrase] > _NOTICEABLE), key=lambda one: -totals[one])[:2]
