"""Train models/subject.onnx: two heads on the frozen backbone that mark people and prominent objects.

Few photos have masks, so a teacher learns from those first and then labels the others.
"""

import random
from collections import deque
from pathlib import Path

import torch
from torch import nn

from bridge.inference import weights
from bridge.submodels.scene import backbone
from models.training import fitting
from models.training.collage import Collages
from models.training.export import export
from models.training.fitting import DEVICE, convolution
from models.training.mask_teacher import as_truth, label, mask_loss
from models.training.masked_photos import training_photos

_SIZES = ((320, 224), (320, 224), (224, 320))  # as the backbone sees photos
_REMEMBERED = 1500  # collages of each size


class Residual(nn.Sequential):
    def __init__(self, channels: int) -> None:
        spread = convolution(channels, channels, 5, groups=channels)
        mixed = convolution(channels, 2 * channels, 1), convolution(2 * channels, channels, 1)[:2]
        super().__init__(spread[:2], *mixed)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


class Head(nn.Module):
    """The backbone's maps at strides 8, 16 and 32 -> how much of each cell at stride 8 is person, and is object."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Sequential(
            nn.Dropout2d(0.15), convolution(960, 128, 1), Residual(128), Residual(128), convolution(128, 96, 1)
        )
        self.beside_middle = nn.Sequential(nn.Dropout2d(0.03), convolution(112, 96, 1))
        self.middle = nn.Sequential(Residual(96), Residual(96), Residual(96), convolution(96, 32, 1))
        self.beside_fine = convolution(40, 32, 1)
        self.fine = nn.Sequential(convolution(32, 32), Residual(32), nn.Conv2d(32, 2, 1), nn.Sigmoid())
        self.doubled = nn.Upsample(scale_factor=2, mode="bilinear")

    def forward(self, fine: torch.Tensor, middle: torch.Tensor, coarse: torch.Tensor) -> torch.Tensor:
        features = self.middle(self.doubled(self.coarse(coarse)) + self.beside_middle(middle))
        return self.fine(self.doubled(features) + self.beside_fine(fine))


class Pair(nn.ModuleList):
    """The mean of two heads. With so few photos each has blind spots of its own."""

    def forward(self, *maps: torch.Tensor) -> torch.Tensor:
        return (self[0](*maps) + self[1](*maps)) / 2


def train(collages: Collages, steps: int, batch: int) -> nn.Module:
    head = Head().to(memory_format=torch.channels_last)
    recent = {size: deque(maxlen=_REMEMBERED) for size in _SIZES}

    def loss() -> torch.Tensor:
        # The backbone costs more than the head, so each collage serves a few times.
        size = random.choice(_SIZES)
        for _ in range(1 + batch // 3):
            picture, masks = collages.make(*size)
            maps = backbone.features(picture[None])[2:]
            recent[size].append([*(torch.tensor(one, device=DEVICE).bfloat16() for one in maps), as_truth(masks)])
        *maps, truth = map(torch.cat, zip(*random.choices(recent[size], k=batch), strict=True))
        with fitting.half_precision():
            guess = head(*(one.contiguous(memory_format=torch.channels_last) for one in maps))
        return mask_loss(guess.float(), truth)

    return fitting.fit(head, loss, steps, rate=3e-3)


def write(head: nn.Module, path: Path) -> None:
    maps = tuple(torch.zeros(1, depth, 224 // step, 320 // step) for depth, step in ((40, 8), (112, 16), (960, 32)))
    export(head, maps, path, free_axes=(2, 3))


def main() -> None:
    parser = fitting.parser(__doc__, steps=5500, batch=16)
    parser.add_argument("--teacher", default="facebook/dinov2-small", help="a Hugging Face name, or a folder")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th photo, for a quick trial")
    options = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    weights.ensure(["backbone"])
    photos = [photo for row, photo in enumerate(training_photos()) if row % options.every == 0]
    label(photos, options.teacher, min(options.steps, 500))
    collages = Collages(photos)
    heads = Pair(train(collages, steps, options.batch) for steps in (options.steps, options.steps // 3))
    write(heads, options.out / "subject.onnx")


if __name__ == "__main__":
    main()
