"""The traits that a frame has only beside the others of its stack."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from bridge.culling.grouping.likeness import exposure_stops
from bridge.culling.people.people import Cast
from bridge.culling.rules import RULES
from bridge.culling.scoring import full_focus
from bridge.culling.shot import Shot
from bridge.features import Levels

# The traits that faces give, and which of two values is the worse.
_FACE_TRAITS = dict.fromkeys(("blur", "blink", "blinks", "narrowed", "looking_away", "grimace"), max)
_FACE_TRAITS |= dict.fromkeys(("face_cut", "head_cut", "backlit", "harsh_light", "flare", "blocked"), max)
_FACE_TRAITS |= dict.fromkeys(("smile", "face_quality", "picture_quality", "moment"), min)


def compare(stack: Sequence[Shot], people: Sequence[Cast], rows: list[dict[str, float]]) -> None:
    """Adds them to `rows`, which hold each frame's own traits."""
    _compare_eyes(stack, people, rows)
    _compare_counts(stack, people, rows)
    _compare_light(stack, rows)
    _compare_clarity(people, rows)
    _compare_pace(stack, rows)
    for row, softer in zip(rows, full_focus.softer(stack, people).tolist(), strict=True):
        row["softer_eyes"] = softer


def _compare_eyes(stack: Sequence[Shot], people: Sequence[Cast], rows: list[dict[str, float]]) -> None:
    """Each person against themselves, since narrow eyes in every frame are simply their eyes."""
    widest: dict[int, float] = {}
    openings = []
    for shot, cast in zip(stack, people, strict=True):
        opening = {}
        for face in np.flatnonzero(cast.counts & ~np.isnan(cast.closed)):
            eyes = shot.features.eyes
            person = int(cast.person[face])
            ratio = float(eyes.ratio[face, eyes.readable[face]].mean())
            widest[person] = max(ratio, widest.get(person, 0.01))
            if not cast.excuse[face] and not cast.happening.is_of("action"):
                opening[person] = ratio
        openings.append(opening)
    for row, opening in zip(rows, openings, strict=True):
        lost = max([0, *(1 - ratio / widest[person] for person, ratio in opening.items())])
        row["narrowed"] = RULES.traits.narrowed.above(lost)


def _compare_counts(stack: Sequence[Shot], people: Sequence[Cast], rows: list[dict[str, float]]) -> None:
    """A frame must not gain by having less to find fault with, as when a face is lost or smeared."""
    confident = (shot.features.faces.confidence > RULES.choice.confident for shot in stack)
    most = _usual_most([(sure & cast.counts).sum() for sure, cast in zip(confident, people, strict=True)])
    legible = [cast.legible for cast in people]
    legible = np.minimum(legible, _usual_most(legible)).tolist()
    own, posed = [dict(row) for row in rows], any(cast.posing for cast in people)
    for shot, row, cast, count in zip(stack, rows, people, legible, strict=True):
        fuller = [place for place, more in enumerate(legible) if more > count]
        if cast.happening.may_be("tender", "action", "detail") and not cast.posing:
            # A face is hidden in an embrace or a tackle, so only frames of the very same picture compare.
            fuller = [place for place in fuller if np.all(stack[place].features.scene == shot.features.scene)]
        elif len(cast.people) < most and (most <= 2 or posed):  # in a crowd, faces come and go
            row["face_missing"] = RULES.traits.hidden_face + (most - len(cast.people)) / most
        if fuller:
            row.setdefault("face_missing", RULES.traits.chance_face * (1 - count / max(legible)))
            for name, worse in _FACE_TRAITS.items():
                row[name] = worse(row.get(name, 0), median(own[place].get(name, 0) for place in fuller))


def _compare_clarity(people: Sequence[Cast], rows: list[dict[str, float]]) -> None:
    """Nor by blur, noise or burnt highlights, which change how all else reads. Only a real blink is worse."""
    rules, own = RULES.traits, [dict(row) for row in rows]
    murk = np.array([[row.get(name, 0) for name in ("blur", "noise", "more_blown")] for row in rows])
    for row, mine in zip(rows, murk, strict=True):
        blur, noise, blown = (mine - murk).T
        murkier = (np.maximum(blur, noise) > rules.murkier) & (np.minimum(blur, noise) > -rules.murkier)
        clipped = (blown > rules.clipping) & (blur > -rules.slight)  # which hides noise and a slight blur, but no more
        clear = np.flatnonzero(murkier | clipped).tolist()
        if clearer := [own[place] for place in clear if not people[place].blinking.any()]:
            for name in ("overall_blur", "noise", *_FACE_TRAITS):
                worse = _FACE_TRAITS.get(name, max)
                row[name] = worse(row.get(name, 0), median(other.get(name, 0) for other in clearer))


def _usual_most(counts: Sequence[int]) -> int:
    """What a quarter of the frames reach. One face too many in a long series is a passer-by or a poster."""
    return int(sorted(counts, reverse=True)[(len(counts) - 1) // 4])


def _compare_pace(stack: Sequence[Shot], rows: list[dict[str, float]]) -> None:
    """A movement peaks while the shutter is firing fast. A frame long before or after shows a pose that is held."""
    times = np.array([np.nan if shot.taken is None else shot.taken for shot in stack])
    nearest = (np.abs(times[:, None] - times) + np.diag(np.full(len(stack), np.inf))).min(axis=1)
    quick, slow = RULES.stacks.one_movement
    for row, pause in zip(rows, nearest, strict=True):
        if pause > slow and nearest.min() < quick:
            row["peak"] = min(row["peak"], 0)


def _compare_light(stack: Sequence[Shot], rows: list[dict[str, float]]) -> None:
    """Each frame against the best exposed one."""
    rules, levels = RULES.traits, Levels(*np.transpose([shot.features.exposure.frame for shot in stack]))
    stops, unused, best = exposure_stops(levels), _headroom(levels), _best_exposed(levels)
    under, over = rules.same_exposure
    # A full channel hides how much lighter a frame is, as on a sunlit lawn, so each level that is full counts too.
    full = (np.array([levels.middle, levels.highlights, levels.brightest]) >= rules.full_level).sum(axis=0)
    stops_over = stops + rules.hidden_stops * np.maximum(full - full[best], 0)
    for row, stop, lighter, spare, white in zip(rows, stops, stops_over, unused, levels.white, strict=True):
        row["darker"] = max(0.0, (stops[best] - stop + spare - unused[best]) / 2 - under)
        row["more_blown"] = max(0.0, lighter - stops[best] - over) * min(
            1.0, rules.burning.of(white - levels.white.min())
        )


def _best_exposed(levels: Levels) -> int:
    """Within a stack the scene is the same, so the best exposure fills the range and burns out least."""
    by_white, by_middle = RULES.traits.exposure_costs
    off_middle = np.abs(np.log2(levels.middle / RULES.traits.ideal_levels[1] + 0.05))
    return int(np.argmin(_headroom(levels) + by_white * levels.white + by_middle * off_middle))


def _headroom(levels: Levels) -> np.ndarray:
    """The stops that are left above the highlights."""
    return np.maximum(0, 2.2 * np.log2(RULES.traits.ideal_levels[0] / (levels.brightest + 0.01)))
