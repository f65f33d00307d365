"""Patches with a known blur, made by spoiling sharp ones as lenses, sensors and editors do."""

import io
import tarfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from bridge.submodels.focus.blur_patches import FLOOR, NARROWEST, OPEN, SIZE
from models.training import degrade
from models.training.sets import SHARED, photo_set, pictures

MARGIN = 28  # room for the blur to bring in what lies around the patch
SIDE = SIZE + 2 * MARGIN
WIDEST_DEFOCUS, WIDEST_SHAKE = 11.0, 18.0


def sharp_pictures(folder: Path | None = None) -> list[np.ndarray]:
    """Grey training photos, made small enough that what was in focus is sharp to the pixel."""
    if folder:
        return [_shrunk(Image.open(path), 720) for path in pictures(folder)]
    plan = [
        (pictures(photo_set("rated")), 720),
        (pictures(photo_set("temple"))[::2], 900),
        (pictures(photo_set("coco") / "images" / "train2017"), 440),
        (pictures(photo_set("people-masks") / "photos")[::4], 560),
    ]
    found = [_shrunk(Image.open(path), edge) for paths, edge in plan for path in paths]
    with tarfile.open(SHARED / "faces" / "genki.tar") as archive:
        found += [_shrunk(Image.open(io.BytesIO(archive.extractfile(one).read())), 112) for one in archive]
    return [picture for picture in found if min(picture.shape) > SIZE]


def _shrunk(image: Image.Image, edge: int) -> np.ndarray:
    image.draft("L", (edge, edge))
    grey = image.convert("L")
    grey.thumbnail((edge, edge), Image.Resampling.LANCZOS)
    return np.asarray(grey)


def examples(sources: list[np.ndarray], count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Patches, their window radii, and for each: log spread, whether it is shaken, and log noise."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng(seed)
    shares = np.array([picture.size**0.75 for picture in sources])
    padded = [cv2.copyMakeBorder(picture, *[MARGIN] * 4, cv2.BORDER_REFLECT) for picture in sources]
    patches, radii, targets = [], [], []
    while len(patches) < count:
        for index in rng.choice(len(sources), count - len(patches), p=shares / shares.sum()):
            radius = OPEN if rng.random() < 0.6 else int(rng.integers(NARROWEST, OPEN))
            crop = max(
                (_crop(padded[index], rng) for _ in range(rng.integers(1, 4))), key=lambda one: _middle(one).std()
            )
            if _in_focus(_middle(crop, min(SIZE, int(1.6 * radius)))):
                patch, target = _spoiled(crop, _crop(padded[rng.integers(len(padded))], rng), rng)
                patches.append(patch)
                radii.append(radius)
                targets.append(target)
    return np.stack(patches), np.array(radii), np.array(targets, np.float32)


def _crop(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    top, left = (rng.integers(length - SIDE + 1) for length in picture.shape)
    return np.ascontiguousarray(np.rot90(picture[top : top + SIDE, left : left + SIDE], rng.integers(4)))


def _middle(crop: np.ndarray, size: int = SIZE) -> np.ndarray:
    start = (len(crop) - size) // 2
    return crop[start : start + size, start : start + size]


def _in_focus(patch: np.ndarray) -> bool:
    """Only a sharp edge loses half its slope to a little blur. This keeps soft backgrounds out of the sharp class."""
    crisp = patch.astype(np.float32)
    soft = cv2.GaussianBlur(crisp, (0, 0), 1.5)
    slopes = [max(np.abs(np.diff(one, axis=axis)).max() for axis in (0, 1)) for one in (crisp, soft)]
    return slopes[0] > 2.2 * slopes[1]


def _spoiled(crop: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, list[float]]:
    def sometimes(share: float) -> bool:
        return rng.random() < share

    def between(low: float, high: float) -> float:
        return low * (high / low) ** rng.random()

    if sometimes(0.2):
        crop = _before_a_soft_background(crop, other, rng)
    glare = between(1, 40) if sometimes(0.25) else 0.0
    if glare and sometimes(0.5):
        crop = degrade.expose(crop, rng.uniform(-3, 0))
        for _ in range(rng.integers(1, 8)):
            cv2.circle(crop, rng.integers(SIDE, size=2).tolist(), int(rng.integers(3)), 255, -1)
    shaken, spread = sometimes(0.45), 0.0
    if sometimes(0.88):
        size = between(0.3, WIDEST_SHAKE if shaken else WIDEST_DEFOCUS)
        if shaken:
            kernel = degrade.shake_kernel(size, rng, wobble=rng.uniform() * sometimes(0.7))
        else:
            kernel = (
                degrade.disc_kernel(size, rng.uniform(-0.8, 1)) if sometimes(0.6) else degrade.gaussian_kernel(size)
            )
        if sometimes(0.6):  # no lens is perfect
            kernel = cv2.GaussianBlur(np.pad(kernel, 3), (7, 7), rng.uniform(0.3, min(1.4, 0.3 + size / 2)))
        spread = degrade.spread_of(kernel)
        crop = degrade.blur(crop, kernel, glare) if glare or sometimes(0.6) else cv2.filter2D(crop, -1, kernel)
    crop = _middle(crop, SIZE + 8)
    if sometimes(0.5):
        crop = degrade.expose(crop, rng.uniform(-5, 2))
    if sometimes(0.4):  # haze, flare and matte edits
        contrast = between(0.2, 1)
        crop = cv2.convertScaleAbs(crop, alpha=contrast, beta=rng.uniform(0, 255 * (1 - contrast)))
    noise = between(0.4, 16) if sometimes(0.65) else 0.0
    if noise:
        crop = degrade.add_noise(crop, noise, rng, grain=rng.uniform(0.3, 0.9) * sometimes(0.5))
    if sometimes(0.1):  # noise reduction
        crop = cv2.bilateralFilter(crop, 5, 2 * noise + 3, 2)
        noise /= 2
    if sometimes(0.35):
        crop = degrade.sharpen(crop, rng.uniform(0.6, 1.8), between(0.15, 1.5))
    if sometimes(0.65):
        crop = degrade.compress(crop, int(100 - between(3, 65)))
    top, left = rng.integers(9, size=2)
    target = [np.log(np.hypot(spread, FLOOR)), float(shaken), np.log(np.hypot(noise, 1))]
    return crop[top : top + SIZE, left : left + SIZE], target


def _before_a_soft_background(crop: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A patch is as sharp as the sharpest thing in it."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    centre = (SIDE // 2 + rng.integers(-14, 15, 2)).tolist()
    cv2.ellipse(mask, centre, rng.integers(10, 60, 2).tolist(), rng.uniform(0, 180), 0, 360, 255, -1, cv2.LINE_AA)
    spread = rng.uniform(1.5, 7)
    behind = degrade.defocus(other, spread) if rng.random() < 0.8 else degrade.shake(other, spread, rng)
    return degrade.blend(crop, behind, mask / 255)
