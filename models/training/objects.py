"""Write models/objects.onnx: DETR's graph, without its weights."""

import argparse
import json
from pathlib import Path

import onnx
import torch
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from transformers import DetrConfig, DetrForObjectDetection

from bridge.inference.manifest import manifest
from bridge.inference.weights import ensure
from models.training.export import export, point_at_download
from models.training.sets import MODELS

_DOWNLOADED = "downloaded."


class Detector(torch.nn.Module):
    """RGB from 0 to 255, channels first -> 100 candidates' class logits, and their boxes as centre and size."""

    def __init__(self, weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        config = DetrConfig(**json.loads(manifest()["object_names"].path.read_bytes()), use_pretrained_backbone=False)
        self.net = DetrForObjectDetection.from_pretrained(
            None, config=config, state_dict=dict(weights), attn_implementation="eager"
        )
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_DEFAULT_MEAN).view(1, 3, 1, 1))
        self.register_buffer("spread", 255 * torch.tensor(IMAGENET_DEFAULT_STD).view(1, 3, 1, 1))

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.net((pictures.float() - self.mean) / self.spread)
        return found.logits, found.pred_boxes


def name_as_downloaded(path: Path, weights: dict[str, torch.Tensor]) -> None:
    """transformers renames the weights as it loads them, so find each one again by its value."""
    by_value = {tensor.numpy().tobytes(): name for name, tensor in weights.items()}
    model = onnx.load(path)
    renamed = {}
    for tensor in model.graph.initializer:
        if tensor.name.startswith("net."):
            renamed[tensor.name] = _DOWNLOADED + by_value[tensor.raw_data]
            tensor.name = renamed[tensor.name]
    for node in model.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    path = parser.parse_args().out / "objects.onnx"
    ensure(["objects", "object_names"])
    weights = load_file(manifest()["objects"].path)
    example = torch.zeros(1, 3, 96, 128, dtype=torch.uint8)
    export(Detector(weights), example, path, ["logits", "boxes"], free_axes=(2, 3), fold=False)
    name_as_downloaded(path, weights)
    point_at_download(path, "objects", _DOWNLOADED)


if __name__ == "__main__":
    main()
