"""Fit models/ensemble.json, the built-in taste: a logistic regression on which of two frames is the better."""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bridge.culling import traits
from bridge.culling.shot import Shot
from bridge.features import Analysis
from bridge.photos.frame import Frame
from models.training import ensemble_pairs as pairs
from models.training.analysing import analyser
from models.training.sets import MODELS

# Beside the faults, these tastes are common enough for a default. Colour and mood are left to each photographer.
COMMON_TASTE = {"looking_away": -1, "smile": 1, "grimace": -1, "picture_quality": 1, "subject_cut": -1}
EXPRESSION = ("smile", "grimace", "face_quality")
SIGNS = np.array([trait.sign or COMMON_TASTE.get(trait.name, 0) for trait in traits.TRAITS])
# How often a photographer is taken to agree with each kind of pair. These are assumptions, not measurements.
AGREEMENT = {"degraded": 0.97, "blinks": 0.99, "turned": 0.85, "smiles": 0.72}
DOUBLED_BLUR = 1.5  # fixes the unit of a logit, in which the rules for rejecting are written
KEPT_SHARE = 0.9  # of the real photos


def fit(kinds: dict[str, np.ndarray]) -> np.ndarray:
    """A trait whose weight comes out with the wrong sign is dropped, until none does."""
    gaps = np.concatenate(list(kinds.values()))
    agreement = np.concatenate([np.full(len(some), AGREEMENT[kind]) for kind, some in kinds.items()])
    both_ways, first_wins = np.vstack([gaps, gaps]), np.repeat([1, 0], len(gaps))
    used = SIGNS != 0
    while True:
        model = LogisticRegression(C=0.5, fit_intercept=False)
        weights = model.fit(both_ways * used, first_wins, np.concatenate([agreement, 1 - agreement])).coef_[0]
        if (weights * SIGNS >= 0).all():
            blur = weights[np.isin(traits.NAMES, ("blur", "overall_blur", "face_blur"))].sum()
            return weights * DOUBLED_BLUR / abs(blur)
        used[np.argmin(weights * SIGNS)] = False


def gather(each: int) -> dict[str, list[pairs.Pair]]:
    analyse, random = analyser(), np.random.default_rng(0)
    degraded = []
    for photo in pairs.photos(each):
        found = analyse(Frame(photo))
        degraded += [(found, analyse(Frame(copy))) for copy in pairs.degraded(photo, found, random)]
    return {
        "degraded": degraded,
        "blinks": list(pairs.blinks(analyse, each)),
        "turned": list(pairs.turned_heads(analyse, each)),
        "smiles": list(pairs.smiles(analyse, 2 * each)),
    }


def rows(*stack: Analysis) -> np.ndarray:
    return traits.table([Shot("", "", analysis) for analysis in stack])


def write(found: dict[str, list[pairs.Pair]], folder: Path) -> None:
    kinds = {kind: np.array([np.subtract(*rows(*pair)) for pair in some]) for kind, some in found.items() if some}
    kinds["smiles"] *= np.isin(traits.NAMES, EXPRESSION)  # they show different people, so nothing else compares
    weights = fit(kinds)
    for kind, gaps in kinds.items():
        print(f"{kind}: {len(gaps)} pairs, {np.mean(gaps @ weights > 0):.0%} in order")
    originals = np.concatenate([rows(one) for one in {id(one): one for one, _ in found["degraded"]}.values()])
    named = {name: round(float(weight), 3) for name, weight in zip(traits.NAMES, weights, strict=True) if weight}
    bias = round(-float(np.quantile(originals @ weights, 1 - KEPT_SHARE)), 3)
    (folder / "ensemble.json").write_text(json.dumps({"weights": named, "bias": bias}, indent=2) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--photos", type=int, default=45, help="from each set")
    arguments = parser.parse_args()
    write(gather(arguments.photos), arguments.out)


if __name__ == "__main__":
    main()
