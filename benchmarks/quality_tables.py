"""Tables I to III of the robot photographer's paper, repeated on our data. Figures are means over `--runs`.

The paper's labels were people's. Our faces are labelled by rule and our pictures by a model, so compare the order of
the methods, and not their figures with the paper's.
"""

import argparse
import sys
from collections.abc import Sequence

import cv2
import numpy as np

from bridge.inference import runtime, weights
from models.training import face_quality, picture_quality
from models.training.classifier import calls_good
from models.training.graded_faces import graded_faces
from models.training.graded_pictures import HELD_OUT_SHOOTS, TRAINING_SETS, graded_pictures

# All pictures (Table II), then those with one, two, and three or more faces (Table III).
_PAPER = {
    "Baseline": (68.0, 67.7, 71.7, 57.1),
    "Heuristic": (76.7, 83.4, 68.1, 66.8),
    "CNN on pixels": (73.6,),
    "Picture CNN": (78.4, 87.7, 87.8, 72.9),
}


def face_table(runs: int) -> None:
    train, test = graded_faces("train") if runs > 1 else None, graded_faces("test")
    print(f"Table I: {len(test.good)} held-out faces, {test.good.mean():.1%} good")
    for name, shipped, fit, inputs, paper in (
        ("Face CNN", "face_cnn", face_quality.train_cnn, test.pictures, 83.2),
        ("Face ANN", "face_quality", face_quality.train_ann, test.inputs, 92.7),
    ):
        calls = [runtime.load(shipped)(inputs)[0] > 0.5]
        calls += [calls_good(fit(train, seed=seed), inputs) for seed in range(1, runs)]
        print(f"  {name:14} {np.mean(calls == test.good):.1%} (paper {paper}%)")


def picture_tables(runs: int) -> None:
    train, test = graded_pictures(TRAINING_SETS), graded_pictures(HELD_OUT_SHOOTS)

    def by_rules(thresholds: int, seed: int) -> np.ndarray:
        return picture_quality.fit_rules(train, thresholds, seed=seed).allow(test.extremes, test.qualities)

    def by_cnn(seen: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
        return calls_good(picture_quality.train_cnn(seen, train.good, seed=seed), unseen)

    calls = {
        "Baseline": [by_rules(6, seed) for seed in range(runs)],
        "Heuristic": [by_rules(8, seed) for seed in range(runs)],
        "CNN on pixels": [by_cnn(train.greys, test.greys, seed) for seed in range(runs)],
        "Picture CNN": [runtime.load("picture_quality")(test.maps)[0] > 0.5]
        + [by_cnn(train.maps, test.maps, seed) for seed in range(1, runs)],
        "Always good": [np.ones_like(test.good)],
    }
    counts = test.face_counts
    groups = {"all": counts > 0, "1 face": counts == 1, "2 faces": counts == 2, "3+ faces": counts > 2}
    print(f"Tables II and III: fitted to {len(train.good)} pictures, scored on other shoots")
    print(f"  {'':14}", *(f"{f'{name}: {rows.sum()}':20}" for name, rows in groups.items()))
    for name, called in calls.items():
        cells = [f"{(called == test.good)[:, rows].mean():.1%}" for rows in groups.values()]
        for column, paper in enumerate(_PAPER.get(name, ())):
            cells[column] += f" (paper {paper}%)"
        print(f"  {name:14}", *(f"{cell:20}" for cell in cells))


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1, help="the first scores the shipped nets; the paper made 3")
    runs = parser.parse_args(arguments).runs
    cv2.setNumThreads(0)
    weights.ensure(["backbone", "face_detector", "face_mesh", "iris"])
    face_table(runs)
    picture_tables(runs)


if __name__ == "__main__":
    main(sys.argv[1:])
