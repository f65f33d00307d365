"""A photo's look, whatever it shows: Gram matrices after Gatys et al., and plain measures of light and colour.

Features: `colour_gram` (6) and `texture_gram` (63), the upper triangles of the matrices; `brightness`, `contrast`,
`shadows`, `highlights`, `saturation`, `colourfulness` and `monochrome`, from 0 to about 1; `warmth` (red over blue) and
`tint` (magenta over green), which are 0 for grey and seldom pass 0.5 either way.
"""

import math
from functools import cache

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scalars import scalars
from bridge.submodels.scene import backbone

_MIXES = 6  # each map's channels are mixed down to this many, so that its matrix is small
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1]])  # red against green, yellow against blue
_TONED = 0.03  # colour that brightness does not explain: none in black-and-white or sepia


def measure(frame: Frame, analysis: Analysis) -> Features:
    seen = frame.once(backbone.run)
    small = cv2.resize(seen.picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_NEAREST)
    colours = np.ascontiguousarray(small.reshape(-1, 3).T) / np.float32(255)
    textures = np.concatenate([_gram(_mixer(len(one)) @ one.reshape(len(one), -1)) for one in seen.maps[:3]])
    return _light_and_colour(colours) | {
        "colour_gram": _gram(colours),
        "texture_gram": np.sign(textures) * np.sqrt(np.abs(textures)),
    }


def _gram(channels: np.ndarray) -> np.ndarray:
    return (channels @ channels.T)[_upper(len(channels))] / np.float32(channels.shape[1])


@cache
def _upper(size: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(size)


@cache
def _mixer(channels: int) -> np.ndarray:
    """Random signs keep distances between matrices. NumPy promises that `RandomState` will always give the same."""
    return (np.random.RandomState(0).choice([-1, 1], (_MIXES, channels)) / math.sqrt(channels)).astype(np.float32)


def _light_and_colour(colours: np.ndarray) -> Features:
    luma, mean = _LUMA @ colours, colours.mean(1)
    centred = colours - mean[:, None]
    covariance = (centred @ centred.T).astype(np.float64) / len(luma)
    variance = max(0.0, _LUMA @ covariance @ _LUMA)
    chroma = max(0.0, np.trace(_OPPONENTS @ covariance @ _OPPONENTS.T))
    explained = np.sum((_OPPONENTS @ covariance @ _LUMA) ** 2) / (variance + 1e-9)
    cast = math.hypot(*_OPPONENTS @ mean)
    brightest = colours.max(0)
    red, green, blue = mean / (mean.mean() + 0.05)
    # A dim photo has little colour in absolute terms, and a flat wall in one strong colour is no toned print.
    colour = math.sqrt(max(0.0, chroma - explained)) / (mean.mean() + 0.5) + max(0.0, cast - 0.15)
    return scalars(
        brightness=luma.mean(),
        contrast=2 * math.sqrt(variance),
        shadows=np.mean(luma < 0.2),
        highlights=np.mean(luma > 0.8),
        saturation=np.mean((brightest - colours.min(0)) / (brightest + 0.05)),
        colourfulness=2 * (math.sqrt(chroma) + 0.3 * cast),  # Hasler and Süsstrunk's measure
        monochrome=min(1.0, max(0.0, 1.5 - 1.5 * colour / _TONED)),
        warmth=(red - blue) / 2,
        tint=((red + blue) / 2 - green) / 2,
    )


SUBMODEL = Submodel("style", measure, weights=("backbone",))
