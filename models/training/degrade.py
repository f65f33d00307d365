"""Ways to spoil a picture, for training. Each takes and returns 8-bit pixels, RGB or grey. Sizes are in pixels.

A blur's size is its `spread`: the standard deviation of its kernel along the kernel's longest axis.
"""

import cv2
import numpy as np

_FINE = 4  # kernels are drawn this many times larger, so that small ones have the right shape
_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)


def gaussian_kernel(spread: float) -> np.ndarray:
    row = cv2.getGaussianKernel(2 * int(3 * spread + 1) + 1, spread, cv2.CV_32F)
    return row @ row.T


def disc_kernel(spread: float, rim: float = 0.0) -> np.ndarray:
    """A lens out of focus. `rim` brightens the disc's edge, or dims it when negative."""
    radius = 2 * spread
    side = 2 * int(radius + 1) + 1
    axis = ((np.arange(side * _FINE) + 0.5) / _FINE - side / 2).astype(np.float32)
    distance = (axis[:, None] ** 2 + axis**2) / max(radius, 1 / _FINE) ** 2
    kernel = cv2.resize((distance <= 1) * (1 + rim * distance), (side, side), interpolation=cv2.INTER_AREA)
    return kernel / kernel.sum()


def shake_kernel(spread: float, rng: np.random.Generator, wobble: float = 0.0) -> np.ndarray:
    """The path of a moving camera: straight at `wobble` 0, curved and uneven in pace at 1."""
    steps = 200
    turns, pace = np.cumsum(rng.normal(0, wobble / steps**0.5, (2, steps)), axis=1)
    path = np.cumsum(np.exp(1.2 * pace + 1j * (rng.uniform(0, 2 * np.pi) + 2.5 * turns)))
    points = np.stack([path.real, path.imag]) - [[path.real.mean()], [path.imag.mean()]]
    points *= spread / np.sqrt(np.linalg.eigvalsh(np.cov(points))[-1])
    side = 2 * int(np.abs(points).max() + 1) + 1
    columns, rows = ((points + side / 2) * _FINE).astype(int)
    fine = np.zeros((side * _FINE, side * _FINE), np.float32)
    np.add.at(fine, (rows, columns), 1)
    kernel = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)
    return kernel / kernel.sum()


def spread_of(kernel: np.ndarray) -> float:
    moments = cv2.moments(kernel)
    across, down, both = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    return float(np.sqrt((across + down) / 2 + np.hypot((across - down) / 2, both)))


def blur(picture: np.ndarray, kernel: np.ndarray, glare: float = 0.0) -> np.ndarray:
    """Blur as light does. Clipped highlights count as `glare` times brighter, and become discs and streaks."""
    light = _LINEAR[picture] * (1 + np.float32(glare) * (picture >= 250))
    return _to_bytes(255 * np.maximum(cv2.filter2D(light, -1, kernel), 0) ** (1 / 2.2))


def defocus(picture: np.ndarray, spread: float) -> np.ndarray:
    return blur(picture, disc_kernel(spread))


def shake(picture: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    return blur(picture, shake_kernel(spread, rng, wobble=rng.uniform()))


def blend(inside: np.ndarray, outside: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`inside` where the mask is 1 and `outside` where it is 0: a soft background, or a soft subject."""
    weight = cv2.resize(mask.astype(np.float32), inside.shape[1::-1])
    return cv2.blendLinear(inside, outside, weight, 1 - weight)


def expose(picture: np.ndarray, stops: float) -> np.ndarray:
    return _to_bytes(255 * (_LINEAR * 2.0**stops) ** (1 / 2.2))[picture]


def add_noise(picture: np.ndarray, level: float, rng: np.random.Generator, grain: float = 0.0) -> np.ndarray:
    """Noise with a standard deviation of `level` out of 255, in clumps of about `grain` pixels."""
    noise = rng.standard_normal(picture.shape, np.float32)
    if grain:
        noise = cv2.GaussianBlur(noise, (0, 0), grain)
    return _to_bytes(picture + noise * (level / noise.std()))


def sharpen(picture: np.ndarray, radius: float, amount: float) -> np.ndarray:
    return cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), radius), -amount, 0)


def compress(picture: np.ndarray, quality: int) -> np.ndarray:
    _, data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return cv2.imdecode(data, cv2.IMREAD_UNCHANGED)


def _to_bytes(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)
