"""Train the blur net: python -m models.training.sharpness"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bridge.submodels.blur_patches import OPEN, SIZE, window
from models.training.export import export
from models.training.sets import MODELS
from models.training.sharpness_data import examples, sharp_pictures


class BlurNet(nn.Module):
    """Luminance and its window -> log spread, its expected error, the chance of shake, and log noise."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after, size, stride in [(1, 16, 4, 2), (16, 32, 3, 2), (32, 32, 3, 2), (32, 48, 3, 1), (48, 64, 3, 2)]:
            layers += [nn.Conv2d(before, after, size, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
        self.body = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.Linear(129, 96), nn.ReLU(), nn.Linear(96, 4))

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        grey, seen = patches[:, :1], patches[:, 1:]
        area = seen.mean((2, 3), keepdim=True)
        centred = (grey - (grey * seen).mean((2, 3), keepdim=True) / area) * seen
        contrast = ((centred * centred).mean((2, 3), keepdim=True) / area + 1).sqrt()
        maps = self.body(centred / contrast).float()
        level = contrast.log().flatten(1)
        out = self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3)), level - 3], 1)).float()
        return torch.stack([out[:, 0], nn.functional.softplus(out[:, 1]) + 0.02, out[:, 2].sigmoid(), out[:, 3]], 1)


def loss_of(out: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    spread, error, shaken, noise = out.unbind(1)
    # A Laplace likelihood teaches the net its own error. The weight stops easy patches from taking all its effort.
    blur = ((spread - target[:, 0]).abs() / error + error.log()) * error.detach().sqrt()
    kind = nn.functional.binary_cross_entropy(shaken, target[:, 1], reduction="none") * (target[:, 0] > 0)
    return (2 * blur + 0.5 * kind + 0.5 * (noise - target[:, 2]).abs()).mean()


def train(sources: list[np.ndarray], count: int, steps: int, batch: int, workers: int) -> BlurNet:
    """Every tenth picture is held out, and the figures printed at the end are from those."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    taught = [picture for index, picture in enumerate(sources) if index % 10]
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        parts = pool.map(partial(examples, taught, count // workers), range(workers))
        held_out = examples(sources[::10], min(count, 10_000), seed=workers)
        grey, radii, targets = (torch.from_numpy(np.concatenate(part)).to(device) for part in zip(*parts, strict=True))
    windows = torch.from_numpy(np.stack([window(radius) for radius in range(OPEN + 1)])).to(device)
    net = BlurNet().to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        rows = torch.randint(len(grey), (batch,), device=device)
        patches = torch.stack([grey[rows].float(), windows[radii[rows]]], 1).rot90(step % 4, (2, 3))
        with torch.autocast(device, torch.bfloat16):
            out = net(patches.flip(3) if step % 8 > 3 else patches)
        loss = loss_of(out, targets[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 2000 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    report(net.cpu().eval(), *held_out)
    return net


@torch.no_grad()
def report(net: BlurNet, grey: np.ndarray, radii: np.ndarray, targets: np.ndarray) -> None:
    patches = np.stack([grey, np.stack([window(radius) for radius in radii.tolist()])], 1)
    spread, error, shaken, noise = net(torch.from_numpy(patches)).numpy().T
    miss, sure, blurred = np.abs(spread - targets[:, 0]), error <= np.median(error), targets[:, 0] > np.log(2)
    print(f"median error of the spread: {np.expm1(np.median(miss)):.1%}")
    print(f"  in the half that the net is surest of: {np.expm1(np.median(miss[sure])):.1%}")
    print(f"shake told from defocus, above 2 px: {((shaken > 0.5) == targets[:, 1])[blurred].mean():.1%}")
    print(f"median error of the noise: {np.expm1(np.median(np.abs(noise - targets[:, 2]))):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--patches", type=int, default=400_000)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--photos", type=Path, help="a folder of sharp photos to use instead of the training sets")
    given = parser.parse_args()
    net = train(sharp_pictures(given.photos), given.patches, given.steps, given.batch, given.workers)
    export(net, torch.zeros(1, 2, SIZE, SIZE), given.out / "sharpness.onnx")


if __name__ == "__main__":
    main()
