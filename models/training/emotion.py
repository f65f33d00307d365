"""Train models/emotion.onnx on FER+: a small CNN that learns from the taggers' votes."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from bridge.features import EMOTIONS
from bridge.submodels.faces.emotion import SIZE
from models.training import fitting
from models.training.export import export
from models.training.ferplus import TRAIN, VALIDATION, faces_and_votes
from models.training.fitting import DEVICE, convolution, sometimes, uniform


class Emotion(nn.Module):
    """Grey faces at any brightness and contrast -> a logit for each emotion."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            convolution(1, 32, 5, stride=2),
            convolution(32, 32),
            convolution(32, 64, stride=2),
            convolution(64, 64),
            convolution(64, 96, stride=2),
            convolution(96, 96),
            convolution(96, 96),
            convolution(96, 128, stride=2),
            nn.Flatten(),
            nn.Dropout(0.1),
            nn.Linear(128 * (SIZE // 16) ** 2, len(EMOTIONS)),
        )

    def forward(self, faces: torch.Tensor) -> torch.Tensor:
        return self.layers(standardised(faces.float()))


def standardised(faces: torch.Tensor) -> torch.Tensor:
    centred = faces - faces.mean((2, 3), keepdim=True)
    return centred / ((centred * centred).mean((2, 3), keepdim=True) + 4).sqrt()


def varied(faces: torch.Tensor) -> torch.Tensor:
    """The same expressions in another framing, light, skin tone, focus and grain, and partly hidden."""
    count = len(faces)
    zoom, turn = uniform(-0.22, 0.2, count).exp(), uniform(-0.25, 0.25, count)
    across = zoom * uniform(0.9, 1.1, count) * uniform(-1, 1, count).sign()
    shift = uniform(-0.14, 0.14, 2, count)
    rows = [across * turn.cos(), -zoom * turn.sin(), shift[0], across * turn.sin(), zoom * turn.cos(), shift[1]]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), faces.shape, align_corners=False)
    faces = functional.grid_sample(faces / 255, grid, "bicubic", "border", align_corners=False).clamp(0, 1)

    side = int(torch.randint(14, 36, ()))
    small = functional.interpolate(faces, side, mode="bilinear", antialias=True)
    faces = sometimes(0.2, functional.interpolate(small, SIZE, mode="bilinear"), faces)
    light = functional.interpolate(uniform(-0.7, 0.3, count, 1, 3, 3), SIZE, mode="bilinear").exp()
    faces = faces ** uniform(-0.5, 0.7, count, 1, 1, 1).exp() * sometimes(0.4, light, 1.0)
    faces = sometimes(0.2, faces + torch.randn_like(faces) * uniform(0, 0.04, count, 1, 1, 1), faces)
    place, reach = uniform(-1, 1, count, 1, 1, 2), uniform(0.15, 0.45, count, 1, 1, 2)
    hidden = ((grid - place).abs() < reach).all(3)[:, None]
    return 255 * sometimes(0.25, torch.where(hidden, uniform(0, 1, count, 1, 1, 1), faces), faces).clamp(0, 1)


@torch.no_grad()
def accuracy(net: nn.Module, faces: torch.Tensor, votes: torch.Tensor) -> float:
    guesses = torch.cat([net(some.float()).argmax(1) for some in faces.split(256)])
    return (guesses == votes.argmax(1)).float().mean().item()


def on_device(faces: np.ndarray, votes: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.tensor(faces[:, None], device=DEVICE), torch.tensor(votes, device=DEVICE)


def train(steps: int, batch: int) -> nn.Module:
    torch.manual_seed(0)
    faces, votes = on_device(*faces_and_votes(TRAIN))
    net = Emotion().to(memory_format=torch.channels_last)

    def loss() -> torch.Tensor:
        rows = torch.randint(len(faces), (batch,), device=DEVICE)
        seen = varied(faces[rows])
        with fitting.half_precision():
            logits = net(seen)
        return functional.cross_entropy(logits.float(), votes[rows])

    return fitting.fit(net, loss, steps, rate=3e-3, decay=0.1)


def main() -> None:
    options = fitting.parser(__doc__, steps=10000, batch=96).parse_args()
    net = train(options.steps, options.batch)
    print(f"validation accuracy: {accuracy(net, *on_device(*faces_and_votes(VALIDATION))):.1%}")
    example = torch.zeros(1, 1, SIZE, SIZE, dtype=torch.uint8)
    export(nn.Sequential(net, nn.Softmax(1)), example, options.out / "emotion.onnx")


if __name__ == "__main__":
    main()
