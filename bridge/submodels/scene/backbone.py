"""The one MobileNetV3 pass over a photo. Submodels share it through `frame.once(backbone.run)`."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bridge.inference import runtime
from bridge.photos.frame import Frame

_PIXELS = 320 * 224
_STRIDE = 32
_MOST_CELLS = 24  # along the long side of a panorama


@dataclass(frozen=True)
class Pass:
    picture: np.ndarray  # what the network saw: rows, columns, RGB
    pooled: np.ndarray  # 960 numbers
    maps: list[np.ndarray]  # channels, rows, columns: 24 at stride 4, 40 at 8, 112 at 16 and 960 at 32


def input_size(width: int, height: int) -> tuple[int, int]:
    """Whole cells of the coarsest map, in about the photo's proportions and always about the same area."""
    scale = math.sqrt(_PIXELS / (width * height)) / _STRIDE
    columns, rows = (min(_MOST_CELLS, max(3, round(side * scale))) for side in (width, height))
    return columns * _STRIDE, rows * _STRIDE


def run(frame: Frame) -> Pass:
    picture = frame.resized(*input_size(frame.width, frame.height))
    pooled, *maps = features(picture[None])
    return Pass(picture, pooled[0], [one[0] for one in maps])


def features(pictures: np.ndarray) -> list[np.ndarray]:
    """The pooled features and the four maps of a batch of RGB pictures."""
    return runtime.load("backbone")(np.ascontiguousarray(pictures.transpose(0, 3, 1, 2)))


def brightened(picture: np.ndarray) -> np.ndarray:
    """A dim picture raised towards middle grey, so that it is recognised as its well-lit twin is."""
    gain = 115 / max(sum(cv2.mean(picture)) / 3, 1)
    return cv2.convertScaleAbs(picture, alpha=min(gain, 4)) if gain > 1 else picture
