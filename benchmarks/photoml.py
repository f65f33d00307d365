"""The recipe of "PhotoML: Photo culling with Machine Learning", in torch on one thread, for its cost alone.

The article gives no picture sizes, so these are each library's usual ones. Weights do not change the time that a
convolution takes, so only the face models, whose work depends on what they find, have trained ones.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dlib
import numpy as np
import torch
from PIL import Image, ImageOps
from torchvision import models
from torchvision.transforms.functional import resize, to_tensor

from bridge.submodels.papers.faces_mtcnn import face_models

# The article describes the Gram matrix of the colour channels, and that of a network's features as a further step.
DEEP_STYLE = "Gram matrices of VGG-19, as in Gatys et al."


def _gram(maps: torch.Tensor) -> torch.Tensor:
    return maps[0].flatten(1) @ maps[0].flatten(1).T


@torch.inference_mode()
def stage_costs(photos: list[Path]) -> dict[str, float]:
    """CPU seconds a photo."""
    mtcnn, landmarks = face_models()
    finder = dlib.get_frontal_face_detector()
    embedding = models.mobilenet_v3_large().features.eval()
    style = models.vgg19().features[:30].eval()
    segments = models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None, num_classes=150).eval()
    emotion = models.mobilenet_v3_small(num_classes=7).eval()
    costs: Counter[str] = Counter()

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        began = time.process_time()
        yield
        costs[name] += time.process_time() - began

    def analyse(path: Path) -> None:
        with stage("decode, and resize to 1024 px"), Image.open(path) as photo:
            picture = ImageOps.contain(ImageOps.exif_transpose(photo).convert("RGB"), (1024, 1024))
            tensor, pixels = to_tensor(picture)[None], np.asarray(picture)
        with stage("MobileNetV3 embedding"):
            embedding(resize(tensor, [224, 224]))
        with stage("dlib's faces and 68 points"):
            for face in finder(pixels):
                landmarks(pixels, face)
        with stage("MTCNN and emotion"):
            if (faces := mtcnn(picture)) is not None:
                emotion(resize(faces, [48, 48]))
        with stage("Gram matrix of colours"):
            _gram(tensor)
        with stage(DEEP_STYLE):
            maps = resize(tensor, [224])
            for index, layer in enumerate(style):
                maps = layer(maps)
                if index in (1, 6, 11, 20, 29):
                    _gram(maps)
        with stage("MobileNetV3 segmentation, ADE20K's classes"):
            segments.classifier(segments.backbone(resize(tensor, [512]))).argmax(1)  # not enlarged, in its favour

    analyse(photos[0])
    costs.clear()  # the first call pays for set-up
    for path in photos:
        analyse(path)
    return {name: seconds / len(photos) for name, seconds in costs.items()}
