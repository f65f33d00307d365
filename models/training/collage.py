"""Endless masked pictures from few photos: crops, with people and objects of any size pasted over them."""

import math
from collections import Counter

import cv2
import numpy as np

from models.training import degrade
from models.training.masked_photos import Masked

_PERSON, _OBJECT = range(2)

# How often each source supplies the backdrop, a pasted person and a pasted object.
_BACKDROPS = {"coco": 30, "people": 14, "historical": 25, "travel": 17, "scenes": 7, "heads": 7}
_PEOPLE = {"coco": 6, "people": 4, "historical": 3, "travel": 1, "heads": 0.5}
_OBJECTS = {"coco": 3, "travel": 1, "historical": 1}


class Collages:
    def __init__(self, photos: list[Masked]) -> None:
        self._rng = np.random.default_rng(0)
        self._backdrops = _weighted(photos, _BACKDROPS)
        self._cutouts = [
            _weighted([_trimmed(photo, layer) for photo in photos if photo.masks[..., layer].mean() > 8], shares)
            for layer, shares in ((_PERSON, _PEOPLE), (_OBJECT, _OBJECTS))
        ]

    def make(self, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
        """A picture and its two masks."""
        rng, frame = self._rng, np.array([width, height])
        photo = self._draw(self._backdrops)
        size = np.array(photo.picture.shape[1::-1])
        scale = max(frame / size) * math.exp(max(0, rng.uniform(-0.3, 0.8)))
        centre = frame / 2 + (size * scale - 0.9 * frame) * rng.uniform(-0.5, 0.5, 2)
        picture, masks = self._placed(photo, (width, height), scale, centre, cv2.BORDER_REFLECT)
        if rng.random() < 0.1:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(1, 4))

        for layer, tall, centre in self._layout():
            cutout = self._draw(self._cutouts[layer])
            scale = tall * height / len(cutout.picture)
            colours, cover = self._placed(self._dressed(cutout), (width, height), scale, centre * frame)
            cover = np.clip(cover[..., layer] / np.float32(128) - 0.5, 0, 1)
            picture = degrade.blend(degrade.expose(colours, rng.uniform(-1.2, 0.3)), picture, cover)
            masks = cv2.multiply(masks, cv2.merge([1 - cover] * 2), dtype=cv2.CV_8U)
            masks[..., layer] = cv2.add(masks[..., layer], (255 * cover).astype(np.uint8))
        return self._relit(picture), masks

    def _draw(self, choice: tuple[list[Masked], np.ndarray]) -> Masked:
        return choice[0][self._rng.choice(len(choice[1]), p=choice[1])]

    def _layout(self) -> list[tuple[int, float, np.ndarray]]:
        """What to paste, how many frames tall, and where its centre goes."""
        rng, layout = self._rng, []
        group = math.exp(rng.uniform(-1.8, 0.7))
        for _ in range(rng.choice(5, p=(0.45, 0.27, 0.12, 0.09, 0.07))):
            tall = group * rng.uniform(0.9, 1.1) if rng.random() < 0.6 else math.exp(rng.uniform(-2, 0.7))
            top = rng.uniform(-0.05, max(0.35, 1.05 - tall))
            layout.append((_PERSON, tall, np.array([rng.uniform(), top + tall / 2])))
        if rng.random() < 0.35:  # which also keeps a cut-out's edge from meaning "person"
            layout.append((_OBJECT, math.exp(rng.uniform(-1.7, -0.2)), rng.uniform(0.15, 0.85, 2)))
        return layout

    def _placed(
        self, photo: Masked, size: tuple[int, int], scale: float, centre: np.ndarray, border: int = cv2.BORDER_CONSTANT
    ) -> list[np.ndarray]:
        """Its picture and masks around `centre`, tilted, stretched and perhaps mirrored."""
        rng, parts = self._rng, [photo.picture, photo.masks]
        while scale < 0.6:
            parts, scale = [cv2.pyrDown(part) for part in parts], 2 * scale
        turn = rng.uniform(-1, 1) * (50 if rng.random() < 0.12 else 6)
        matrix = cv2.getRotationMatrix2D((0, 0), turn, scale)
        matrix[:, 0] *= rng.choice([-1, 1]) * math.exp(rng.uniform(-0.15, 0.2))
        matrix[:, 2] = centre - matrix[:, :2] @ parts[0].shape[1::-1] / 2
        return [cv2.warpAffine(part, matrix, size, borderMode=border) for part in parts]

    def _dressed(self, cutout: Masked) -> Masked:
        """The sets hold no bride, so some standing people are bleached from the shoulders down."""
        if cutout.source != "people" or self._rng.random() > 0.25:
            return cutout
        picture = cutout.picture.copy()
        gown = picture[len(picture) // 5 :]
        gown[:] = 185 + gown[..., 1:2] // 4
        return Masked(cutout.source, picture, cutout.masks)

    def _relit(self, picture: np.ndarray) -> np.ndarray:
        rng = self._rng
        colour = rng.uniform(0.6, 1.4) if rng.random() < 0.85 else 0
        gains = np.exp(rng.uniform(-0.4, 0.25) + rng.uniform(-0.15, 0.15, (3, 1)) * (rng.random() < 0.6))
        picture = cv2.transform(picture, gains * (colour * np.eye(3) + (1 - colour) / 3))
        picture = cv2.LUT(picture, (255 * np.linspace(0, 1, 256) ** math.exp(rng.uniform(-0.4, 0.4))).astype(np.uint8))
        if rng.random() < 0.1:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.6, 2.2))
        return degrade.add_noise(picture, rng.uniform(0, 7), rng) if rng.random() < 0.15 else picture


def _weighted(photos: list[Masked], shares: dict[str, float]) -> tuple[list[Masked], np.ndarray]:
    counts = Counter(photo.source for photo in photos)
    weights = np.array([shares.get(photo.source, 0) / counts[photo.source] for photo in photos])
    return photos, weights / weights.sum()


def _trimmed(photo: Masked, layer: int) -> Masked:
    left, top, width, height = cv2.boundingRect((photo.masks[..., layer] > 8).view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    return Masked(photo.source, photo.picture[window], photo.masks[window])
