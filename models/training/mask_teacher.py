"""Masks for photos that have none. DINOv2's features are so telling that a small head learns from a hundred photos.

None of its weights is shipped.
"""

import math
import random

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from models.training import fitting
from models.training.collage import Collages
from models.training.fitting import DEVICE
from models.training.masked_photos import Masked

_PATCH = 14
_SIDES = {"travel": 308, "scenes": 196, "heads": 196}  # these need fewer pixels than the others' 400


def mask_loss(guess: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, plus each picture's soft IoU so that small people count as much as large ones."""
    guess = functional.interpolate(guess, truth.shape[2:], mode="bilinear").clamp(1e-6, 1 - 1e-6)
    both, either = (guess * truth).mean((2, 3)), (guess + truth - guess * truth).mean((2, 3))
    entropy = functional.binary_cross_entropy(guess, truth, reduction="none").mean((2, 3))
    person, thing = (entropy + 0.5 * (1 - (both + 0.01) / (either + 0.01))).mean(0)
    return person + 0.4 * thing


def as_truth(masks: np.ndarray) -> torch.Tensor:
    small = cv2.resize(masks, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return torch.tensor(small.transpose(2, 0, 1)[None], device=DEVICE) / 255


def label(photos: list[Masked], name: str, steps: int) -> None:
    """Learn from the photos that have masks, and give masks to the others."""
    from transformers import Dinov2Model

    dino = Dinov2Model.from_pretrained(name).to(DEVICE).eval()

    @torch.no_grad()
    def features(photo: Masked) -> torch.Tensor:
        scale = _SIDES.get(photo.source, 400) / _PATCH / math.sqrt(math.prod(photo.picture.shape[:2]))
        rows, columns = (round(side * scale) for side in photo.picture.shape[:2])
        picture = cv2.resize(photo.picture, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        with fitting.half_precision():
            tokens = dino((torch.tensor(picture, device=DEVICE).permute(2, 0, 1)[None] / 255 - 0.45) / 0.226)[0]
        return tokens[:, 1:].float().transpose(1, 2).unflatten(2, (rows, columns))

    known = [photo for photo in photos if photo.masks is not None]
    lessons = [photo for row, photo in enumerate(known) if photo.source == "coco" or row % 40 == 0]
    collages = Collages(known)
    lessons += [Masked("collage", *collages.make(392, 280)) for _ in range(len(lessons))]
    examples = [(features(photo), as_truth(photo.masks)) for photo in lessons]
    head = nn.Sequential(
        nn.Dropout2d(0.15),
        nn.Conv2d(dino.config.hidden_size, 96, 1),
        nn.GELU(),
        nn.Conv2d(96, 64, 3, padding=1),
        nn.GELU(),
        nn.Conv2d(64, 8, 1),
        nn.PixelShuffle(2),
        nn.Sigmoid(),
    )

    def loss() -> torch.Tensor:
        return sum(mask_loss(head(seen), truth) for seen, truth in random.choices(examples, k=4)) / 4

    fitting.fit(head, loss, steps, rate=2e-3)
    for photo in photos:
        if photo.masks is None:
            masks = head(features(photo))[0].detach().permute(1, 2, 0).cpu().numpy()
            photo.masks = cv2.resize((255 * masks).astype(np.uint8), photo.picture.shape[1::-1])
