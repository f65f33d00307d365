"""Where the people are, or the main object in a photo without people.

Features: `person` and `subject`, masks of the whole upright frame from 0 to 255 with a cell for every 8 pixels that the
backbone saw (28 by 40 for a 3:2 photo); `people`, whether the subject is people; `area`, its share of the frame.
"""

import cv2
import numpy as np

from bridge.features import Analysis, Features
from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.scene import backbone

_SURE_PERSON = 0.8  # a patch that is nowhere this likely is more often a statue, a cake or a curtain
_CERTAIN_PERSON = 0.97
_SPECKS = 0.05  # uncertain people who fill less of the frame than this give way to a much larger object
_UNKNOWN_OBJECT = 0.4  # what a cell's stir is worth where the head sees no object
_FAINTEST_OBJECT = 0.45


def measure(frame: Frame, analysis: Analysis) -> Features:
    maps = frame.once(backbone.run).maps[1:]
    (masks,) = runtime.load("subject")(*(one[None] for one in maps))
    person, thing = masks[0]
    return choose_subject(person, thing, cv2.resize(maps[-1].mean(0), person.shape[::-1]))


def choose_subject(person: np.ndarray, thing: np.ndarray, stir: np.ndarray) -> Features:
    """From how much of each cell is person, how much is object, and how strongly it stirs the backbone."""
    subject = _sure_people(person)
    share = np.mean(subject > 0.5)
    people = bool(share > 0)
    if share < _SPECKS and person.max() < _CERTAIN_PERSON:
        # The head has met few kinds of object. The backbone has met a thousand, but gives no outline.
        main = _main_object(stir * (_UNKNOWN_OBJECT + (1 - _UNKNOWN_OBJECT) * thing))
        if not people or np.mean(main > 0.5) > 4 * share:
            subject, people = main, False
    stored = np.rint(255 * subject).astype(np.uint8)
    return {
        "person": np.rint(255 * person).astype(np.uint8),
        "subject": stored,
        "people": np.array([people]),
        "area": np.array([np.mean(stored > 127)], np.float32),
    }


def _sure_people(person: np.ndarray) -> np.ndarray:
    count, patches = cv2.connectedComponents((person > 0.5).view(np.uint8))
    return _only(person, patches, np.bincount(patches[person > _SURE_PERSON], minlength=count) > 0)


def _main_object(thing: np.ndarray) -> np.ndarray:
    """The weightiest patch, counting the frame's middle most, and any that nearly match it: rings come in pairs."""
    peak = thing.max()
    if peak < _FAINTEST_OBJECT:
        return np.zeros_like(thing)
    thing = np.clip(thing / (0.8 * peak), 0, 1)
    _, patches = cv2.connectedComponents((thing > 0.5).view(np.uint8))
    central = np.outer(*(np.hanning(side + 2)[1:-1] + 0.2 for side in thing.shape))
    weights = np.bincount(patches.ravel(), (thing * central * (patches > 0)).ravel())
    return _only(thing, patches, weights >= weights.max() / 2)


def _only(mask: np.ndarray, patches: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The kept patches with their soft rims."""
    return mask * cv2.dilate(kept[patches].view(np.uint8), np.ones((3, 3), np.uint8))


SUBMODEL = Submodel("subject", measure, weights=("backbone",))
