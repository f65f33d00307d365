"""Train models/face_quality.onnx, the Face ANN, and models/face_cnn.onnx, the Face CNN that it is compared with."""

from itertools import pairwise

import torch
from torch import nn

from models.training import classifier, fitting
from models.training.export import export
from models.training.graded_faces import Graded, graded_faces

_STEPS, _BATCH = 1500, 64
_HIDDEN = (32, 64, 64, 32, 16)


class FaceAnn(nn.Module):
    """The paper's layers, but for blur and closed eyes, the last two inputs: those can only turn the result down."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = classifier.dense(8, *_HIDDEN)
        self.steepness = nn.Parameter(torch.tensor([3.5, 2.0]))
        self.limit = nn.Parameter(torch.tensor([0.8, 0.6]))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        gates = ((self.limit - inputs[:, 8:]) * self.steepness.exp()).sigmoid()
        return self.layers(inputs[:, :8]) * gates[:, 0] * gates[:, 1]


def face_cnn() -> nn.Module:
    """The paper's layers. Twelve of them do not start learning without batch normalisation and He's initial weights."""
    convolutions = [fitting.convolution(*pair, stride=2) for pair in pairwise((1, 96, 96, 96, 192, 192))]
    head = classifier.dense(192 * 2, 100, 200, 400, 800, 400, 200, 10)
    for layer in head[:-3:2]:
        nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(classifier.Centred(), *convolutions, nn.Flatten(), head)


def train_ann(faces: Graded, steps: int = _STEPS, batch: int = _BATCH, seed: int = 0) -> nn.Module:
    return classifier.fitted(FaceAnn, faces.inputs, faces.good, steps, batch, 3e-3, seed)


def train_cnn(faces: Graded, steps: int = _STEPS, batch: int = _BATCH, seed: int = 0) -> nn.Module:
    return classifier.fitted(face_cnn, faces.pictures, faces.good, steps, batch, 1e-3, seed, classifier.shifted)


def main() -> None:
    parser = fitting.parser(__doc__, _STEPS, _BATCH)
    parser.add_argument("--faces", type=int, help="take only this many from each set, for a quick trial")
    options = parser.parse_args()
    faces = graded_faces("train", options.faces)
    for name, train, inputs in (("face_quality", train_ann, faces.inputs), ("face_cnn", train_cnn, faces.pictures)):
        export(train(faces, options.steps, options.batch), torch.tensor(inputs[:1]), options.out / f"{name}.onnx")


if __name__ == "__main__":
    main()
