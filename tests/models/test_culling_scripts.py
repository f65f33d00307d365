"""The scripts behind the backbone's graph, the eye classifier, the people descriptor and the ensemble."""

import json
import sys

import cv2
import numpy as np
import pytest

from bridge.culling.scoring import traits
from bridge.culling.scoring.profile import Profile
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.scene import backbone
from tests.support import needs
from tests.support.portraits import group_photo, portraits


@pytest.fixture
def train(tmp_path, monkeypatch):
    needs.shared()
    needs.module("timm")

    def run(name, *options):
        monkeypatch.setattr(sys, "argv", [name, "--out", str(tmp_path), *options])
        needs.module(f"models.training.{name}").main()
        return tmp_path

    return run


@pytest.fixture
def small_sets(tmp_path, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_TEST_DATA", str(tmp_path))
    sets = tmp_path / "sets"
    (sets / "blink-videos").mkdir(parents=True)
    folders = ("coco/images/train2017", "people-masks/photos", "rated", "temple")
    files = {f"{folder}/a.jpg": group_photo() for folder in folders}
    poses = ("+0+0", "+0+30", "+0-45", "-30+0", "-30+90")
    files |= {f"head-pose/Person01/person01100{pose}.jpg": one for pose, one in zip(poses, portraits(0), strict=False)}
    for name, picture in files.items():
        (sets / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(sets / name, picture[..., ::-1])


def test_the_backbone_graph_holds_no_weights_and_agrees_with_torch(train):
    torch, graph = needs.module("torch"), train("backbone") / "backbone.onnx"
    assert graph.stat().st_size < 200_000
    seen = backbone.run(Frame(group_photo()))
    picture = np.ascontiguousarray(seen.picture.transpose(2, 0, 1)[None])
    with torch.no_grad():
        expected = needs.module("models.training.backbone").Backbone().eval()(torch.from_numpy(picture))[0][0].numpy()
    assert seen.pooled == pytest.approx(expected, abs=1e-3)
    assert runtime.onnx_model(graph)(picture)[0][0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.usefixtures("small_sets")
def test_eyes(train, losses):
    net = runtime.onnx_model(train("eyes", "--steps", "20", "--faces", "60") / "eyes.onnx")
    closed, _ = net(np.full((2, 1, 64, 64), 100, np.float32), np.array([0.1, 0.35], np.float32))
    assert closed[0] > closed[1]
    assert losses.fell(nets=1)


@pytest.mark.usefixtures("small_sets")
def test_people(train, losses):
    net = runtime.onnx_model(train("people", "--steps", "30", "--people", "3") / "people.onnx")
    assert np.linalg.norm(net(np.ones((1, 1368), np.float32))[0]) == pytest.approx(1)
    assert losses.fell(nets=1)


@pytest.mark.usefixtures("small_sets")
def test_ensemble(train):
    fitted = Profile(**json.loads((train("ensemble", "--photos", "1", "--shoots") / "ensemble.json").read_text()))
    assert fitted.weights["blur"] < 0
    assert all(fitted.weights.get(trait.name, 0) * trait.sign >= 0 for trait in traits.TRAITS)
