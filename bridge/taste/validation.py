"""Learn a profile from a photographer's choices, and check it on stacks that it did not learn from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.culling.scoring import ensemble
from bridge.culling.scoring.profile import Profile, default
from bridge.culling.scoring.traits import NAMES
from bridge.errors import CullbridgeError
from bridge.taste.fit import Kind, Questions, StackChoices, fit, questions

FEWEST, FEWEST_A_SIDE, FEWEST_STACKS = 30, 8, 10
_FOLDS, _RUNS = 5, 15
_LEAST_GAIN, _LEAST_AGREEMENT = 0.02, 0.55
_COIN_ERROR = 0.55  # the standard error of a coin's agreement, times the root of the number of stacks


@dataclass(frozen=True)
class Taste:
    profile: Profile
    agreement: float  # how often it puts a held-out keeper above a frame that was passed over: the ROC curve's area
    built_in: float  # the same for the built-in profile
    better: bool  # by more than chance
    stacks_needed: int | None  # for a lead of this size to be more than chance; None if it is too small to matter
    keep_rate: float | None  # the share of stacks with a keeper; corrections alone do not show it


def learn_taste(stacks: Sequence[StackChoices]) -> Taste:
    """`stacks` are in the order of taking."""
    require_enough(sum(int(one.kept.sum()) for one in stacks), sum(int((~one.kept).sum()) for one in stacks))
    if len(stacks) < FEWEST_STACKS:
        raise CullbridgeError(
            f"too few different pictures to learn from: they make {len(stacks)} stacks, and {FEWEST_STACKS} are needed"
        )
    asked, usual = questions(stacks), ensemble.weights(default())
    weights = fit(asked)
    agreement, built_in, doubt = _held_out(asked, usual)
    needed = _stacks_needed(len(stacks), agreement, built_in, doubt)
    better = needed is not None and needed <= len(stacks)
    bias, keep_rate = _keep_line(stacks, weights, usual)
    named = dict(zip(NAMES, weights.round(4).tolist(), strict=True))
    return Taste(Profile(named, round(bias, 4), default().keep_from), agreement, built_in, better, needed, keep_rate)


def require_enough(kept: int, passed: int) -> None:
    found = f"{kept:,} kept and {passed:,} passed over"
    if kept + passed < FEWEST:
        raise CullbridgeError(f"too few ratings to learn from: {found}, and at least {FEWEST} are needed")
    if min(kept, passed) < FEWEST_A_SIDE:
        raise CullbridgeError(f"the ratings are one-sided: {found}, and at least {FEWEST_A_SIDE} of each are needed")


def _stacks_needed(stacks: int, agreement: float, built_in: float, doubt: float) -> int | None:
    """It must beat a coin by two standard errors and the built-in profile by one, or else the built-in one by 2.5.

    The second is for a photographer whom the built-in profile gets backwards, and who gains even from a rough fit.
    """
    gain = agreement - built_in
    if gain < _LEAST_GAIN or agreement < _LEAST_AGREEMENT:
        return None
    for_built_in, for_coin = stacks * (doubt / gain) ** 2, (_COIN_ERROR / (agreement - 0.5)) ** 2
    return math.ceil(min(max(2**2 * for_coin, for_built_in), 2.5**2 * for_built_in))


def _held_out(asked: Questions, usual: np.ndarray) -> tuple[float, float, float]:
    """The agreement of fitted and of built-in weights, and the standard error of the difference."""
    fitted = np.zeros(len(asked.answer))
    middle = np.where(asked.kind[:, None] == Kind.TWINS, 0, asked.traits[asked.kind != Kind.TWINS].mean(axis=0))
    # Stacks from the same hour share their light and place, so they are held out in runs.
    folds = asked.stack * _RUNS // (asked.stack.max() + 1) % _FOLDS
    for fold in range(_FOLDS):
        unseen = folds == fold
        fitted[unseen] = (asked.traits - middle)[unseen] @ fit(asked.where(~unseen))
    credits = np.array([_credit(asked, fitted), _credit(asked, (asked.traits - middle) @ usual)])
    weight = asked.weight * ~np.isnan(credits[0])
    if not weight.any():
        return 0.5, 0.5, 0.0
    credits, weight = np.nan_to_num(credits), weight / weight.sum()
    ours, theirs = credits @ weight
    # A row of an ROC curve takes part in its comparisons from both sides, so its error counts twice.
    errors = (credits[0] - credits[1] - (ours - theirs)) * weight * np.where(asked.kind == Kind.TWINS, 1, 2)
    return float(ours), float(theirs), float(np.linalg.norm(np.bincount(asked.stack, errors)))


def _credit(asked: Questions, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of its comparisons that the scores get right; NaN if it has none. A tie is half right."""
    scores = scores.round(9)
    credit = np.where(asked.kind == Kind.TWINS, (np.sign(scores) + 1) / 2, np.nan)
    for kind in (Kind.RATED, Kind.CORRECTED):
        for answer, side in ((True, 1), (False, -1)):
            rows = (asked.kind == kind) & (asked.answer == answer)
            others = np.sort(side * scores[(asked.kind == kind) & (asked.answer != answer)])
            if len(others):
                own = side * scores[rows]
                credit[rows] = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (
                    2 * len(others)
                )
    return credit


def _keep_line(stacks: Sequence[StackChoices], weights: np.ndarray, usual: np.ndarray) -> tuple[float, float | None]:
    """The bias at which as many stacks get a keeper as the photographer gave one, and that share."""
    rated = [stack for stack in stacks if not stack.corrections]
    if len(rated) < FEWEST_STACKS:
        shift = np.mean([(stack.table @ (weights - usual)).mean() for stack in stacks])
        return default().bias - float(shift), None
    rate = float(np.mean([stack.kept.any() for stack in rated]))
    line = np.quantile([(stack.table @ weights).max() for stack in rated], 1 - rate)
    return float(np.log(default().keep_from / (1 - default().keep_from)) - line), rate
