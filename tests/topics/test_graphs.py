"""The shipped graphs, which hold no weights, give what the makers' own networks give."""

import numpy as np
import pytest

from bridge.inference import runtime, weights
from bridge.inference.manifest import manifest
from tests.support import needs


@pytest.mark.parametrize(("name", "size"), [("inception", (299, 299)), ("objects", (160, 224))])
def test_the_graph_matches_torch(name, size):
    torch = needs.module("torch")
    needs.module("transformers" if name == "objects" else "timm")
    script = needs.module(f"models.training.{name}")
    weights.ensure([name, "object_names"])
    net = script.Detector(script.load_file(manifest()[name].path)) if name == "objects" else script.Inception()
    picture = needs.module("skimage.data").coffee()[: size[0], : size[1]].transpose(2, 0, 1)[None].copy()
    with torch.no_grad():
        expected = net.eval()(torch.from_numpy(picture))[0]
    assert np.abs(runtime.load(name)(picture)[0] - expected.numpy()).max() < 0.01
