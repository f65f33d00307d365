"""Where the people are, or the main object in a photo without people.

Features: `person` and `subject`, masks of the whole upright frame from 0 to 255 with a cell for every 8 pixels that the
backbone saw (28 by 40 for a 3:2 photo); `people`, whether the subject is people; `area`, its share of the frame.
"""

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels import backbone
from bridge.submodels.base import Submodel

_SURE_PERSON = 0.8  # a patch that is nowhere this likely is more often a statue, a cake or a curtain
_FAINTEST_OBJECT = 0.25
_PASSER_BY = 0.01  # people who fill less of the frame are not the subject beside a large object
_LARGE_OBJECT = 0.1


def measure(frame: Frame, analysis: Analysis) -> Features:
    maps = frame.once(backbone.run).maps[1:]
    (masks,) = runtime.load("subject")(*(one[None] for one in maps))
    return choose_subject(*masks[0])


def choose_subject(person: np.ndarray, thing: np.ndarray) -> Features:
    """From how much of each cell is person, and is object."""
    subject = sure_people(person)
    share = np.mean(subject > 0.5)
    people = share > 0
    if share < _PASSER_BY:
        main = _main_object(thing)
        if not people or np.mean(main > 0.5) > _LARGE_OBJECT:
            subject, people = main, False
    stored = np.rint(255 * subject).astype(np.uint8)
    return {
        "person": np.rint(255 * person).astype(np.uint8),
        "subject": stored,
        "people": np.array([people]),
        "area": np.array([np.mean(stored > 127)], np.float32),
    }


def sure_people(person: np.ndarray) -> np.ndarray:
    count, patches = cv2.connectedComponents((person > 0.5).view(np.uint8))
    return _only(person, patches, np.bincount(patches[person > _SURE_PERSON], minlength=count) > 0)


def _main_object(thing: np.ndarray) -> np.ndarray:
    """The weightiest patch, counting the frame's middle most, and any that nearly match it: rings come in pairs."""
    peak = thing.max()
    if peak < _FAINTEST_OBJECT:
        return np.zeros_like(thing)
    # The head knows few kinds of object and is shy of the others, so its best guess counts as certain.
    thing = thing / peak
    _, patches = cv2.connectedComponents((thing > 0.5).view(np.uint8))
    central = np.outer(*(np.hanning(side + 2)[1:-1] + 0.2 for side in thing.shape))
    weights = np.bincount(patches.ravel(), (thing * central * (patches > 0)).ravel())
    return _only(thing, patches, weights >= weights.max() / 2)


def _only(mask: np.ndarray, patches: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The kept patches with their soft rims."""
    return mask * cv2.dilate(kept[patches].view(np.uint8), np.ones((3, 3), np.uint8))


SUBMODEL = Submodel("subject", 1, measure, weights=("backbone",))
