"""SigLIP puts pictures and phrases in one space: the dot product of their unit vectors says how well they match."""

import string
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from bridge.inference import runtime, weights
from bridge.inference.manifest import manifest

SIDE = 224
WIDTH = 768
TEXT_WEIGHTS = ("scene_text", "scene_tokens")

# The maker's own calibration: a phrase is a picture's caption with the odds exp(SCALE * dot product + BIAS).
SCALE, BIAS = 117.33, -12.93

_TOKENS = 64
_END = 1  # the token that ends a phrase and pads it
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "\u2018\u2019\u201c\u201d")


def picture_vector(picture: np.ndarray) -> np.ndarray:
    """Of an 8-bit RGB picture squeezed to `SIDE` by `SIDE`. The weights `scene` must be present."""
    return runtime.load("scene")(np.ascontiguousarray(picture))[0][0]


def text_vectors(phrases: Iterable[str]) -> np.ndarray:
    """A row for each English phrase. The first call ever downloads the text half, 441 MB."""
    weights.ensure(TEXT_WEIGHTS)
    return np.array([runtime.load("scene_text")(tokens(phrase))[0][0] for phrase in phrases]).reshape(-1, WIDTH)


def tokens(phrase: str) -> np.ndarray:
    """As the model was trained: lower case, without punctuation, and always 64 long."""
    pieces = _tokenizer().encode(" ".join(phrase.lower().translate(_NO_PUNCTUATION).split()))[: _TOKENS - 1]
    return np.array(pieces + [_END] * (_TOKENS - len(pieces)), np.int64)


@cache
def _tokenizer() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=manifest()["scene_tokens"].path.read_bytes())
