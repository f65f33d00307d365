"""Train models/eyes.onnx: one eye's picture and aspect ratio -> closed, and covered."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn import functional

from bridge.inference.weights import ensure
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels.faces import eyes
from models.training import cew
from models.training.export import export
from models.training.eye_pictures import WIDE, covered, varied
from models.training.sets import MODELS, photo_set, pictures

BATCH = 128
PAINTED = 12  # of each batch, covered by us
SURELY_OPEN = 0.15  # GENKI has no eye labels, and its few closed eyes lie under this aspect ratio


class EyeNet(nn.Module):
    """Sees an eye 14 pixels wide. CEW's closed eyes are the sharper ones, and at this size that cannot be learned."""

    def __init__(self) -> None:
        super().__init__()
        layers = []
        for before, after, stride in [(1, 16, 1), (16, 24, 2), (24, 32, 1), (32, 48, 2), (48, 48, 1), (48, 64, 2)]:
            layers += [nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), nn.Linear(64 * 3 * 4, 2))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        small = functional.avg_pool2d(pictures[:, :, 8:56], 2)
        mean = small.mean((2, 3), keepdim=True)
        spread = (small - mean).square().mean((2, 3), keepdim=True).sqrt()
        return self.layers((small - mean) / (spread + 0.02 * mean + 0.5))


class Fused(nn.Module):
    """The net and the aspect ratio, weighed by a logistic regression on faces that the net did not train on."""

    def __init__(self, net: EyeNet, fit: LogisticRegression) -> None:
        super().__init__()
        self.net = net
        self.of_net, self.of_ratio = fit.coef_[0].tolist()
        self.bias = float(fit.intercept_[0])

    def forward(self, pictures: torch.Tensor, ratios: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        closed, hidden = self.net(pictures).unbind(1)
        return (self.of_net * closed + self.of_ratio * scaled(ratios) + self.bias).sigmoid(), hidden.sigmoid()


def scaled(ratios: torch.Tensor) -> torch.Tensor:
    return ratios.clamp(0.1, 0.35) * 20


class Eye(NamedTuple):
    wide: np.ndarray
    ratio: float
    closed: bool
    covered: bool


def portraits(most: int | None) -> Iterator[tuple[str, np.ndarray, bool, bool]]:
    """Each one's split, picture, whether its eyes are closed, and whether it wears sunglasses."""
    sunglasses = set(Path(__file__).with_name("sunglasses.txt").read_text("utf-8").partition("\n")[2].split())
    for name in ("cew", "genki"):
        for row, picture in itertools.islice(cew.labelled_faces(name), 0, None, 2400 // most if most else 1):
            split = cew.split_of(row.get("group", row["file"]))
            yield split, picture, row.get("closed") == "1", row["file"] in sunglasses
    for path in pictures(photo_set("people-masks") / "photos"):
        if path.name in sunglasses:
            yield "train", np.ascontiguousarray(decode(path).fitted(900)[:330]), False, True


def gather(most: int | None) -> dict[str, list[Eye]]:
    splits: dict[str, list[Eye]] = {"train": [], "validation": []}
    for split, picture, closed, hidden in portraits(most):
        frame = Frame(picture)
        if split == "test" or (face := cew.main_face(frame)) is None:
            continue
        ratios, _ = eyes.contours(eyes.crops(frame, face))
        if closed or hidden or ratios.mean() > SURELY_OPEN:
            wide = eyes.grey(eyes.crops(frame, face, WIDE))[:, 0]
            splits[split] += [Eye(wide[one], ratios[one], closed, hidden) for one in np.flatnonzero(eyes.in_view(face))]
    return splits


def train(examples: list[Eye], steps: int) -> EyeNet:
    random = np.random.default_rng(0)
    net = EyeNet().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(steps):
        batch = [examples[index] for index in random.integers(len(examples), size=BATCH)]
        batch[:PAINTED] = [eye._replace(wide=covered(eye.wide, random), covered=True) for eye in batch[:PAINTED]]
        logits = net(torch.from_numpy(np.stack([varied(eye.wide, random) for eye in batch]))[:, None])
        targets = torch.tensor([(eye.closed, eye.covered) for eye in batch]) * 0.98 + 0.01
        optimiser.zero_grad()
        # A covered eye counts as not closed: should it pass for a bare one, it must not pass for a blink.
        targets[:PAINTED, 0] = 0.01
        functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimiser.step()
        schedule.step()
    return net.eval()


def fuse(net: EyeNet, examples: list[Eye]) -> Fused:
    wide, ratios, closed, _ = (
        np.array(column) for column in zip(*(eye for eye in examples if not eye.covered), strict=True)
    )
    margin = (WIDE - eyes.SIZE) // 2
    with torch.no_grad():
        logits = net(torch.from_numpy(wide[:, None, margin:-margin, margin:-margin]).float())[:, 0]
    evidence = np.column_stack([logits, scaled(torch.from_numpy(ratios))])
    return Fused(net, LogisticRegression().fit(evidence, closed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--faces", type=int, help="use about this many of each set")
    arguments = parser.parse_args()
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    ensure(["face_detector", "face_mesh", "iris"])
    splits = gather(arguments.faces)
    model = fuse(train(splits["train"], arguments.steps), splits["validation"])
    print(f"closed = {model.of_net:.2f} net {model.of_ratio:+.2f} ratio {model.bias:+.2f}")
    example = torch.zeros(2, 1, eyes.SIZE, eyes.SIZE), torch.zeros(2)
    export(model, example, arguments.out / "eyes.onnx", ["closed", "covered"])


if __name__ == "__main__":
    main()
