"""The training loop, the options and the layers that our networks share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from models.training.sets import MODELS

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def parser(description: str, steps: int, batch: int) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--out", type=Path, default=MODELS)
    options.add_argument("--steps", type=int, default=steps)
    options.add_argument("--batch", type=int, default=batch)
    return options


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


def fit(
    net: nn.Module, batch_loss: Callable[[], torch.Tensor], steps: int, rate: float, decay: float = 0.05
) -> nn.Module:
    """AdamW, warmed up and then cooled along a cosine."""
    everything = list(net.to(DEVICE).train().parameters())
    matrices, others = [one for one in everything if one.ndim > 1], [one for one in everything if one.ndim <= 1]
    optimiser = torch.optim.AdamW(
        [{"params": matrices}, {"params": others, "weight_decay": 0}], weight_decay=decay, fused=True
    )
    for step in range(steps):
        done = (step + 0.5) / steps
        for group in optimiser.param_groups:
            group["lr"] = rate * min(done / 0.05, (1 + math.cos(math.pi * done)) / 2)
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2.0)
        optimiser.step()
        if step % 500 == 499:
            print(f"{type(net).__name__}: {done:.0%}, loss {loss.item():.3f}", flush=True)
    return net.eval()


def convolution(given: int, made: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(given, made, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(made), nn.ReLU())


def uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def sometimes(chance: float, changed: torch.Tensor, unchanged: torch.Tensor | float) -> torch.Tensor:
    """Each row of `changed` with this chance, else that of `unchanged`."""
    return torch.where(uniform(0, 1, len(changed), *[1] * (changed.ndim - 1)) < chance, changed, unchanged)
