"""Sharp pictures that look shaken, and shaken ones that look sharp. The blur net was trained on none of these kinds."""

import cv2
import numpy as np
from PIL import Image

from tests.support import spoil

_ROWS, _COLUMNS = 1200, 1800


def ripples(random: np.random.Generator) -> Image.Image:
    """Calm water: waves far wider than high, which mirror now the sky and now the dark shore."""
    height = random.uniform(2, 5)
    waves = cv2.GaussianBlur(_noise(random), (0, 0), height * random.uniform(5, 12), sigmaY=height)
    return _photographed(np.tanh(random.uniform(0.7, 3) * waves / waves.std()), random)


def stripes(random: np.random.Generator) -> Image.Image:
    return _photographed(np.tanh(random.uniform(2, 12) * np.sin(2 * np.pi * _phase(random))), random)


def blinds(random: np.random.Generator) -> Image.Image:
    """Each slat is shaded, and ends in an edge."""
    return _photographed(2 * (_phase(random) % 1) ** random.uniform(0.5, 2) - 1, random)


def dragged(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """A weak flash froze the scene, and the room's light then drew it out to one side."""
    length, angle = random.uniform(15, 35), random.uniform(0, np.pi)
    trail = np.asarray(spoil.streaked(photo, length, angle), np.float32)
    shift = length * max(photo.size) / 2000 * np.array([np.sin(angle), np.cos(angle)])
    trail, flash = np.roll(trail, shift.astype(int), (0, 1)), random.uniform(0.2, 0.4)
    both, rim = np.sqrt(flash * np.asarray(photo, np.float32) ** 2 + (1 - flash) * trail**2), 1 + int(abs(shift).max())
    return Image.fromarray(both[rim:-rim, rim:-rim].astype(np.uint8))


def smeared(photo: Image.Image, people: np.ndarray, random: np.random.Generator) -> Image.Image:
    """A dim room that is sharp, and in it the people of this mask, who moved."""
    mask = Image.fromarray(cv2.dilate(people, np.ones((3, 3), np.uint8))).resize(photo.size, Image.Resampling.BILINEAR)
    moved = spoil.streaked(photo, random.uniform(12, 30), random.uniform(0, np.pi))
    return spoil.grainy(spoil.exposed(Image.composite(moved, photo, mask), -2), 5, random)


def _noise(random: np.random.Generator) -> np.ndarray:
    return random.standard_normal((_ROWS, _COLUMNS), np.float32)


def _phase(random: np.random.Generator) -> np.ndarray:
    down, across = np.mgrid[:_ROWS, :_COLUMNS]
    angle, bends = random.uniform(0, np.pi), cv2.resize(random.normal(size=(3, 4)), (_COLUMNS, _ROWS), interpolation=2)
    return (down * np.cos(angle) + across * np.sin(angle)) / random.uniform(14, 60) + 0.2 * bends


def _photographed(pattern: np.ndarray, random: np.random.Generator) -> Image.Image:
    grey = 125 + random.uniform(35, 90) * cv2.GaussianBlur(pattern, (0, 0), 0.6) + 1.5 * _noise(random)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8)).convert("RGB")
