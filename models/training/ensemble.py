"""Fit models/ensemble.json, the built-in taste: a logistic regression on which of two frames is the better."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from bridge.culling.scoring import traits
from bridge.culling.shot import Shot
from bridge.features import Analysis
from models.training import ensemble_pairs as pairs
from models.training.analysing import analyser
from models.training.sets import MODELS

# Beside the faults, these tastes are common enough for a default. Colour and mood are left to each photographer.
COMMON_TASTE = {"looking_away": -1, "smile": 1, "grimace": -1, "picture_quality": 1, "subject_cut": -1}
SIGNS = np.array([trait.sign or COMMON_TASTE.get(trait.name, 0) for trait in traits.TRAITS])
EXPRESSION = ("smile", "grimace", "face_quality")
MIDDLE_SCORE = 0.75  # of the real photos
KEPT_SHARE = 0.96  # they were all thought worth publishing


def gather(each: int) -> dict[str, list[pairs.Pair]]:
    analyse = analyser()
    return {
        "degraded": list(pairs.degraded(analyse, each)),
        "blinks": list(pairs.blinks(analyse, each)),
        "turned": list(pairs.turned_heads(analyse, each)),
        "smiles": list(pairs.smiles(analyse, 2 * each)),
    }


def rows(*stack: Analysis) -> np.ndarray:
    return traits.table([Shot("", "", analysis) for analysis in stack])


def gap(kind: str, pair: pairs.Pair, stacked: bool) -> np.ndarray:
    """A fault must count both beside a twin and in a frame that stands alone."""
    better, worse = rows(pair.better, pair.worse) if stacked else (rows(pair.better)[0], rows(pair.worse)[0])
    difference = better - worse
    # Those pairs show two different people, so nothing but the expression compares.
    return difference * np.isin(traits.NAMES, EXPRESSION) if kind == "smiles" else difference


def fit(gaps: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """A trait whose weight comes out with the wrong sign is dropped, until none does."""
    both_ways, first_wins, shares = np.vstack([gaps, gaps]), np.repeat([1, 0], len(gaps)), expit([*leads, *-leads])
    used = SIGNS != 0
    while True:
        model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=500)
        weights = model.fit(both_ways * used, first_wins, shares).coef_[0]
        if (weights * SIGNS >= 0).all():
            return weights
        used[np.argmin(weights * SIGNS)] = False


def write(kinds: dict[str, list[pairs.Pair]], folder: Path) -> None:
    cases = [(kind, pair, stacked) for kind, some in kinds.items() for pair in some for stacked in (True, False)]
    weights = fit(np.array([gap(*case) for case in cases]), np.array([pair.lead for _, pair, _ in cases]))
    originals = {id(pair.better): rows(pair.better)[0] @ weights for pair in kinds["degraded"]}
    named = {name: round(float(weight), 3) for name, weight in zip(traits.NAMES, weights, strict=True) if weight}
    middle, lowest_kept = np.quantile(list(originals.values()), [0.5, 1 - KEPT_SHARE])
    bias = logit(MIDDLE_SCORE) - middle
    profile = {"weights": named, "bias": round(bias, 3), "keep_from": round(expit(lowest_kept + bias), 3)}
    (folder / "ensemble.json").write_text(json.dumps(profile, indent=2) + "\n", "utf-8")
    print(f"{len(originals)} photos; pairs:", {kind: len(some) for kind, some in kinds.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--photos", type=int, default=36, help="from each set")
    arguments = parser.parse_args()
    write(gather(arguments.photos), arguments.out)


if __name__ == "__main__":
    main()
