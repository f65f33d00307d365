"""Write a torch network as an ONNX file."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch

from bridge.inference.manifest import manifest
from bridge.inference.weights import ensure


def export(
    net: torch.nn.Module,
    example: torch.Tensor | tuple[torch.Tensor, ...],
    path: Path,
    outputs: Sequence[str] = ("output",),
    free_axes: Sequence[int] = (0,),
    fold: bool = True,
) -> None:
    """`free_axes` are the axes of each input whose length may vary."""
    examples = example if isinstance(example, tuple) else (example,)
    inputs = [f"input{index}" for index in range(len(examples))]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net.cpu().eval(),
            examples,
            str(path),
            input_names=inputs,
            output_names=list(outputs),
            dynamic_axes={name: {axis: f"{name}_{axis}" for axis in free_axes} for name in inputs},
            do_constant_folding=fold,
            opset_version=17,
            dynamo=False,
        )


def pretrained(architecture: str, weights_name: str) -> torch.nn.Module:
    """A timm network holding the manifest's weights."""
    import timm
    from safetensors.torch import load_file

    ensure([weights_name])
    net = timm.create_model(architecture)
    net.load_state_dict(load_file(manifest()[weights_name].path), strict=False)
    return net.eval()


def point_at_download(path: Path, weights_name: str, prefix: str = "net.") -> None:
    """Replace each weight of a graph exported with `fold=False` by its place in the downloaded safetensors file."""
    weights = manifest()[weights_name]
    with weights.path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.name.startswith(prefix):
            start, end = header[tensor.name.removeprefix(prefix)]["data_offsets"]
            onnx.external_data_helper.set_external_data(tensor, weights.file, 8 + header_size + start, end - start)
            tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())
