"""Fit models/ensemble.json, the built-in taste: a logistic regression on which of two frames is the better."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from bridge.culling.scoring import traits
from bridge.culling.shot import Shot
from bridge.features import Analysis
from models.training import ensemble_pairs as pairs
from models.training.analysing import analyser
from models.training.sets import MODELS

# Beside the faults, these tastes are common enough for a default. Colour and mood are left to each photographer.
COMMON_TASTE = dict.fromkeys(("smile", "picture_quality", "peak", "centred_action"), 1)
COMMON_TASTE |= dict.fromkeys(("looking_away", "grimace", "subject_cut", "small_people"), -1)
SIGNS = np.array([trait.sign or COMMON_TASTE.get(trait.name, 0) for trait in traits.TRAITS])
# The pairs cannot show these: they are not read at full size, and hardly any differs in the rest.
ASSUMED = {"softer_eyes": -2.0, "face_missing": -0.7, "moment": 0.6, "harsh_light": -0.3, "blocked": -0.2}
# What is the same in both frames of a made pair. A difference there is a misreading, which would shrink the weight.
UNCHANGED = {"degraded": ("smile", "blink", "blinks", "looking_away"), "blinks": ("smile",), "turned": ("smile",)}
TRAINING_SHOOTS = ("wedding-day", "match-1")  # the choices in other shoots are held out
REAL_PAIR = 6  # how many made pairs one real choice counts for
PULL = 3.0  # of each weight towards 0
MIDDLE_SCORE = 0.75  # of the real photos
KEEP_FROM = 0.1  # a best frame without a fault is kept unless it is very weak


def gather(each: int, shoots: Sequence[str]) -> dict[str, list[pairs.Pair]]:
    analyse = analyser(off=("scene",))
    return {
        "degraded": list(pairs.degraded(analyse, each)),
        "blinks": list(pairs.blinks(analyse, each)),
        "turned": list(pairs.turned_heads(analyse, each)),
        "smiles": list(pairs.smiles(analyse, 2 * each)),
        "chosen": list(pairs.chosen(analyser(), shoots)) if shoots else [],
    }


def rows(*stack: Analysis) -> np.ndarray:
    return traits.table([Shot("", "", analysis) for analysis in stack])


def gap(kind: str, pair: pairs.Pair, stacked: bool) -> np.ndarray:
    """A fault must count both beside a twin and in a frame that stands alone."""
    better, worse = rows(pair.better, pair.worse) if stacked else (rows(pair.better)[0], rows(pair.worse)[0])
    difference = better - worse
    if kind == "smiles":  # two different people, so nothing else compares
        return difference * np.isin(traits.NAMES, "smile")
    return difference * ~np.isin(traits.NAMES, UNCHANGED.get(kind, ()))


def fit(gaps: np.ndarray, leads: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Logistic regression in which each weight keeps its sign."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, shares = gaps @ weights, expit(leads)
        value = counts @ (np.logaddexp(0, logits) - shares * logits) + PULL * weights @ weights / 2
        return value, (counts * (expit(logits) - shares)) @ gaps + PULL * weights

    bounds = [(None if sign < 0 else 0, None if sign > 0 else 0) for sign in SIGNS]
    for name, weight in ASSUMED.items():
        bounds[traits.NAMES.index(name)] = weight, weight
    return minimize(loss, np.zeros(len(SIGNS)), jac=True, bounds=bounds).x


def write(kinds: dict[str, list[pairs.Pair]], folder: Path) -> None:
    cases = [(kind, pair, stacked) for kind, some in kinds.items() for pair in some for stacked in (True, False)]
    leads, counts = np.transpose([(pair.lead, REAL_PAIR if kind == "chosen" else 1) for kind, pair, _ in cases])
    weights = fit(np.array([gap(*case) for case in cases]), leads, counts)
    originals = {id(pair.better): rows(pair.better)[0] @ weights for pair in kinds["degraded"]}
    named = {name: round(float(weight), 3) for name, weight in zip(traits.NAMES, weights, strict=True) if weight}
    bias = logit(MIDDLE_SCORE) - np.median(list(originals.values()))
    profile = {"weights": named, "bias": round(bias, 3), "keep_from": KEEP_FROM}
    (folder / "ensemble.json").write_text(json.dumps(profile, indent=2) + "\n", "utf-8")
    print(f"{len(originals)} photos; pairs:", {kind: len(some) for kind, some in kinds.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--photos", type=int, default=36, help="from each set")
    parser.add_argument("--shoots", nargs="*", default=TRAINING_SHOOTS, help="whose real choices are fitted")
    arguments = parser.parse_args()
    write(gather(arguments.photos, arguments.shoots), arguments.out)


if __name__ == "__main__":
    main()
