"""What is happening in a picture: its scene vector, compared with the phrases of models/moments.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from bridge.culling.rules import RULES

Kind = Literal["posed", "candid", "tender", "action", "detail"]


@dataclass(frozen=True, eq=False)
class Moment:
    """The fields are explained in models/moments.toml."""

    name: str
    named_from: float
    kind: Kind
    weight: int
    says: str
    faces: tuple[int, int] = (0, 999)
    anywhere: bool = False
    main_people: bool = False
    needs: str = ""
    unlike: dict[str, float] = field(default_factory=dict)

    @property
    def is_key(self) -> bool:
        return self.weight > 2

    @property
    def is_affection(self) -> bool:
        """A kiss, an embrace, laughter or tears."""
        return self.anywhere and self.kind == "tender"


@dataclass(frozen=True)
class Seen:
    """What the face models know better than the scene model, about the people who count. The signs run from 0 to 1."""

    faces: int
    posing: float
    laughing: float
    open_eyed: float  # all of them, and plainly so
    smiling: float  # the least of one or two who are close

    def against(self, moment: Moment) -> float:
        """In log-odds."""
        fewest, most = moment.faces
        if not fewest <= self.faces <= most or (moment.needs and not getattr(self, moment.needs)):
            return np.inf
        return sum(odds * shown for sign, odds in moment.unlike.items() if (shown := getattr(self, sign)))


@dataclass(frozen=True)
class Happening:
    """What one picture shows. It is empty when the scene model is off."""

    named: tuple[Moment, ...] = ()  # likely enough to say so, the weightiest first
    possible: tuple[Moment, ...] = ()  # these and the doubtful ones, which is enough to excuse closed eyes
    margins: dict[str, float] = field(default_factory=dict)  # for each moment, log-odds above what naming it takes
    peak: float = 0.0  # below 0 for standing still, and 1 or more at the height of a movement

    @property
    def is_affectionate(self) -> bool:
        return any(moment.is_affection for moment in self.named)

    def sureness(self, moment: Moment) -> float:
        """From 0 when it is not even possible to 1 when it is plain."""
        return min(1, (self.margins[moment.name] + RULES.moments.doubt) / (RULES.moments.sure + RULES.moments.doubt))

    def is_of(self, kind: Kind) -> bool:
        return any(moment.kind == kind for moment in self.named)

    def may_be(self, *kinds: Kind) -> bool:
        return any(moment.kind in kinds for moment in self.possible)


@cache
def catalogue() -> dict[str, Moment]:
    return {
        name: Moment(name, **{key: value for key, value in entry.items() if key not in ("phrases", "unless")})
        for name, entry in _written()["moments"].items()
    }


def phrases() -> list[str]:
    return sorted({phrase for group in _groups() for phrase in group})


def happening(scene: np.ndarray | None, seen: Seen) -> Happening:
    if scene is None:
        return Happening()
    rules, known = RULES.moments, list(catalogue().values())
    vectors, starts, scale, bias = _phrase_vectors()
    fits = np.maximum.reduceat(scale * (vectors @ scene) + bias, starts)
    ordinary, (for_it, against) = fits[0], fits[1:].reshape(-1, 2).T
    # The last of each is the peak's.
    evidence, lead = (for_it - rules.usual_fit + for_it - ordinary) / 2, for_it - against
    rival = max(fit for fit, moment in zip(for_it, known, strict=False) if not moment.anywhere)
    margins = {}
    for moment, found, ahead, fit in zip(known, evidence.tolist(), lead.tolist(), for_it.tolist(), strict=False):
        margin = min(found - moment.named_from, ahead + rules.confusion - max(moment.named_from, 0))
        if not moment.anywhere and fit < rival:
            margin = min(margin, fit - rival + rules.behind_likeliest)
        margins[moment.name] = margin - seen.against(moment)
    ranked = sorted(known, key=lambda moment: (-moment.weight, -margins[moment.name]))
    moving = np.clip(1 + (max(evidence[-1], margins["action"]) + rules.doubt) / rules.doubt, 0, 1)
    return Happening(
        named=tuple(moment for moment in ranked if margins[moment.name] > 0),
        possible=tuple(moment for moment in ranked if margins[moment.name] > -rules.doubt),
        margins=margins,
        peak=float(moving * lead[-1] / rules.peak),
    )


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads((files("bridge.models") / "moments.toml").read_text("utf-8"))


def _groups() -> list[list[str]]:
    """The ordinary phrases, then those for and against each moment, and last those for and against the peak."""
    entries = [*_written()["moments"].values(), _written()["peak"]]
    return [_written()["ordinary"], *(entry[side] for entry in entries for side in ("phrases", "unless"))]


@cache
def _phrase_vectors() -> tuple[np.ndarray, np.ndarray, float, float]:
    """The vectors of all groups one after another, where each group starts, and the model's scale and bias."""
    with (files("bridge.models") / "moments.npz").open("rb") as file, np.load(file) as stored:
        by_phrase = dict(zip(stored["phrases"].tolist(), stored["vectors"].astype(np.float32), strict=True))
        scale, bias = stored["calibration"].tolist()
    sizes = np.array([len(group) for group in _groups()])
    return np.array([by_phrase[phrase] for group in _groups() for phrase in group]), sizes.cumsum() - sizes, scale, bias
