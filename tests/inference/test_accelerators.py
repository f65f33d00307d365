"""The choice among providers, on a clock that only the stand-in models move."""

import numpy as np
import pytest

from bridge.inference import accelerators


@pytest.fixture
def device(monkeypatch):
    used = []
    monkeypatch.setattr(accelerators.time, "perf_counter", lambda: sum(seconds for _, seconds in used))

    def make(name, seconds, error=0.0, lasts=10**6):
        def model(array):
            if sum(one == name for one, _ in used) >= lasts:
                raise RuntimeError("out of memory")
            used.append((name, seconds))
            return [array * 2 + error]

        return model

    make.used = used
    return make


def broken():
    raise RuntimeError("no driver")


@pytest.mark.parametrize(
    ("rival", "winner"),
    [
        ({"seconds": 0.01}, "rival"),
        ({"seconds": 0.09}, "cpu"),
        ({"seconds": 0.01, "error": 1}, "cpu"),
        ({"seconds": 0.01, "lasts": 15}, "cpu"),
    ],
    ids=["faster", "hardly faster", "wrong", "fails later"],
)
def test_a_rival_takes_over_only_if_it_is_faster_and_right(device, rival, winner):
    model = accelerators.Racing(device("cpu", 0.1), [broken, lambda: device("rival", **rival)])
    assert [model(np.ones(2))[0].tolist() for _ in range(30)] == [[2, 2]] * 30
    assert device.used[-1][0] == winner


def test_a_short_job_never_starts_one(device):
    model = accelerators.Racing(device("cpu", 0.1), [lambda: device("rival", 0.01)])
    for _ in range(5):
        model(np.ones(2))
    assert {name for name, _ in device.used} == {"cpu"}
