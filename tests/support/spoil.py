"""Test frames from a real photo. Written with Pillow, apart from the degradations that the models trained on."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def reframed(photo: Image.Image, random: np.random.Generator, most: float) -> Image.Image:
    """As if hand-held: up to `most` of each side is lost, at random edges."""
    keep = 1 - most * random.uniform(0.5, 1)
    left, top = random.uniform(0, 1 - keep, 2) * photo.size
    return photo.crop((left, top, left + keep * photo.width, top + keep * photo.height))


def blurred(photo: Image.Image, thousandths: float) -> Image.Image:
    return photo.filter(ImageFilter.GaussianBlur(thousandths * max(photo.size) / 1000))


def streaked(photo: Image.Image, thousandths: float, angle: float) -> Image.Image:
    """A straight movement of this length, by doubling the picture over ever shorter steps."""
    step = thousandths * max(photo.size) / 1000 / 4
    pixels = np.asarray(photo, np.float32)
    while step > 0.3:
        down, across = round(step * np.sin(angle)), round(step * np.cos(angle))
        margin = max(abs(down), abs(across))
        padded = np.pad(pixels, ((margin, margin), (margin, margin), (0, 0)), mode="edge")
        views = [
            padded[margin + way * down :, margin + way * across :][: photo.height, : photo.width] for way in (1, -1)
        ]
        pixels = (views[0] + views[1]) / 2
        step /= 2
    return Image.fromarray(np.round(pixels).astype(np.uint8))


def exposed(photo: Image.Image, stops: float) -> Image.Image:
    gain = 2 ** (stops / 2.4)
    return photo.point(lambda level: min(255, round(level * gain)))


def grainy(photo: Image.Image, level: float, random: np.random.Generator) -> Image.Image:
    grain = random.standard_normal((photo.height, photo.width, 3), np.float32) * level
    return Image.fromarray(np.clip(np.asarray(photo) + grain, 0, 255).astype(np.uint8))


def patched(photo: Image.Image, inside: Image.Image, boxes: np.ndarray) -> Image.Image:
    """`inside` within the boxes, given as fractions, with feathered edges."""
    mask = Image.new("L", photo.size)
    for box in boxes:
        ImageDraw.Draw(mask).rectangle((box * (photo.size * 2)).tolist(), fill=255)
    return Image.composite(inside, photo, blurred(mask, 3))


def as_jpeg(photo: Image.Image, exif: Image.Exif | None = None) -> bytes:
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=90, exif=exif or Image.Exif())
    return file.getvalue()
