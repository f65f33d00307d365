"""What a photographer's stars, labels and flags mean: which are keepers, and which were passed over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bridge.errors import CullbridgeError
from bridge.sidecars.marks import COLOURS, PICK, REJECT, Marks
from bridge.sidecars.settings import SidecarSettings

UNRATED, EDITED = "unrated", "edited"
_FLAGS: dict[int | None, str] = {PICK: "pick", REJECT: "reject"}
_OTHERS = "others"
_STARS = tuple("12345")
_SPELLINGS = {"picked": "pick", "picks": "pick", "rejected": "reject", "rejects": "reject", "0": UNRATED}


@dataclass(frozen=True)
class Meaning:
    """Each is a list of terms: a number of stars, a colour, label:TEXT, pick, reject, edited, unrated or others."""

    keep: list[str]
    drop: list[str]

    def read(self, marks: Marks, edited: bool = False) -> tuple[str, bool | None]:
        """The term that decides, and whether it means a keeper. A flag counts first, then stars, then a label."""
        label = (marks.label or "").casefold()
        terms = [
            _FLAGS.get(marks.flag),
            str(marks.stars) if marks.stars else None,
            (label if label in COLOURS else f"label:{label}") if label else None,
        ]
        given = [term for term in terms if term]
        for term in [*given, *[EDITED] * edited]:
            if term in self.keep or term in self.drop:
                return term, term in self.keep
        if not given:
            return UNRATED, None
        return given[0], False if _OTHERS in self.drop and marks.flag != PICK else None


def our_scale(settings: SidecarSettings) -> Meaning:
    """The scale on which we write verdicts, and so the one on which they are corrected."""
    stars, labels = settings.stars, settings.labels
    keep = {str(stars.outstanding), str(stars.keep), labels.keep} - {"0", "none"}
    drop = {str(stars.unlikely), str(stars.reject), labels.reject} - {"0", "none"}
    return Meaning([*sorted(keep - drop), "pick"], [*sorted(drop - keep), "reject"])


def told(keep: str | None, drop: str | None, before: Meaning) -> Meaning:
    """`before`, changed by what the photographer says. Told only what keepers are, it takes any other mark as a no."""
    kept, dropped = _terms(keep or ""), _terms(drop or "")
    if both := [term for term in kept if term in dropped]:
        raise CullbridgeError(f"{spoken(both[0])} cannot mean both keep and drop")
    if keep is None:
        kept = [term for term in before.keep if term not in dropped]
    elif drop is None:
        dropped = [term for term in ("reject", _OTHERS) if term not in kept]
    if not kept:
        raise CullbridgeError("nothing is left that means keep; say what does with --keep")
    return Meaning(kept, dropped)


def spoken(term: str) -> str:
    if term in _STARS:
        return f"{term} star{'s' * (term != '1')}"
    if term in COLOURS or term.startswith("label:"):
        return f"{term.removeprefix('label:')} label"
    return f"{term} flag" if term in _FLAGS.values() else term


def _terms(text: str) -> list[str]:
    parts = (part.strip().casefold() for part in re.split("[,;]", text))
    return list(dict.fromkeys(term for part in parts if part for term in _expanded(part)))


def _expanded(part: str) -> Iterable[str]:
    if part.startswith("label:"):
        label = part.removeprefix("label:").strip()
        return [label if label in COLOURS else f"label:{label}"]
    word = re.sub(r"\s|stars?|flag|label", "", part)
    if span := re.fullmatch(r"([0-5])(?:\+|[-\N{EN DASH}]([0-5]))", word):
        low, high = sorted((int(span[1]), int(span[2] or 5)))
        return [_SPELLINGS.get(str(stars), str(stars)) for stars in range(low, high + 1)]
    if (word := _SPELLINGS.get(word, word)) in (*_STARS, *COLOURS, *_FLAGS.values(), UNRATED, EDITED, _OTHERS):
        return [word]
    raise CullbridgeError(
        f"{part!r} is not a mark; use stars (4, 3+, 1-2), a colour, label:TEXT, pick, reject, edited, unrated or others"
    )
