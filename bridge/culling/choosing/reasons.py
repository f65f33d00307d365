"""A score's contributions, put as a photographer would. Only what is plain to see is given as a reason."""

import numpy as np

from bridge.culling.people.people import Cast
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.scoring.traits import NAMES, TRAITS
from bridge.features import EMOTIONS

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

# For some traits: how a frame that loses by it compares with the better one, and how the best of a stack stands out.
_PHRASES = {
    **dict.fromkeys(("blur", "softer_eyes", "overall_blur"), ("softer than {}", "sharpest of {}")),
    **dict.fromkeys(("blink", "blinks", "narrowed"), ("eyes less open than in {}", "best eyes of {}")),
    **dict.fromkeys(("dark", "darker"), ("darker than {}", "best exposed of {}")),
    **dict.fromkeys(("blown", "more_blown"), ("more overexposed than {}", "best exposed of {}")),
    **dict.fromkeys(("backlit", "harsh_light", "flare"), ("worse light on the face than in {}", "best light of {}")),
    **dict.fromkeys(("face_cut", "head_cut"), ("a head is cut that is whole in {}", "best framing of {}")),
    "smile": ("less of a smile than in {}", "best smile of {}"),
    "looking_away": ("less eye contact than {}", "best eye contact of {}"),
    "noise": ("noisier than {}", "cleanest of {}"),
    "face_missing": ("a face shows less well than in {}", "clearest faces of {}"),
    "blocked": ("a less clear view than in {}", "clearest view of {}"),
    "small_people": ("the people are smaller than in {}", "closest of {}"),
    "centred_action": ("the action is better placed in {}", "best placed action of {}"),
    "moment": ("{} shows the moment better", "clearest moment of {}"),
    "peak": ("the movement peaks in {}", "best timed of {}"),
}
# These move a score, but a photographer could not check them against the picture.
_UNSAID = np.isin(NAMES, ("face_quality", "picture_quality", "grimace", "subject_cut", "harsh_light"))
_OF_A_FACE = np.isin(NAMES, ("smile", "looking_away", "blink", "blinks", "narrowed", "backlit", "flare", "face_cut"))
_OF_LIDS = np.isin(NAMES, ("blink", "blinks", "narrowed"))
_SMILE = np.isin(NAMES, "smile")
_TASTE = np.array([name not in _PHRASES and not name.startswith("shows ") for name in NAMES])


def against(better: str, theirs: np.ndarray, own: np.ndarray, weights: np.ndarray, cast: Cast) -> list[str]:
    """Why a frame with the traits `own` lost to the one named `better`."""
    blinks = cast.blinking.any()  # which is said already
    gaps = _gaps(theirs, own) * (bool(cast.people) | ~_OF_A_FACE) * ~(blinks & _OF_LIDS)
    return [phrase.format(better) for phrase in _largest(gaps, weights, 0)] or [f"much like {better}"]


def best_of(own: np.ndarray, others: np.ndarray, weights: np.ndarray) -> str:
    """Why a frame leads its stack. `others` has the traits of each other frame, the runner-up's first."""
    gaps = _gaps(own, others)
    never_behind = (gaps * weights > -RULES.choice.worth_saying / 2).all(axis=0)
    return next(iter(_largest(gaps[0] * never_behind, weights, 1)), "best of {}").format(len(gaps) + 1)


def strengths(features: PhotoFeatures, cast: Cast, row: np.ndarray, weights: np.ndarray) -> list[str]:
    """What the picture is of, and what speaks for it."""
    said = [moment.says for moment in cast.happening.named[:1]]
    trait, people = dict(zip(NAMES, (row * (row * weights > 0)).tolist(), strict=True)), cast.counts.sum()
    happy = features.emotions[cast.counts, EMOTIONS.index("happy")]
    if trait["smile"] > 0 and cast.posing and happy.min() > RULES.choice.smiling:
        said.append("smiling")
    if trait["looking_away"] < 0 and cast.happening.is_of("posed") and cast.looking.all():
        said.append("looking at the camera" if people == 1 else "everyone looking at the camera")
    return (said + _standing_out(row * _TASTE, weights))[:3]


def weaknesses(row: np.ndarray, weights: np.ndarray) -> list[str]:
    return _standing_out(row, -weights) or ["nothing stands out"]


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


def _gaps(better: np.ndarray, worse: np.ndarray) -> np.ndarray:
    """A face that is only less serious than another has no smile to speak of."""
    return np.where(_SMILE & (better < RULES.choice.plain) & (better > worse), 0, better - worse)


def _plain(values: np.ndarray, weights: np.ndarray) -> list[int]:
    """The traits whose values are plain to see and count for much, the weightiest first."""
    parts = values * weights * ~_UNSAID * (np.abs(values) > RULES.choice.plain)
    return [index for index in np.argsort(-parts).tolist() if parts[index] > RULES.choice.worth_saying]


def _standing_out(row: np.ndarray, weights: np.ndarray) -> list[str]:
    found: dict[object, str] = {}
    for index in _plain(row, weights):
        trait = TRAITS[index]
        found.setdefault(_PHRASES.get(trait.name, trait), trait.more if row[index] > 0 else trait.less)
    return list(found.values())[:2]


def _largest(gaps: np.ndarray, weights: np.ndarray, form: int) -> list[str]:
    said = []
    for index in _plain(gaps, weights):
        trait = TRAITS[index]
        liked = trait.more if gaps[index] > 0 else trait.less
        # A taste can turn a trait round, and then its usual phrase would say the opposite.
        usual = (weights[index] > 0) == (trait.name in ("smile", "peak", "moment", "centred_action"))
        general = f"{{}} does better for {liked}", f"best of {{}} for {liked}"
        said.append((_PHRASES.get(trait.name, general) if usual else general)[form])
    return list(dict.fromkeys(said))[:2]
