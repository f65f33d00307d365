"""Fit the ensemble's weights to a photographer's choices, pulled towards the built-in ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from bridge.culling.scoring import ensemble
from bridge.culling.scoring.profile import default

_PULL = 1.7  # the cost of moving a weight by one; linear, since a taste is about a few things and not a little of all
_PULL_ON_SHARED = 0.6  # for what everyone minds, since they differ widely in how much
_SLIPS = 0.06  # the share of choices that no trait explains: a favour, a wrong key
_LEAST_FAULT = 0.15  # of its built-in weight, so that the sharper of two twins still wins


@dataclass(frozen=True)
class StackChoices:
    """What the photographer decided within one stack."""

    table: np.ndarray  # the traits of the frames that they decided on
    kept: np.ndarray
    corrections: bool = False  # made by overruling our verdicts


class Kind(IntEnum):
    RATED = 0  # whether a stack was worth a keeper
    CORRECTED = 1  # the same, from a correction
    TWINS = 2  # the difference between a stack's keepers and a frame that they beat


@dataclass(frozen=True)
class Questions:
    """Choices as rows for a logistic model."""

    traits: np.ndarray
    answer: np.ndarray
    weight: np.ndarray
    kind: np.ndarray
    stack: np.ndarray

    def where(self, rows: np.ndarray) -> "Questions":
        return Questions(*(column[rows] for column in vars(self).values()))


def questions(stacks: Sequence[StackChoices]) -> Questions:
    """A frame that lost to its twin is no bad picture, so it is only compared with that twin."""
    usual = ensemble.weights(default())
    rows: list[tuple[np.ndarray, bool, float, Kind, int]] = []
    for number, stack in enumerate(stacks):
        table = stack.table
        if stack.corrections:
            # We see a correction only where the built-in score was wrong. Left in, that score would seem always wrong.
            table = table - np.outer(table @ usual, usual) / (usual @ usual)
        kind = Kind.CORRECTED if stack.corrections else Kind.RATED
        if stack.kept.any():
            best, beaten = table[stack.kept].mean(axis=0), table[~stack.kept]
            rows.append((best, True, 1.0, kind, number))
            rows += [(best - row, True, len(beaten) ** -0.5, Kind.TWINS, number) for row in beaten]
        else:
            rows.append((table[np.argmax(stack.table @ usual)], False, 1.0, kind, number))
    return Questions(*map(np.array, zip(*rows, strict=True)))


def fit(asked: Questions) -> np.ndarray:
    """Weights in the order of TRAITS, on the scale of the built-in ones."""
    usual = ensemble.weights(default())
    count, side = len(usual), np.where(asked.answer, 1.0, -1.0)
    pull = np.where((ensemble.SIGNS != 0) | (np.abs(usual) > 0.15), _PULL_ON_SHARED, _PULL)
    levels = asked.kind[:, None] == [Kind.RATED, Kind.CORRECTED]
    centred = asked.traits - levels @ (levels.T @ asked.traits / np.maximum(levels.sum(axis=0), 1)[:, None])
    inputs = np.hstack([centred, levels]) * side[:, None]

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        # `firmness` lets all the built-in weights grow together, for a photographer who agrees with them strongly.
        weights, firmness = values[:count], values[-1]
        agreed = expit(inputs @ values[:-1])
        likely = _SLIPS + (1 - 2 * _SLIPS) * agreed
        slope = np.zeros_like(values)
        slope[:-1] = -(asked.weight * (1 - 2 * _SLIPS) * agreed * (1 - agreed) / likely) @ inputs
        moved = weights - firmness * usual
        distance = np.hypot(moved, 0.05)
        slope[:count] += pull * moved / distance
        slope[-1] = 8 * (firmness - 1) - (pull * moved / distance) @ usual
        return -asked.weight @ np.log(likely) + pull @ distance + 4 * (firmness - 1) ** 2, slope

    lowest = np.where(ensemble.SIGNS > 0, _LEAST_FAULT * usual, -np.inf)
    highest = np.where(ensemble.SIGNS < 0, _LEAST_FAULT * usual, np.inf)
    bounds = Bounds([*lowest, -8, -8, 1], [*highest, 8, 8, 4])
    values = minimize(cost, [*usual, 0, 0, 1], jac=True, method="L-BFGS-B", bounds=bounds).x
    # Rejecting a twin takes a fixed lead in score, which a firm photographer's larger weights would reach too easily.
    return values[:count] / values[-1]
