"""Many training pictures from one grey picture of an eye."""

import cv2
import numpy as np

from bridge.submodels.faces.eyes import SIZE

WIDE = 96  # the eye's picture with room to shift and turn
_RAMP = np.linspace(-1, 1, SIZE, dtype=np.float32)


def varied(wide: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Framed, lit, softened and grained as a real photo might be."""
    matrix = cv2.getRotationMatrix2D((WIDE / 2, WIDE / 2), random.normal(0, 7), np.exp(random.normal(0, 0.11)))
    matrix[:, 2] += random.normal(0, 2.5, 2) - (WIDE - SIZE) / 2
    picture = cv2.warpAffine(wide, matrix, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE).astype(np.float32) / 255
    picture **= float(np.exp(random.normal(0, 0.35)))
    picture *= np.exp(random.normal(0, 0.2) * _RAMP + random.normal(0, 0.2) * _RAMP[:, None])
    if random.random() < 0.2:
        picture = _with_glasses(picture, random)
    soft = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.8, 2.6))
    picture += (soft - picture) * float(random.choice([1, 1, 0, -0.7, -1.5]))
    picture *= 255 * float(np.exp(random.uniform(-1.6, 0.25)))
    grain = random.standard_normal((SIZE, SIZE), np.float32) * float(random.uniform(0, 0.25) * picture.std())
    return np.clip(picture + grain, 0, 255).astype(np.float32)


def covered(wide: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Behind a dark or mirrored lens, or under something the colour of skin or hair."""
    lens = np.zeros(wide.shape, np.float32)
    centre = tuple(int(value) for value in WIDE / 2 + random.normal((0, 3), 2.5))
    axes = int(random.uniform(23, 36)), int(random.uniform(16, 28))
    cv2.ellipse(lens, centre, axes, random.normal(0, 10), 0, 360, 1.0, -1)
    lens = cv2.GaussianBlur(lens, (0, 0), random.uniform(0.6, 2))
    level = wide.mean() * (random.uniform(0.05, 0.55) if random.random() < 0.75 else random.uniform(0.5, 1.3))
    blotches = cv2.resize(random.normal(0, 1, random.integers(2, 14, 2)), wide.shape, interpolation=cv2.INTER_CUBIC)
    glass = level * np.exp(blotches * random.uniform(0, 0.45)) + wide * random.uniform(0, 0.1)
    if random.random() < 0.4:  # the sky, mirrored above a horizon
        sky = np.arange(WIDE)[:, None] < centre[1] + random.uniform(-14, 4) + 3 * blotches
        glass += cv2.GaussianBlur(sky.astype(np.float32), (0, 0), 1.5) * wide.mean() * random.uniform(0.3, 1)
    return np.clip(wide * (1 - lens) + glass * lens, 0, 255).astype(np.uint8)


def _with_glasses(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A rim, which may cross the lid. CEW has more glasses among its open eyes, and this evens that out."""
    centre = tuple(int(value) for value in SIZE / 2 + random.normal((0, 3), 3))
    axes = int(random.uniform(24, 34)), int(random.uniform(13, 22))
    shade = float(picture.mean() * random.choice([0.1, 0.3, 1.4]))
    return cv2.ellipse(picture, centre, axes, random.normal(0, 5), 0, 360, shade, int(random.integers(1, 6)))
