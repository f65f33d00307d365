import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.inference import runtime
from models.training import degrade
from tests.support import needs


def test_the_script_writes_a_net_like_the_shipped_one(tmp_path, monkeypatch, losses):
    needs.module("onnx")
    data = needs.module("skimage.data")
    for name in ("astronaut", "camera"):
        cv2.imwrite(tmp_path / f"{name}.png", getattr(data, name)())
    folders = ["--photos", str(tmp_path), "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", ["sharpness", "--steps", "15", "--batch", "4", "--patches", "60", *folders])
    needs.module("models.training.sharpness").main()
    patches = np.ones((3, 2, 64, 64), np.float32)
    fresh, shipped = runtime.onnx_model(tmp_path / "sharpness.onnx")(patches), runtime.load("sharpness")(patches)
    assert [out.shape for out in fresh] == [out.shape for out in shipped]
    assert losses.fell(nets=1)


@given(st.floats(1.5, 12), st.floats(0, 1), st.integers(0, 1000))
def test_kernels_keep_the_light_and_have_the_spread_asked_for(spread, wobble, seed):
    shake = degrade.shake_kernel(spread, np.random.default_rng(seed), wobble)
    for kernel in (degrade.gaussian_kernel(spread), degrade.disc_kernel(spread), shake):
        assert kernel.sum() == pytest.approx(1, abs=1e-4)
        assert degrade.spread_of(kernel) == pytest.approx(spread, rel=0.08)
