"""Each script runs for a few steps, in which its loss falls, and writes a net like the shipped one."""

import json
import sys

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from bridge.inference import runtime, weights
from bridge.submodels.papers.picture_quality import MAP_SIZE, PaperRules
from tests.support import needs
from tests.support.portraits import group_photo


@pytest.fixture
def train(tmp_path, monkeypatch, losses):
    needs.shared()
    needs.module("timm")
    weights.ensure(["backbone", "face_detector", "face_mesh", "iris"])

    def run(name, *options, nets=1):
        monkeypatch.setattr(sys, "argv", [name, "--out", str(tmp_path), "--steps", "20", "--batch", "4", *options])
        needs.module(f"models.training.{name}").main()
        assert losses.fell(nets)
        return runtime.onnx_model(tmp_path / f"{name}.onnx")

    return run


@pytest.fixture
def tiny_teacher(tmp_path):
    transformers = needs.module("transformers")
    config = transformers.Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=1)
    transformers.Dinov2Model(config).save_pretrained(tmp_path / "teacher")
    return "--teacher", str(tmp_path / "teacher")


@pytest.fixture
def one_photo_sets(tmp_path, monkeypatch):
    sets, photo = tmp_path / "sets", group_photo()
    monkeypatch.setenv("CULLBRIDGE_TEST_DATA", str(tmp_path))
    mask = np.zeros(photo.shape[:2], np.uint8)
    mask[100:, 100:], mask[:100] = 1, 2
    labels = "coco/panoptic_segmentation/annotations/panoptic_train2017"
    folders = ("coco/images/train2017", "people-masks/photos", "rated", "temple", "scenes")
    files = {f"{folder}/a.jpg": photo for folder in folders} | {f"{labels}/a.png": np.dstack([0 * mask] * 2 + [mask])}
    for name, picture in files.items():
        (sets / name).parent.mkdir(parents=True)
        cv2.imwrite(sets / name, picture)
    person, flowers = {"id": 1, "category_id": 1}, {"id": 2, "category_id": 119, "area": 1}
    annotation = {"file_name": "a.png", "segments_info": [person, flowers]}
    (sets / f"{labels}.json").write_text(json.dumps({"categories": [], "annotations": [annotation]}))
    (sets / "people-masks/annotations/pixel-level").mkdir(parents=True)
    savemat(sets / "people-masks/annotations/pixel-level/a.mat", {"groundtruth": mask})


def test_emotion(train):
    (probabilities,) = train("emotion")(np.zeros((3, 1, 48, 48), np.uint8))
    assert probabilities.sum(1) == pytest.approx([1, 1, 1])


@pytest.mark.usefixtures("one_photo_sets")
def test_subject(train, tiny_teacher):
    head = train("subject", *tiny_teacher, "--every", "200", nets=2)
    (masks,) = head(*(np.ones((1, depth, 3 * n, 5 * n), np.float32) for depth, n in ((40, 4), (112, 2), (960, 1))))
    assert masks.shape == (1, 2, 12, 20)
    assert np.isfinite(masks).all()


def test_face_quality(train, tmp_path):
    ann = train("face_quality", "--faces", "6", nets=2)
    assert 0 < ann(np.zeros((1, 10), np.float32))[0] < 1
    assert 0 < runtime.onnx_model(tmp_path / "face_cnn.onnx")(np.zeros((1, 1, 40, 30), np.uint8))[0] < 1


def test_picture_quality(train, tmp_path):
    cnn = train("picture_quality", "--sets", "historical")
    assert 0 < cnn(np.zeros((1, 1, *MAP_SIZE), np.uint8))[0] < 1
    rules = PaperRules(**json.loads((tmp_path / "picture_rules.json").read_text())["heuristic"])
    assert 0 <= rules.left < rules.right <= 1
