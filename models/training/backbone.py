"""Write models/backbone.onnx: MobileNetV3-large's graph, without its weights."""

import argparse
from pathlib import Path

import torch

from models.training.export import export, point_at_download, pretrained
from models.training.sets import MODELS

# The last of timm's stages at strides 4, 8, 16 and 32; they have 24, 40, 112 and 960 channels.
TAPPED_STAGES = (1, 2, 4, 6)


class Backbone(torch.nn.Module):
    """RGB from 0 to 255, channels first -> the pooled features and the four maps."""

    def __init__(self) -> None:
        super().__init__()
        self.net = pretrained("mobilenetv3_large_100.ra_in1k", "backbone")
        self.register_buffer("mean", 255 * torch.tensor(self.net.pretrained_cfg["mean"]).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / (255 * torch.tensor(self.net.pretrained_cfg["std"]).view(1, 3, 1, 1)))

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, ...]:
        features = self.net.bn1(self.net.conv_stem((pictures.float() - self.mean) * self.scale))
        maps = []
        for index, stage in enumerate(self.net.blocks):
            features = stage(features)
            if index in TAPPED_STAGES:
                maps.append(features)
        return features.mean((2, 3)), *maps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    path = parser.parse_args().out / "backbone.onnx"
    example = torch.zeros(1, 3, 224, 320, dtype=torch.uint8)
    outputs = ["pooled", "stride4", "stride8", "stride16", "stride32"]
    export(Backbone(), example, path, outputs, free_axes=(0, 2, 3), fold=False)
    point_at_download(path, "backbone")


if __name__ == "__main__":
    main()
