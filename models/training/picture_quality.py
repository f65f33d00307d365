"""Train the Picture CNN (models/picture_quality.onnx), and fit the Baseline and Heuristic (picture_rules.json)."""

import json
from dataclasses import asdict
from functools import partial

import numpy as np
import torch
from scipy.optimize import differential_evolution
from torch import nn

from bridge.submodels.papers.picture_quality import PaperRules
from models.training import classifier, fitting
from models.training.export import export
from models.training.graded_pictures import TRAINING_SETS, Pictures, graded_pictures

STEPS, BATCH = 600, 64

# Where each of the Heuristic's thresholds may lie. The first six are the Baseline's.
_BOUNDS = [(0, 0.4), (0, 0.4), (0.6, 1), (0.4, 1), (0, 0.02), (0.02, 0.5), (0, 1), (-0.01, 1)]


class Ink(nn.Module):
    """White is 0 and black is 1, so that the empty frame stirs nothing."""

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return 1 - pictures.float() / 255


def picture_cnn() -> nn.Module:
    return nn.Sequential(
        Ink(),
        nn.Conv2d(1, 8, 4, stride=3),
        nn.LeakyReLU(),
        nn.Conv2d(8, 20, 4, stride=3),
        nn.LeakyReLU(),
        nn.Flatten(),
        nn.Dropout(0.5),
        classifier.dense(1260, 100, activation=nn.LeakyReLU),
    )


def train_cnn(inputs: np.ndarray, good: np.ndarray, steps: int = STEPS, batch: int = BATCH, seed: int = 0) -> nn.Module:
    return classifier.fitted(picture_cnn, inputs, good, steps, batch, 3e-3, seed, partial(classifier.shifted, reach=1))


def fit_rules(pictures: Pictures, thresholds: int, generations: int = 150, seed: int = 0) -> PaperRules:
    def error(values: np.ndarray) -> float:
        return np.mean(PaperRules(*values).allow(pictures.extremes, pictures.qualities) != pictures.good)

    best = differential_evolution(error, _BOUNDS[:thresholds], maxiter=generations, tol=0, polish=False, seed=seed)
    return PaperRules(*best.x.round(5).tolist())


def main() -> None:
    parser = fitting.parser(__doc__, STEPS, BATCH)
    parser.add_argument("--sets", nargs="+", choices=TRAINING_SETS, default=TRAINING_SETS)
    options = parser.parse_args()
    pictures = graded_pictures(options.sets)
    net = train_cnn(pictures.maps, pictures.good, options.steps, options.batch)
    export(net, torch.tensor(pictures.maps[:1]), options.out / "picture_quality.onnx")
    rules = {name: asdict(fit_rules(pictures, count)) for name, count in (("baseline", 6), ("heuristic", 8))}
    (options.out / "picture_rules.json").write_text(json.dumps(rules, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
