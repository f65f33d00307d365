"""Fit a network that tells good from bad, and ask it."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from models.training import fitting
from models.training.fitting import DEVICE


class Centred(nn.Module):
    """Pixels from 0 to 255 -> from -1 to 1."""

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return pictures.float() / 127.5 - 1


def dense(*widths: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    """Fully connected layers of these widths, then one probability."""
    hidden = [layer for given, made in pairwise(widths) for layer in (nn.Linear(given, made), activation())]
    return nn.Sequential(*hidden, nn.Linear(widths[-1], 1), nn.Sigmoid(), nn.Flatten(0))


def fitted(
    make: Callable[[], nn.Module],
    inputs: np.ndarray,
    good: np.ndarray,
    steps: int,
    batch: int,
    rate: float,
    seed: int = 0,
    vary: Callable[[torch.Tensor], torch.Tensor] = lambda unchanged: unchanged,
) -> nn.Module:
    torch.manual_seed(seed)
    net = make()
    examples, labels = torch.tensor(inputs, device=DEVICE), torch.tensor(good, device=DEVICE).float()

    def loss() -> torch.Tensor:
        rows = torch.randint(len(labels), (batch,), device=DEVICE)
        return functional.binary_cross_entropy(net(vary(examples[rows])), labels[rows])

    return fitting.fit(net, loss, steps, rate).cpu()


def shifted(pictures: torch.Tensor, reach: int = 2) -> torch.Tensor:
    """Half of them mirrored, and all moved by a few pixels."""
    rows, columns = pictures.shape[2:]
    top, left = torch.randint(2 * reach + 1, (2,)).tolist()
    padded = functional.pad(fitting.sometimes(0.5, pictures.flip(3), pictures).float(), [reach] * 4, "replicate")
    return padded[..., top : top + rows, left : left + columns]


@torch.no_grad()
def calls_good(net: nn.Module, inputs: np.ndarray) -> np.ndarray:
    return net(torch.tensor(inputs)).numpy() > 0.5
