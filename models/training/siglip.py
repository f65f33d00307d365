"""Write the graphs of SigLIP's two halves, without their weights, and the plan for quantising the picture half.

Takes the maker's whole model.safetensors, and prints the byte ranges and sums for models/manifest.toml.
"""

import argparse
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bridge.inference import quantise
from models.training.sets import MODELS

WIDTH, HEADS, LAYERS = 768, 12, 12
PICTURE_FILE, TEXT_FILE = "siglip_picture.int8", "siglip_text.float32"

# How many of the 196 tokens are merged into their likes, after the attention of each layer.
# Layers 0, 1 and 6 bear it worst.
MERGES: Mapping[int, int] = {2: 20, 4: 24, 5: 30, 7: 28, 9: 24}
SPIKY_LAYERS = 6  # in the first ones, a few tokens have values so large that one scale would round the rest away


class Half:
    """A graph being built from the weights whose names start with `prefix`. `g.Add(a, b)` adds a node."""

    def __init__(self, source: Path, prefix: str, int8: bool) -> None:
        with source.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(size))
        self.header = {name.removeprefix(prefix): one for name, one in header.items() if name.startswith(prefix)}
        spans = [one["data_offsets"] for one in self.header.values()]
        self.first = min(spans)[0]
        self.range = (8 + size + self.first, 8 + size + max(spans)[1])
        self.int8, self.plan, self.nodes, self.constants = int8, {}, [], []

    def __getattr__(self, operator: str):
        def add(*inputs, outputs: int = 1, **attributes):
            names = [f"{len(self.nodes)}.{index}" for index in range(outputs)]
            given = [one if isinstance(one, str) else self.constant(one) for one in inputs]
            self.nodes.append(helper.make_node(operator, given, names, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def constant(self, value) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weight(self, *names: str, int8: bool = False) -> str:
        shape = self.header[names[0]]["shape"]
        offsets = [self.header[name]["data_offsets"][0] - self.first for name in names]
        self.plan[names[0]] = {"shape": shape, "offsets": offsets, "int8": int8}
        return names[0]

    def linear(self, x: str, *names: str, scale_each_token: bool = False) -> str:
        matrix = self.weight(*(f"{name}.weight" for name in names), int8=self.int8)
        bias = self.weight(*(f"{name}.bias" for name in names))
        if self.int8 and scale_each_token:
            top = self.Max(self.ReduceMax(x, axes=[1]), 1.0)
            x = self.Mul(x, self.Reciprocal(top))
            product = self.DynamicQuantizeMatMul(x, matrix, f"{matrix}.scales", domain="com.microsoft")
            return self.Add(self.Mul(product, top), bias)
        if self.int8:
            return self.DynamicQuantizeMatMul(x, matrix, f"{matrix}.scales", "", bias, domain="com.microsoft")
        return self.Gemm(x, matrix, bias, transB=1)

    def norm(self, x: str, name: str) -> str:
        return self.LayerNormalization(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), epsilon=1e-6)

    def mlp(self, x: str, norm: str, name: str, spiky: bool = False) -> str:
        hidden = self.FastGelu(self.linear(self.norm(x, norm), f"{name}.fc1"), domain="com.microsoft")
        return self.Add(x, self.linear(hidden, f"{name}.fc2", scale_each_token=spiky))

    def merge(self, x: str, sizes: str, keys: str, attention: str, tokens: int, count: int) -> tuple[str, str]:
        """Token merging (Bolya et al. 2023). Here the tokens to go are the least attended that have a close match."""
        keys = self.LpNormalization(keys)
        weights = self.Reshape(self.ReduceMean(attention, axes=[0, 1]), [tokens, 1])
        likeness = self.Gemm(keys, keys, transB=1)
        lighter = self.Cast(self.GreaterOrEqual(weights, self.Transpose(weights)), to=TensorProto.FLOAT)
        best = self.ReduceMax(self.Sub(likeness, self.Mul(lighter, 1000.0)), axes=[1])
        costs = self.Reshape(self.Mul(self.Sub(1.0, best), weights), [tokens])
        order = self.TopK(costs, [tokens], largest=0, outputs=2)[1]
        going, staying = self.Slice(order, [0], [count]), self.Slice(order, [count], [tokens])
        into = self.ArgMax(self.Gather(self.Gather(likeness, going), staying, axis=1), axis=1)

        def summed(rows: str) -> str:
            return self.ScatterND(self.Gather(rows, staying), into, self.Gather(rows, going), reduction="add")

        return self.Div(summed(self.Mul(x, weights)), summed(weights)), summed(sizes)

    def encoder(self, x: str, tokens: int, merges: Mapping[int, int]) -> tuple[str, str]:
        """The tokens after the last layer, and how many of the first ones each stands for."""
        sizes = self.constant(np.ones((tokens, 1)))
        for layer in range(LAYERS):
            at = f"encoder.layers.{layer}"
            normed, names = self.norm(x, f"{at}.layer_norm1"), [f"{at}.self_attn.{one}_proj" for one in "qkv"]
            if self.int8:
                parts = self.Split(self.linear(normed, *names), axis=1, outputs=3)
            else:
                parts = [self.linear(normed, name) for name in names]
            q, k, v = (self.Reshape(part, [tokens, HEADS, -1]) for part in parts)
            scores = self.MatMul(self.Transpose(q, perm=[1, 0, 2]), self.Transpose(k, perm=[1, 2, 0]))
            scores = self.Mul(scores, (WIDTH / HEADS) ** -0.5)
            if any(earlier < layer for earlier in merges):
                scores = self.Add(scores, self.Log(self.Transpose(sizes)))
            attention = self.Softmax(scores)
            mixed = self.MatMul(attention, self.Transpose(v, perm=[1, 0, 2]))
            mixed = self.Reshape(self.Transpose(mixed, perm=[1, 0, 2]), [tokens, WIDTH])
            x = self.Add(x, self.linear(mixed, f"{at}.self_attn.out_proj"))
            if layer in merges:
                x, sizes = self.merge(x, sizes, parts[1], attention, tokens, merges[layer])
                tokens -= merges[layer]
            x = self.mlp(x, f"{at}.layer_norm2", f"{at}.mlp", spiky=layer < SPIKY_LAYERS)
        return x, sizes

    def save(self, path: Path, given: onnx.ValueInfoProto, vector: str, file: str, places) -> None:
        """`places` has each weight's name, type, shape and offset in `file`."""
        self.nodes.append(helper.make_node("LpNormalization", [vector], ["vector"]))
        for name, dtype, shape, offset in places:
            tensor = TensorProto(name=name, dims=shape, data_type=helper.np_dtype_to_tensor_dtype(dtype), raw_data=b"")
            onnx.external_data_helper.set_external_data(tensor, file, offset, int(np.prod(shape)) * dtype.itemsize)
            tensor.ClearField("raw_data")
            self.constants.append(tensor)
        result = helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, WIDTH])
        graph = helper.make_graph(self.nodes, path.stem, [given], [result], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def download(self, source: Path) -> bytes:
        with source.open("rb") as file:
            file.seek(self.range[0])
            return file.read(self.range[1] - self.range[0])


def picture_half(source: Path, out: Path, merges: Mapping[int, int] = MERGES) -> Half:
    g = Half(source, "vision_model.", int8=True)
    patches = g.Reshape(g.Transpose(g.Reshape("picture", [14, 16, 14, 16, 3]), perm=[0, 2, 4, 1, 3]), [196, WIDTH])
    patches = g.Sub(g.Mul(g.Cast(patches, to=TensorProto.FLOAT), 2 / 255), 1.0)
    matrix = g.Reshape(g.weight("embeddings.patch_embedding.weight"), [WIDTH, WIDTH])
    x = g.Gemm(patches, matrix, g.weight("embeddings.patch_embedding.bias"), transB=1)
    x, sizes = g.encoder(g.Add(x, g.weight("embeddings.position_embedding.weight")), 196, merges)
    x = g.norm(x, "post_layernorm")

    # The head asks one fixed question, so its matrices are applied to the question and the answer, not to each token.
    wq, wk, wv = g.Split(g.Reshape(g.weight("head.attention.in_proj_weight"), [3 * HEADS, -1, WIDTH]), outputs=3)
    bq, _, bv = g.Split(g.Reshape(g.weight("head.attention.in_proj_bias"), [3 * HEADS, -1, 1]), outputs=3)
    query = g.Add(g.MatMul(wq, g.Reshape(g.weight("head.probe"), [WIDTH, 1])), bq)
    query = g.Reshape(g.MatMul(g.Transpose(query, perm=[0, 2, 1]), wk), [HEADS, WIDTH])
    scores = g.Gemm(query, x, g.Log(g.Transpose(sizes)), alpha=(WIDTH / HEADS) ** -0.5, transB=1)
    answer = g.Add(g.MatMul(wv, g.Reshape(g.MatMul(g.Softmax(scores), x), [HEADS, WIDTH, 1])), bv)
    x = g.linear(g.Reshape(answer, [1, WIDTH]), "head.attention.out_proj")
    vector = g.mlp(x, "head.layernorm", "head.mlp")

    in_source = {
        name: entry | {"offsets": [g.range[0] + at for at in entry["offsets"]]} for name, entry in g.plan.items()
    }
    places, offset, digest = [], 0, hashlib.sha256()
    for name, array in quantise.arrays(source, in_source):
        places.append((name, array.dtype, array.shape, offset))
        offset += array.nbytes
        digest.update(array.tobytes())
    print(f"scene: quantised_sha256 = {digest.hexdigest()}")
    given = helper.make_tensor_value_info("picture", TensorProto.UINT8, [224, 224, 3])
    g.save(out / "scene.onnx", given, vector, PICTURE_FILE, places)
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in g.plan.items())
    (out / "scene.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    return g


def text_half(source: Path, out: Path) -> Half:
    g = Half(source, "text_model.", int8=False)
    x = g.Gather(g.weight("embeddings.token_embedding.weight"), "tokens")
    x, _ = g.encoder(g.Add(x, g.weight("embeddings.position_embedding.weight")), 64, {})
    vector = g.linear(g.norm(g.Gather(x, [63]), "final_layer_norm"), "head")
    places = [(name, np.dtype("f4"), entry["shape"], entry["offsets"][0]) for name, entry in g.plan.items()]
    given = helper.make_tensor_value_info("tokens", TensorProto.INT64, [64])
    g.save(out / "scene_text.onnx", given, vector, TEXT_FILE, places)
    return g


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--out", type=Path, default=MODELS)
    options = parser.parse_args()
    for name, build in {"scene": picture_half, "scene_text": text_half}.items():
        half = build(options.source, options.out)
        print(
            f"{name}: range = {list(half.range)}, sha256 = {hashlib.sha256(half.download(options.source)).hexdigest()}"
        )


if __name__ == "__main__":
    main()
