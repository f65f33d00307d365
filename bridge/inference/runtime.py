"""Run a model by name, whichever runtime its file needs. One thread each: the parallel work is across photos."""

import os
import shutil
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bridge.errors import CullbridgeError
from bridge.folders import weights_folder
from bridge.inference.manifest import SHIPPED, manifest

Model = Callable[..., list[np.ndarray]]

# The values of the setting `analysis.provider`, and ONNX Runtime's names for them.
PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "directml": "DmlExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
    "openvino": "OpenVINOExecutionProvider",
}
_provider = "cpu"


def use(provider: str) -> None:
    """Run the downloaded ONNX networks of this process on `provider` from now on."""
    global _provider
    if provider != _provider:
        _provider = provider
        load.cache_clear()


@cache
def load(name: str) -> Model:
    """A name from the manifest, whose weights must be present (`weights.ensure`), or one of our own ONNX files."""
    weights = manifest().get(name)
    if weights is None:
        return onnx_model(SHIPPED / f"{name}.onnx")  # too small to gain from an accelerator
    if not weights.graph:
        return tflite_model(weights.path.read_bytes())
    if weights.plan and _provider == "cpu":
        with suppress(Exception):  # the folder is read-only, say; the model then runs a third slower
            return _callable(_session(str(_packed(SHIPPED / weights.graph))))
    return onnx_model(SHIPPED / weights.graph, _provider, weights.shared)


def onnx_model(path: Path, provider: str = "cpu", shared: bool = False) -> Model:
    """`shared` weights are read where the system maps their file, so that all workers together hold one copy."""
    return _callable(_session(path.read_bytes(), provider, disable_prepacking=str(int(shared))))


def _packed(graph: Path) -> Path:
    """A copy of a model with its matrices rearranged for this processor, which each worker would else do privately."""
    import onnxruntime
    from filelock import FileLock

    source = graph.read_bytes()
    folder = weights_folder() / "packed" / graph.stem
    model = folder / f"{onnxruntime.__version__}-{zlib.crc32(source):x}.onnx"
    data, draft = model.with_suffix(".data"), model.with_suffix(".draft")
    if not (model.exists() and data.exists()):
        with FileLock(weights_folder() / "packing.lock"):
            if not (model.exists() and data.exists()):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True, exist_ok=True)
                _session(
                    source,
                    save_as=draft,
                    optimized_model_external_initializers_file_name=data.name,
                    save_external_prepacked_constant_initializers="1",
                )
                with data.open("ab") as file:
                    os.fsync(file.fileno())
                draft.replace(model)
    return model


def _session(model: bytes | str, provider: str = "cpu", save_as: Path | None = None, **config: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    if PROVIDERS[provider] not in onnxruntime.get_available_providers():
        raise CullbridgeError(
            f'the setting analysis.provider is "{provider}", which this ONNX Runtime lacks; '
            'install the onnxruntime package that is built for it, or choose "cpu"'
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if save_as:
        options.optimized_model_filepath = str(save_as)
    if isinstance(model, bytes):
        config["model_external_initializers_file_folder_path"] = str(weights_folder())
    for key, value in config.items():
        options.add_session_config_entry(f"session.{key}", value)
    return onnxruntime.InferenceSession(model, options, providers=[PROVIDERS[provider]])


def _callable(session: Any) -> Model:
    names = [given.name for given in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def tflite_model(content: bytes, shape: list[int] | None = None) -> Model:
    """`shape` is that of the input, if it is not the one that the file states."""
    from ai_edge_litert.interpreter import Interpreter

    with _native_stderr_muted():
        interpreter = Interpreter(model_content=content, num_threads=1)
        given = interpreter.get_input_details()[0]["index"]
        if shape:
            interpreter.resize_tensor_input(given, shape)
        interpreter.allocate_tensors()
    results = [result["index"] for result in interpreter.get_output_details()]
    turn = threading.Lock()  # an interpreter holds its input and output between calls

    def run(array: np.ndarray) -> list[np.ndarray]:
        with turn:
            interpreter.set_tensor(given, array)
            interpreter.invoke()
            return [interpreter.get_tensor(result) for result in results]

    return run


@contextmanager
def _native_stderr_muted() -> Iterator[None]:
    """LiteRT announces its delegate from C++, across the progress bar, and has no switch for that."""
    with open(os.devnull, "wb") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
