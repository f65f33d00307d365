"""Conversions to sRGB. Each is None when the pixels are sRGB already."""

import functools
import io
import itertools
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageCms

from bridge.photos.metadata.tags import Tags

ToSrgb = Callable[[np.ndarray], np.ndarray]

# Red, green and blue as CIE x and y. The numbers that HEIF uses for them, and for curves, are those of ITU-T H.273.
_SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_ADOBE_RGB = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
_PRIMARIES = {9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)), 12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))}
_D65 = (0.3127, 0.3290)
_PQ, _HLG = 16, 18

_LEVELS = np.linspace(0, 1, 256)
_SRGB_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_ADOBE_LIGHT = _LEVELS ** (563 / 256)
_PROBE = np.array([list(itertools.product((0, 32, 96, 160, 224, 255), repeat=3))], np.uint8)


def from_profile_or_exif(profile: bytes | None, tags: Tags) -> ToSrgb | None:
    return from_profile(profile) if profile else from_exif(tags)


def from_exif(tags: Tags) -> ToSrgb | None:
    """Cameras set to Adobe RGB embed no profile. An editor that converts to sRGB sets ColorSpace to 1."""
    flagged = tags.text("Exif.Iop.InteroperabilityIndex") == "R03" or tags.integer("Exif.Nikon3.ColorSpace") == 2
    space = tags.integer("Exif.Photo.ColorSpace")
    return _from_adobe_rgb() if space == 2 or (flagged and space != 1) else None


@functools.lru_cache(maxsize=16)
def from_profile(profile: bytes) -> ToSrgb | None:
    transform = _transform(profile, "RGB")
    if transform is None:
        return None

    def convert(pixels: np.ndarray) -> np.ndarray:
        return np.array(transform.apply(Image.fromarray(pixels)))

    # sRGB profiles go by many names, so ask what this one does.
    expected = convert(_PROBE)
    if cv2.absdiff(expected, _PROBE).max() <= 3:
        return None
    # A matrix is five times as fast as littleCMS, and most profiles are one, with one of the usual curves.
    source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile, ImageCms.createProfile("sRGB")
    if source.is_matrix_shaper:
        matrix = np.linalg.inv(_colorants(srgb)) @ _colorants(source)
        for light in (_SRGB_LIGHT, _ADOBE_LIGHT, _LEVELS**1.8):
            if cv2.absdiff((quick := _by_matrix(light, matrix))(_PROBE), expected).max() <= 2:
                return quick
    return convert


def _colorants(profile: ImageCms.core.CmsProfile) -> np.ndarray:
    colorants = (profile.red_colorant, profile.green_colorant, profile.blue_colorant)
    return np.array([colorant[0] if colorant else (0, 0, 0) for colorant in colorants]).T


@functools.lru_cache(maxsize=16)
def from_code_points(primaries: int, curve: int) -> ToSrgb | None:
    if curve in (_PQ, _HLG):
        light = _hdr_light(curve)
    elif primaries in _PRIMARIES:
        light = _SRGB_LIGHT
    else:
        return None
    return _by_matrix(light, _from_primaries(_PRIMARIES.get(primaries, _SRGB)))


def print_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A CMYK or Lab picture as RGB."""
    transform = _transform(profile, "CMYK") if profile and image.mode == "CMYK" else None
    return transform.apply(image) if transform else image.convert("RGB")


@functools.lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:  # viewers too ignore a profile that is damaged, or is for other channels
        return None


@functools.cache
def _from_adobe_rgb() -> ToSrgb:
    return _by_matrix(_ADOBE_LIGHT, _from_primaries(_ADOBE_RGB))


def _hdr_light(curve: int) -> np.ndarray:
    """Linear light for each level, with the highlights above paper white rolled off into an ordinary range."""
    if curve == _PQ:
        power = _LEVELS ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((_LEVELS - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(_LEVELS <= 0.5, _LEVELS**2 / 3, upper) ** 1.2
    light = nits / 203
    return np.where(light <= 0.5, light, 1 - 0.25 / np.maximum(light, 0.5))


def _from_primaries(primaries: tuple[tuple[float, float], ...]) -> np.ndarray:
    return np.linalg.inv(_to_xyz(_SRGB)) @ _to_xyz(primaries)


def _by_matrix(light: np.ndarray, matrix: np.ndarray) -> ToSrgb:
    to_linear = np.round(light * 65535).astype(np.uint16)
    linear = np.linspace(0, 1, 65536)
    encoded = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    to_level = np.round(encoded * 255).astype(np.uint8)
    return lambda pixels: np.take(to_level, np.asarray(cv2.transform(cv2.LUT(pixels, to_linear), matrix), np.uint16))


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> np.ndarray:
    *columns, white = ([x / y, 1, (1 - x - y) / y] for x, y in (*primaries, _D65))
    matrix = np.array(columns).T
    return matrix * np.linalg.solve(matrix, white)
