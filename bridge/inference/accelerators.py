"""Move a model to an accelerator, if one is installed and proves faster on the photos at hand."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

Model = Callable[..., list[np.ndarray]]

PROVIDERS = (
    "CUDAExecutionProvider",
    "DmlExecutionProvider",
    "CoreMLExecutionProvider",
    "OpenVINOExecutionProvider",
)
TRIAL_AFTER = 1.0  # seconds in the model; an accelerator can take as long to start, so a short job never tries one
_WORTH = 0.75  # of the processor's time
_REMEMBERED = 6  # calls, so that the trial sees the sizes that really come


class Racing:
    """Runs on `processor`, and after a while on the fastest of it and those that `rivals` make."""

    def __init__(self, processor: Model, rivals: Sequence[Callable[[], Model]]) -> None:
        self._model = self._processor = processor
        self._rivals = rivals
        self._spent = 0.0
        self._calls: list[tuple[np.ndarray, ...]] = []

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if self._rivals and self._spent > TRIAL_AFTER:
            self._hold_trial()
        began = time.perf_counter()
        try:
            outputs = self._model(*inputs)
        except Exception:
            if self._model is self._processor:
                raise
            self._model = self._processor  # a device that runs out of memory must not cost a photo
            return self._model(*inputs)
        if self._rivals:
            self._spent += time.perf_counter() - began
            self._calls = [*self._calls, inputs][-_REMEMBERED:]
        return outputs

    def _hold_trial(self) -> None:
        rivals, self._rivals = self._rivals, ()
        expected, best = self._timed(self._processor)
        best *= _WORTH
        for make in rivals:
            with suppress(Exception):  # installed, but without its driver or device
                model = make()
                results, seconds = self._timed(model)
                agrees = np.linalg.norm(results - expected) <= 0.01 * np.linalg.norm(expected)
                if agrees and seconds < best:
                    self._model, best = model, seconds
        self._calls = []

    def _timed(self, model: Model) -> tuple[np.ndarray, float]:
        """The first round gives the results and warms the model up; the second is timed."""
        results = np.concatenate([output.ravel() for inputs in self._calls for output in model(*inputs)])
        began = time.perf_counter()
        for inputs in self._calls:
            model(*inputs)
        return results, time.perf_counter() - began
