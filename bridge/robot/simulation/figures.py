"""People as pictures: a drawn body under a real face."""

from pathlib import Path

import cv2
import numpy as np

from bridge.errors import CullbridgeError, PhotoError
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.photos.scan import scan
from bridge.submodels.faces.search import search

WEIGHTS = ("face_detector", "face_mesh")
PIXELS_A_METRE = 640
_HEAD = 224  # pixels, for a square of twice the face's side
_WIDTH = 360
_MOST_FACES = 12
_MOST_PICTURES = 100


def heads(folder: Path | None) -> list[np.ndarray]:
    """The largest face of each picture in the folder, or of scikit-image's portrait of the astronaut Eileen Collins."""
    if folder is None:
        from skimage.data import astronaut

        return _head(Frame(astronaut()))
    found: list[np.ndarray] = []
    for file in scan([folder]).files[:_MOST_PICTURES]:
        try:
            found += _head(decode(file.path))
        except PhotoError:
            continue
        if len(found) == _MOST_FACES:
            break
    if not found:
        raise CullbridgeError(f"no picture in {folder} shows a face")
    return found


def _head(frame: Frame) -> list[np.ndarray]:
    squares = sorted((face.square for face in search(frame, None)), key=lambda square: -square.side)
    return [frame.patch(one.x, one.y - 0.15 * one.side, 2 * one.side, _HEAD, one.roll) for one in squares[:1]]


def figure(head: np.ndarray, height: float, look: int, from_behind: bool) -> np.ndarray:
    """RGBA, with the feet on the bottom edge."""
    random = np.random.default_rng(look)
    rows, middle = round(height * PIXELS_A_METRE), _WIDTH // 2
    picture = np.zeros((rows, _WIDTH, 4), np.uint8)
    shirt, trousers = (np.array([*random.integers(25, top, 3), 255]) for top in (220, 90))
    waist = rows // 2

    def limb(start: tuple[int, int], end: tuple[int, int], colour: np.ndarray, width: int) -> None:
        cv2.line(picture, start, end, colour.tolist(), width)

    for side in (-1, 1):
        limb((middle + 55 * side, waist), (middle + 60 * side, rows - 40), trousers, 100)
        limb((middle + 112 * side, 250), (middle + 142 * side, waist + 20), shirt * (0.85, 0.85, 0.85, 1), 62)
        limb((middle + 45 * side, 255), (middle + 40 * side, waist - 30), shirt, 140)
    folds = cv2.resize(random.normal(1, 0.07, (rows // 24, _WIDTH // 6)), (_WIDTH, rows))
    picture[..., :3] = (picture[..., :3] * folds[..., None]).clip(0, 255)
    oval = cv2.ellipse(np.zeros((_HEAD, _HEAD), np.uint8), ((_HEAD / 2, _HEAD / 2), (150, 205), 0), (1,), -1) > 0
    place = picture[:_HEAD, middle - _HEAD // 2 : middle + _HEAD // 2]
    place[oval, :3] = (60, 45, 35) if from_behind else (head[:, ::-1] if random.random() < 0.5 else head)[oval]
    place[oval, 3] = 255
    return picture
