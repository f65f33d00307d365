"""InceptionV3's five likeliest ImageNet classes, for `topics --method labels`."""

import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

SIDE = 299


def measure(frame: Frame, found: Analysis) -> Features:
    [logits] = runtime.load("inception")(np.ascontiguousarray(frame.resized(SIDE, SIDE).transpose(2, 0, 1)[None]))
    return {"classes": np.argsort(-logits[0], kind="stable")[:5].astype(np.int16)}


SUBMODEL = Submodel("inception", measure, weights=("inception",))
