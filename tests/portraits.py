"""Real faces and photos for the tests of the nets, and a way to run some submodels over them."""

from functools import cache
from itertools import islice

import numpy as np

from bridge.inference import weights
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels import registry
from models.training import cew
from tests import needs


def analysed(picture, *names, off=()):
    """The features of these submodels and of those that they read."""
    submodels = _ready(names, off)
    frame, analysis = Frame(np.ascontiguousarray(picture)), {}
    for submodel in submodels:
        analysis[submodel.name] = submodel.measure(frame, analysis)
    return analysis


@cache
def _ready(names, off):
    submodels = registry.chosen(registry.AnalysisSettings(off=off), only=names)
    weights.ensure({name for submodel in submodels for name in submodel.weights})
    return submodels


@cache
def portraits(smiling, count=12):
    """Held-out GENKI faces that are turned to the camera."""
    needs.shared("faces/genki.tar")

    def wanted(row):
        facing = abs(float(row["yaw_deg"])) < 10 and abs(float(row["pitch_deg"])) < 10
        return facing and int(row["smile"]) == smiling and cew.split_of(row["file"]) == "test"

    return list(islice((picture for row, picture in cew.labelled_faces("genki") if wanted(row)), count))


@cache
def group_photo():
    """Six people side by side."""
    return decode(needs.shared("photos/groups/2008_002470.jpg")).fitted(1000)
