"""What a photo shows, as the backbone's pooled features."""

import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels import backbone
from bridge.submodels.base import Submodel


def measure(frame: Frame, found: Analysis) -> Features:
    return {"pooled": frame.once(backbone.run).pooled.astype(np.float16)}


SUBMODEL = Submodel("embedding", 1, measure, weights=("backbone",))
