"""Pictures that are unpacked whole, and then reduced: HEIF, TIFF, PNG, WebP, AVIF and JPEG XL."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from bridge.errors import PhotoError
from bridge.photos.decode import colour
from bridge.photos.decode.jpeg import reduction
from bridge.photos.formats import MAX_PIXELS, MAX_UNPACKED_PIXELS, NOT_A_PICTURE, check_size
from bridge.photos.frame import Frame
from bridge.photos.metadata.tags import Tags

# Pillow's own limit is below what cameras make; ours are checked from the header.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

_CIE_LAB = 8
_D50_TO_D65 = (0.92, 1.0, 1.135)  # on encoded levels


def decode_heif(path: Path, tags: Tags, edge: int) -> Frame:
    import pi_heif

    heif = pi_heif.open_heif(path.read_bytes())
    check_size(heif.size[0], heif.size[1], MAX_UNPACKED_PIXELS)
    pixels = reduced(np.asarray(heif), edge)
    profile, points = heif.info.get("icc_profile"), heif.info.get("nclx_profile")
    if points and not profile:
        to_srgb = colour.from_code_points(points["color_primaries"], points["transfer_characteristics"])
    else:
        to_srgb = colour.from_profile_or_exif(profile, tags)
    # libheif has turned the picture as its container says, which overrules EXIF.
    return Frame(as_rgb(Image.fromarray(pixels), edge), to_srgb=to_srgb)


def decode_jxl(path: Path, tags: Tags, edge: int) -> Frame:
    from pillow_jxl import Decoder  # Pillow's own way in to the plugin takes every core, and fails on Pillow 13

    is_jpeg, info, data, profile, _ = Decoder(num_threads=1)(path.read_bytes())
    image: Image.Image
    if is_jpeg:  # repacked without loss; any other comes upright
        image, orientation = Image.open(io.BytesIO(data), formats=("JPEG",)), tags.orientation()
        profile = image.info.get("icc_profile")
    else:
        mode = "F" if info.mode == "F;16" else info.mode
        image, orientation = Image.frombytes(mode, (info.width, info.height), data), 1
    return Frame(as_rgb(image, edge), orientation, colour.from_profile_or_exif(bytes(profile or b""), tags))


def decode_bitmap(path: Path, tags: Tags, kind: str, edge: int) -> Frame:
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        try:
            image = Image.open(file, formats=(kind.upper(),))
        except Image.UnidentifiedImageError:
            return _decode_deep_tiff(path, tags, edge)
        check_size(*image.size, MAX_UNPACKED_PIXELS)
        image.load()
        # An AVIF's container overrules its EXIF, and Pillow passes that on. It turns a TIFF as it loads it.
        orientation = image.getexif().get(Base.Orientation, 1) if kind == "avif" else tags.orientation()
        orientation = 1 if kind == "tiff" else orientation
    profile = image.info.get("icc_profile")
    if image.mode in ("CMYK", "LAB"):
        return Frame(as_rgb(colour.print_to_srgb(image, profile), edge), orientation)
    return Frame(as_rgb(image, edge), orientation, colour.from_profile_or_exif(profile, tags))


def _decode_deep_tiff(path: Path, tags: Tags, edge: int) -> Frame:
    """The kinds that Pillow lacks: 16-bit Lab, and the floating-point light of an HDR merge."""
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise PhotoError(NOT_A_PICTURE)
    pixels = cv2.cvtColor(reduced(pixels, edge), cv2.COLOR_BGR2RGB)
    if tags.integer("Exif.Image.PhotometricInterpretation") == _CIE_LAB:
        pixels = cv2.transform(pixels, np.diag(_D50_TO_D65))  # libtiff leaves Lab's own white, which is warmer
    if pixels.dtype.kind == "f":
        return Frame(cv2.convertScaleAbs(pixels.clip(0, 1) ** (1 / 2.2), alpha=255))
    return Frame(cv2.convertScaleAbs(pixels, alpha=255 / (256**pixels.itemsize - 1)))


def as_rgb(image: Image.Image, edge: int) -> np.ndarray:
    """8-bit RGB reduced towards `edge`, with anything transparent laid on white."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys where they need scaling
        scale = 255 if image.mode == "F" else 1 / 257
        image = Image.fromarray(cv2.convertScaleAbs(reduced(np.asarray(image, np.float32), edge), alpha=scale))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = (image if image.mode == mode else image.convert(mode)).reduce(reduction(*image.size, edge))
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.array(image)


def reduced(pixels: np.ndarray, edge: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    factor = reduction(width, height, edge)
    rows, columns = max(1, height // factor), max(1, width // factor)
    return cv2.resize(pixels[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)
