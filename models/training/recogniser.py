"""Write models/recogniser.onnx: the graph of dlib's face recogniser, pointing into dlib's own file for its weights.

The only numbers of our own are those of the spread, a linear function of the vector.
"""

import argparse
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from bridge.inference import runtime
from bridge.inference.manifest import manifest
from bridge.inference.weights import ensure
from bridge.photos.frame import Frame
from bridge.submodels.faces.recognition import LENGTH, SIZE, aligned
from models.training import cew
from models.training.sets import MODELS

MEAN = (122.782, 117.001, 104.298)
# Each residual block's channels, and whether it halves the picture.
BLOCKS = [(32, False)] * 3 + [(64, True)] + [(64, False)] * 3 + [(128, True)] + [(128, False)] * 2
BLOCKS += [(256, True)] + [(256, False)] * 2 + [(256, True)]


def parameter_runs(data: bytes) -> Iterator[range]:
    """Where each layer's float32 parameters lie in dlib's file, from the input onwards."""
    at = 0
    while layer := re.compile(rb"\x01(\x05con_4|\x07affine_|\x04fc_2)").search(data, at):
        at, numbers = layer.end(), []
        for _ in range(7 if b"fc_2" in layer[0] else 5):  # a version and four sizes; a dense layer has two more first
            numbers.append(int.from_bytes(data[at + 1 : at + 1 + data[at]], "little"))  # each follows its length
            at += 1 + data[at]
        run = range(at, at + 4 * math.prod(numbers[-4:]), 4)
        at = run.stop
        yield run


class Graph:
    def __init__(self, weights: Path) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._file, self._runs = weights.name, parameter_runs(weights.read_bytes())

    def add(self, operator: str, *inputs: str, **attributes: object) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.tensors.append(numpy_helper.from_array(array, f"t{len(self.tensors)}"))
        return self.tensors[-1].name

    def parameters(self, *shapes: tuple[int, ...]) -> list[str]:
        """The next layer's."""
        run, names = next(self._runs), []
        for shape in shapes:
            tensor = TensorProto(name=f"t{len(self.tensors)}", dims=shape, data_type=TensorProto.FLOAT, raw_data=b"")
            onnx.external_data_helper.set_external_data(tensor, self._file, run.start, 4 * math.prod(shape))
            tensor.ClearField("raw_data")
            self.tensors.append(tensor)
            names.append(tensor.name)
            run = run[math.prod(shape) :]
        assert not run, "the file holds another network"
        return names

    def convolve(self, source: str, before: int, after: int, side: int, stride: int) -> str:
        """A convolution and the scaling that follows it. dlib pads only where the stride is 1."""
        weights = self.parameters((after, before, side, side), (after,))
        result = self.add("Conv", source, *weights, strides=[stride] * 2, pads=[side // 2 * (stride == 1)] * 4)
        scale, shift = self.parameters((after, 1, 1), (after, 1, 1))
        return self.add("Add", self.add("Mul", result, scale), shift)

    def padded(self, source: str, channels: int, pixels: int) -> str:
        """dlib adds maps of unequal size by filling the smaller with zeros at its end."""
        pads = np.array([0, 0, 0, 0, 0, channels, pixels, pixels], np.int64)
        return self.add("Pad", source, self.constant(pads)) if pads.any() else source


def build(weights: Path, slopes: np.ndarray, level: float) -> onnx.ModelProto:
    """(n, 3, 150, 150) RGB from 0 to 255 -> vectors (n, 128) and spreads (n)."""
    graph = Graph(weights)
    top = graph.add("Cast", "faces", to=TensorProto.FLOAT)
    top = graph.add("Sub", top, graph.constant(np.array(MEAN, np.float32).reshape(3, 1, 1)))
    top = graph.add("Mul", top, graph.constant(np.array(1 / 256, np.float32)))
    top = graph.add("Relu", graph.convolve(top, 3, 32, 7, 2))
    top, channels, side = graph.add("MaxPool", top, kernel_shape=[3, 3], strides=[2, 2]), 32, 35
    for wider, halves in BLOCKS:
        branch = graph.add("Relu", graph.convolve(top, channels, wider, 3, 1 + halves))
        branch = graph.convolve(branch, wider, wider, 3, 1)
        if halves:
            top = graph.padded(graph.add("AveragePool", top, kernel_shape=[2, 2], strides=[2, 2]), wider - channels, 0)
            branch, side = graph.padded(branch, 0, 1 - side % 2), side // 2
        top, channels = graph.add("Relu", graph.add("Add", branch, top)), wider
    top = graph.add("Flatten", graph.add("GlobalAveragePool", top))
    top = graph.add("MatMul", top, *graph.parameters((channels, LENGTH)))
    spread = graph.add("MatMul", top, graph.constant(slopes.astype(np.float32)))
    spread = graph.add("Exp", graph.add("Add", spread, graph.constant(np.array(level, np.float32))))
    faces = helper.make_tensor_value_info("faces", TensorProto.UINT8, ["n", 3, SIZE, SIZE])
    vectors = helper.make_tensor_value_info(top, TensorProto.FLOAT, ["n", LENGTH])
    spreads = helper.make_tensor_value_info(spread, TensorProto.FLOAT, ["n"])
    whole = helper.make_graph(graph.nodes, "recogniser", [faces], [vectors, spreads], graph.tensors)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def fit_spread(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """From faces of different people: how far the two nearest strangers are, as a logarithm against the average."""
    nearest = np.log(np.sort(cdist(vectors, vectors), axis=1)[:, 1:3].mean(axis=1))
    line = Ridge(alpha=1).fit(vectors, nearest - nearest.mean())
    return line.coef_, float(line.intercept_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    path, weights = parser.parse_args().out / "recogniser.onnx", manifest()["recogniser"].path
    ensure(["recogniser", "face_detector", "face_mesh"])
    path.write_bytes(build(weights, np.zeros(LENGTH), 0).SerializeToString())
    recognise, vectors = runtime.onnx_model(path), []
    for _, picture in cew.labelled_faces("genki"):
        if face := cew.main_face(frame := Frame(picture)):
            vectors.append(recognise(np.array([aligned(frame, face, 0).transpose(2, 0, 1)]))[0][0])
    path.write_bytes(build(weights, *fit_spread(np.array(vectors))).SerializeToString())


if __name__ == "__main__":
    main()
