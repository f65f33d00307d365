"""Train the blur net: python -m models.training.sharpness"""

import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bridge.submodels.focus.blur_patches import OPEN, SIZE, SPREADS, window
from models.training.export import export
from models.training.fitting import DEVICE, convolution, fit, half_precision, parser
from models.training.sharpness_data import examples, sharp_pictures


class BlurNet(nn.Module):
    """Luminance and its window -> the log likelihood of each spread, as defocus and as shake; and log noise."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Conv2d(1, 16, 4, 2, 1, bias=False), nn.BatchNorm2d(16), nn.ReLU()),
            convolution(16, 32, stride=2),
            convolution(32, 32, stride=2),
            convolution(32, 48),
            convolution(48, 64, stride=2),
        )
        self.head = nn.Sequential(nn.Linear(129, 128), nn.ReLU(), nn.Linear(128, 2 * len(SPREADS) + 1))

    def forward(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        grey, seen = patches[:, :1], patches[:, 1:]
        area = seen.mean((2, 3), keepdim=True)
        centred = (grey - (grey * seen).mean((2, 3), keepdim=True) / area) * seen
        contrast = ((centred * centred).mean((2, 3), keepdim=True) / area + 1).sqrt()
        maps = self.body(centred / contrast).float()
        level = contrast.log().flatten(1)
        out = self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3)), level - 3], 1)).float()
        return out[:, :-1].log_softmax(1).reshape(-1, 2, len(SPREADS)), out[:, -1]


def labels_of(targets: torch.Tensor) -> torch.Tensor:
    """Each spread shared between the classes nearest to it, in the half that is its kind."""
    classes = torch.from_numpy(np.log(SPREADS)).to(targets)
    near = (-0.5 * ((targets[:, :1] - classes) / 0.11) ** 2).softmax(1)
    return torch.cat([near * (1 - targets[:, 1:2]), near * targets[:, 1:2]], 1)


def train(sources: list[np.ndarray], count: int, steps: int, batch: int, workers: int) -> BlurNet:
    """Every tenth picture is held out, and the figures printed at the end are from those."""
    random.seed(0)
    torch.manual_seed(0)
    taught = [picture for index, picture in enumerate(sources) if index % 10]
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        parts = pool.map(partial(examples, taught, count // workers), range(workers))
        held_out = examples(sources[::10], min(count, 10_000), seed=workers)
        grey, radii, targets = (torch.from_numpy(np.concatenate(part)).to(DEVICE) for part in zip(*parts, strict=True))
    labels = labels_of(targets)
    prior = labels.mean(0).clamp(min=1e-4).log()
    windows = torch.from_numpy(np.stack([window(radius) for radius in range(OPEN + 1)])).to(DEVICE)
    net = BlurNet().to(memory_format=torch.channels_last)

    def batch_loss() -> torch.Tensor:
        rows = torch.randint(len(grey), (batch,), device=DEVICE)
        patches = torch.stack([grey[rows].float(), windows[radii[rows]]], 1).rot90(random.randrange(4), (2, 3))
        with half_precision():
            evidence, noise = net(patches.flip(3) if random.random() < 0.5 else patches)
        # Adding how common each blur is here leaves the net with the evidence alone, which patches can then pool.
        blur = nn.functional.cross_entropy(evidence.flatten(1) + prior, labels[rows])
        return blur + 0.3 * (noise - targets[rows, 2]).abs().mean()

    fit(net, batch_loss, steps, rate=5e-3)
    report(net.cpu().eval(), *held_out)
    return net


@torch.no_grad()
def report(net: BlurNet, grey: np.ndarray, radii: np.ndarray, targets: np.ndarray) -> None:
    patches = np.stack([grey, np.stack([window(radius) for radius in radii.tolist()])], 1)
    evidence, noise = (out.numpy() for out in net(torch.from_numpy(patches)))
    chances, shaken = np.exp(evidence).sum(1), np.exp(evidence)[:, 1].sum(1)
    spread = chances @ np.log(SPREADS)
    doubt = chances @ np.log(SPREADS) ** 2 - spread**2
    miss, sure, blurred = np.abs(spread - targets[:, 0]), doubt <= np.median(doubt), targets[:, 0] > np.log(2)
    print(f"median error of the spread: {np.expm1(np.median(miss)):.1%}")
    print(f"  in the half that the net is surest of: {np.expm1(np.median(miss[sure])):.1%}")
    print(f"shake told from defocus, above 2 px: {((shaken > 0.5) == targets[:, 1])[blurred].mean():.1%}")
    print(f"median error of the noise: {np.expm1(np.median(np.abs(noise - targets[:, 2]))):.1%}")


def main() -> None:
    options = parser(__doc__, steps=24_000, batch=96)
    options.add_argument("--patches", type=int, default=220_000)
    options.add_argument("--workers", type=int, default=1)
    options.add_argument("--photos", type=Path, help="a folder of sharp photos to use instead of the training sets")
    given = options.parse_args()
    net = train(sharp_pictures(given.photos), given.patches, given.steps, given.batch, given.workers)
    export(net, torch.zeros(1, 2, SIZE, SIZE), given.out / "sharpness.onnx", outputs=("evidence", "noise"))


if __name__ == "__main__":
    main()
