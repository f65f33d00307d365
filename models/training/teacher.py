"""DINOv2, which we fine-tune to teach networks a hundred times cheaper. None of its weights is shipped."""

import argparse

import torch
from torch import nn

from models.training.fitting import DEVICE

PATCH = 14


def add_options(options: argparse.ArgumentParser, steps: int) -> None:
    options.add_argument("--teacher", default="facebook/dinov2-small", help="a Hugging Face name, or a folder")
    options.add_argument("--teacher-steps", type=int, default=steps)


def load(name: str) -> nn.Module:
    from transformers import Dinov2Model

    return Dinov2Model.from_pretrained(name, drop_path_rate=0.1)


def tokens(dino: nn.Module, pictures: torch.Tensor) -> torch.Tensor:
    """RGB from 0 to 1 -> the class token, then one token for each patch."""
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
        return dino((pictures - 0.45) / 0.226).last_hidden_state.float()
