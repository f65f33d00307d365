"""Run a model by name, whichever runtime its file needs. One thread each: the parallel work is across photos."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np

from bridge.folders import weights_folder
from bridge.inference.accelerators import PROVIDERS, Model, Racing
from bridge.inference.manifest import SHIPPED, manifest


@cache
def load(name: str) -> Model:
    """A name from the manifest, whose weights must be present (`weights.ensure`), or one of our own ONNX files."""
    weights = manifest().get(name)
    if weights is None:
        return onnx_model(SHIPPED / f"{name}.onnx")  # too small to gain from an accelerator
    return _accelerated(SHIPPED / weights.graph) if weights.graph else _tflite_model(weights.path)


def _accelerated(path: Path) -> Model:
    import onnxruntime

    installed = [provider for provider in PROVIDERS if provider in onnxruntime.get_available_providers()]
    return Racing(onnx_model(path), [partial(onnx_model, path, provider) for provider in installed])


def onnx_model(path: Path, provider: str = "CPUExecutionProvider") -> Model:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights_folder()))
    session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=[provider])
    names = [given.name for given in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def _tflite_model(path: Path) -> Model:
    from ai_edge_litert.interpreter import Interpreter

    with _native_stderr_muted():
        interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        interpreter.allocate_tensors()
    given = interpreter.get_input_details()[0]["index"]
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
