"""Write models/inception.onnx: InceptionV3's graph, without its weights."""

import argparse
from pathlib import Path

import torch

from bridge.submodels.archive.inception import SIDE
from models.training.export import export, point_at_download, pretrained
from models.training.sets import MODELS


class Inception(torch.nn.Module):
    """RGB from 0 to 255, channels first -> a logit for each ImageNet class."""

    def __init__(self) -> None:
        super().__init__()
        self.net = pretrained("inception_v3.tv_in1k", "inception")

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.net(pictures.float() / 127.5 - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    path = parser.parse_args().out / "inception.onnx"
    export(Inception(), torch.zeros(1, 3, SIDE, SIDE, dtype=torch.uint8), path, ["logits"], fold=False)
    point_at_download(path, "inception")


if __name__ == "__main__":
    main()
