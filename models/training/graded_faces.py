"""Faces labelled by the paper's definition, since nobody has graded any that we may use.

A face is good when it is well exposed, in focus, turned to the camera and pleasant. GENKI's people labelled smiles and
pose, CEW's labelled closed eyes, and the blur and bad exposure are added here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from bridge.photos.frame import Frame
from bridge.submodels.faces import emotion, eyes
from bridge.submodels.papers import face_quality
from models.training import cew, degrade

_FACING = 20  # degrees of yaw and of pitch
_COPIES = 4  # of a good face; other faces get half as many


@dataclass
class Graded:
    inputs: np.ndarray  # for the Face ANN
    pictures: np.ndarray  # for the Face CNN: grey, 40 by 30
    good: np.ndarray


def graded_faces(split: str, most: int | None = None) -> Graded:
    """The split `train` or `test`, from the first `most` faces of each set. Copies of a face share its split."""
    rng, rows = np.random.default_rng(0), []
    for picture, good, its_split in _originals(most):
        if its_split != split or (found := cew.main_face(Frame(picture))) is None:
            continue
        width = float(found["box"][0, 2] - found["box"][0, 0]) * picture.shape[1]
        for copy in range(_COPIES if good else _COPIES // 2):
            spoilt = copy >= (2 if good else 1) and rng.random() < (0.5 if good else 0.3)
            changed = _spoilt(picture, width, rng) if spoilt else _harmless(picture, width, rng)
            rows += [(*seen, good and not spoilt) for seen in _measured(Frame(changed))]
    return Graded(*map(np.array, zip(*rows, strict=True)))


def _originals(most: int | None) -> Iterator[tuple[np.ndarray, bool, str]]:
    for row, picture in islice(cew.labelled_faces("genki"), most):
        facing = max(abs(float(row["yaw_deg"])), abs(float(row["pitch_deg"]))) < _FACING
        split = cew.split_of(row["file"])
        yield picture, row["smile"] == "1" and facing, split
    # CEW's open-eyed faces have no smile label. Its split is the eye classifier's, whose verdict is an input here.
    closed = ((row, picture) for row, picture in cew.labelled_faces("cew") if row["closed"] == "1")
    for row, picture in islice(closed, 0, most, 3):
        yield picture, False, cew.split_of(row["group"])


def _harmless(picture: np.ndarray, width: float, rng: np.random.Generator) -> np.ndarray:
    picture = degrade.expose(picture, rng.uniform(-1.3, 0.5))
    if rng.random() < 0.3:
        picture = degrade.defocus(picture, width * rng.uniform(0.003, 0.008))
    return degrade.add_noise(picture, rng.uniform(0, 4), rng)


def _spoilt(picture: np.ndarray, width: float, rng: np.random.Generator) -> np.ndarray:
    spread = width * rng.uniform(0.022, 0.055)
    match rng.integers(4):
        case 0:
            picture = degrade.defocus(picture, spread)
        case 1:
            picture = degrade.shake(picture, 1.3 * spread, rng)
        case 2:
            picture = degrade.expose(picture, rng.uniform(-6, -3.5))
        case _:
            picture = degrade.expose(picture, rng.uniform(2.5, 4))
    return degrade.add_noise(picture, rng.uniform(0, 4), rng)


def _measured(frame: Frame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """What each net sees of the main face, if it is still found."""
    if (found := cew.main_face(frame)) is not None:
        analysis = {"faces": found}
        analysis |= {"eyes": eyes.measure(frame, analysis), "emotion": emotion.measure(frame, analysis)}
        picture = cv2.resize(emotion.face_pictures(frame, found)[0, :, 6:-6], (30, 40), interpolation=cv2.INTER_AREA)
        yield face_quality.inputs(frame, analysis)[0], picture[None]
