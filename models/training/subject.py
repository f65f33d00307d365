"""Train models/subject.onnx: a head on the frozen backbone that marks people and prominent objects.

Few photos have masks, so a teacher learns from those first and then labels the others.
"""

import math
import random
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from models.training import fitting, teacher
from models.training.backbone import Backbone
from models.training.collage import PERSON, Collages
from models.training.export import export
from models.training.fitting import DEVICE, convolution
from models.training.masked_photos import training_photos

_SIZES = ((224, 320), (224, 320), (320, 224))  # as the backbone sees photos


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


class Teacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.pretrained = teacher.load(name)
        width = self.pretrained.config.hidden_size
        self.head = nn.Sequential(nn.Conv2d(width, 256, 3, padding=1), nn.GELU(), nn.Conv2d(256, 2 * 16, 1))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        rows, columns = (side // teacher.PATCH for side in pictures.shape[2:])
        pictures = _resized(pictures, (rows * teacher.PATCH, columns * teacher.PATCH))
        patches = teacher.tokens(self.pretrained, pictures)[:, 1:].transpose(1, 2).unflatten(2, (rows, columns))
        return functional.pixel_shuffle(self.head(patches), 4).sigmoid()


def _resized(pictures: torch.Tensor, size: tuple[int, ...], antialias: bool = False) -> torch.Tensor:
    return functional.interpolate(pictures, size, mode="bilinear", antialias=antialias)


def mask_loss(guess: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, plus each picture's soft IoU so that small people count as much as large ones."""
    truth = functional.avg_pool2d(masks, 4).clamp(0, 1)
    guess = _resized(guess, truth.shape[2:]).clamp(1e-6, 1 - 1e-6)
    both, either = (guess * truth).mean((2, 3)), (guess + truth - guess * truth).mean((2, 3))
    entropy = functional.binary_cross_entropy(guess, truth, reduction="none").mean((2, 3))
    person, thing = (entropy + 0.5 * (1 - (both + 0.01) / (either + 0.01))).mean(0)
    return person + 0.4 * thing


def _collage_size(size: tuple[int, int]) -> tuple[int, int]:
    return size[0] * 3 // 2, size[1] * 3 // 2


@torch.no_grad()
def label(collages: Collages, net: nn.Module) -> None:
    """Give each unlabelled photo the teacher's masks, averaged over two sizes and their mirror images."""
    for row in collages.unlabelled:
        layers, stretch = collages.layers[row], math.sqrt(collages.aspects[row].item())
        guesses = []
        for side in (336, 476):
            # Whole multiples of 56 pixels, as a GPU prepares itself anew for each size.
            size = tuple(56 * round(length / 56) for length in (side / stretch, side * stretch))
            picture = _resized(layers[None, :PERSON] / 255, size, antialias=True)
            straight, mirrored = _resized(net(torch.cat([picture, picture.flip(3)])), layers.shape[1:])
            guesses += [straight, mirrored.flip(2)]
        layers[PERSON:] = 255 * torch.stack(guesses).mean(0)


def teach(collages: Collages, name: str, steps: int, batch: int) -> nn.Module:
    net = Teacher(name)

    def loss() -> torch.Tensor:
        pictures, masks = collages.batch(batch, _collage_size(random.choice(_SIZES)))
        return mask_loss(net(pictures), masks)

    collages.draw_from({"coco": 4, "people": 1}, {"coco": 2, "people": 1}, {"coco": 1})
    return fitting.fit(net, loss, steps, rate=4e-4)


def train(collages: Collages, steps: int, batch: int) -> nn.Module:
    backbone, head = Backbone().to(DEVICE).eval(), Head()

    def loss() -> torch.Tensor:
        size = random.choice(_SIZES)
        pictures, masks = collages.batch(batch, _collage_size(size))
        with torch.no_grad():
            maps = backbone(255 * _resized(pictures, size, antialias=True))[2:]
        return mask_loss(head(*maps), masks)

    collages.draw_from(
        backdrops={"coco": 26, "people": 16, "historical": 24, "travel": 14, "scenes": 10, "heads": 10},
        people={"coco": 5, "people": 4, "historical": 4, "heads": 1},
        objects={"coco": 2, "travel": 1, "historical": 1},
    )
    return fitting.fit(head, loss, steps, rate=4e-3)


def write(head: nn.Module, path: Path) -> None:
    maps = tuple(torch.zeros(1, depth, 224 // step, 320 // step) for depth, step in ((40, 8), (112, 16), (960, 32)))
    export(head, maps, path, free_axes=(2, 3))


def main() -> None:
    parser = fitting.parser(__doc__, steps=5000, batch=64)
    teacher.add_options(parser, steps=800)
    parser.add_argument("--every", type=int, default=1, help="take only every n-th photo, for a quick trial")
    options = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    collages = Collages(photo for row, photo in enumerate(training_photos()) if row % options.every == 0)
    label(collages, teach(collages, options.teacher, options.teacher_steps, options.batch // 2))
    write(train(collages, options.steps, options.batch), options.out / "subject.onnx")


if __name__ == "__main__":
    main()
