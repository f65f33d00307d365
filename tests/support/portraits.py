"""Real faces and photos for the tests of the nets, and a way to run some submodels over them."""

from functools import cache
from itertools import islice

import numpy as np

from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training import cew
from models.training.analysing import analyser
from tests.support import needs

_analyser = cache(analyser)


def analysed(picture, *names, off=()):
    """The features of these submodels and of those that they read."""
    return _analyser(names, off)(Frame(np.ascontiguousarray(picture)))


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
