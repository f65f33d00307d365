"""What a photo is a picture of. `picture` is SigLIP's unit vector of 768 numbers, to compare with phrases."""

import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import siglip
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel


def measure(frame: Frame, analysis: Analysis) -> Features:
    return {"picture": siglip.picture_vector(frame.resized(siglip.SIDE, siglip.SIDE)).astype(np.float16)}


SUBMODEL = Submodel("scene", measure, weights=("scene",), on_demand=True, view="thumbnail")
