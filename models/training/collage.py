"""Endless masked pictures from few photos: crops, with people and objects of any size pasted over them."""

from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np
import torch
from torch.nn import functional

from models.training.fitting import DEVICE, sometimes, uniform
from models.training.masked_photos import Masked

_SIDE = 448
_PEOPLE_PASTED = 4
PERSON, OBJECT = 3, 4  # the layers after red, green and blue


class Collages:
    def __init__(self, photos: Iterable[Masked]) -> None:
        layers, aspects, self.sources, self.unlabelled = [], [], [], []
        for row, photo in enumerate(photos):
            rows, columns = photo.picture.shape[:2]
            if photo.masks is None:
                self.unlabelled.append(row)
            masks = np.zeros((1, 1, 2), np.uint8) if photo.masks is None else photo.masks
            parts = [cv2.resize(part, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for part in (photo.picture, masks)]
            layers.append(torch.tensor(np.dstack(parts).transpose(2, 0, 1), device=DEVICE))
            aspects.append(columns / rows)
            self.sources.append(photo.source)
        self.layers, self.aspects = torch.stack(layers), torch.tensor(aspects, device=DEVICE)

    def draw_from(self, backdrops: dict[str, float], people: dict[str, float], objects: dict[str, float]) -> None:
        """Set how often each source supplies the backdrop, a pasted person and a pasted object."""
        counts = Counter(self.sources)
        filled = torch.stack([one[PERSON:].float().mean((1, 2)) / 255 for one in self.layers])
        self._backdrops, self._people, self._objects = (
            torch.tensor([shares.get(source, 0) / counts[source] for source in self.sources], device=DEVICE)
            for shares in (backdrops, people, objects)
        )
        self._people *= (filled[:, 0] > 0.04) + 1e-6
        self._objects *= (filled[:, 1] > 0.04) + 1e-6

    @torch.no_grad()
    def batch(self, count: int, size: tuple[int, int]) -> tuple[torch.Tensor, torch.Tensor]:
        """Pictures and their two masks, all from 0 to 1; `size` is rows, columns."""
        rows = self._backdrops.multinomial(count, replacement=True)
        aspect = size[1] / size[0]
        height = (aspect / self.aspects[rows]).clamp(min=1) * uniform(-0.3, 0.8, count).clamp(min=0).exp()
        slack = torch.stack([height * self.aspects[rows] / aspect, height], 1) - 0.9
        scene = self._placed(rows, size, height, slack * uniform(-1, 1, count, 2), "reflection")
        scene[:, :3] = sometimes(0.12, _blurred(scene[:, :3], 3, 10), scene[:, :3])

        crowd = sometimes(0.55, uniform(0, 1, count) ** 2 * _PEOPLE_PASTED, -1.0)
        group_height = uniform(-1.7, 0.9, count).exp()
        for layer in range(_PEOPLE_PASTED):
            height = sometimes(0.6, group_height * uniform(0.9, 1.1, count), uniform(-2, 0.9, count).exp())
            top = uniform(-1.1, -0.6, count) + uniform(0, 1, count) * (1.6 - 2 * height).clamp(min=0.3)
            centre = torch.stack([uniform(-0.95, 0.95, count), top + height], 1)
            person = self._placed(self._people.multinomial(count, replacement=True), size, height, centre, "zeros")
            scene = _pasted(scene, _sometimes_in_white(person, top + 0.45 * height), PERSON, crowd > layer)
        # Pasted objects keep a cut-out's edge from meaning "person".
        rows = self._objects.multinomial(count, replacement=True)
        thing = self._placed(rows, size, uniform(-1, 0.2, count).exp(), uniform(-0.7, 0.7, count, 2), "zeros")
        scene = _pasted(scene, thing, OBJECT, uniform(0, 1, count) < 0.3)
        return _relit(scene[:, :3]), scene[:, 3:]

    def _placed(
        self, rows: torch.Tensor, size: tuple[int, int], height: torch.Tensor, centre: torch.Tensor, padding: str
    ) -> torch.Tensor:
        """Photos `height` frames tall around `centre` (-1 to 1), tilted, stretched and half of them mirrored."""
        count, aspect = len(rows), size[1] / size[0]
        turn = sometimes(0.1, uniform(-0.9, 0.9, count), uniform(-0.1, 0.1, count))
        width = height * self.aspects[rows] * uniform(-0.15, 0.2, count).exp() * uniform(-1, 1, count).sign()
        cos, sin = turn.cos(), turn.sin()
        linear = torch.stack([aspect * cos / width, -sin / width, aspect * sin / height, cos / height], 1).view(
            -1, 2, 2
        )
        matrix = torch.cat([linear, -(linear * centre[:, None]).sum(2, keepdim=True)], 2)
        x, y = (torch.linspace(-1, 1, side, device=DEVICE)[..., None] for side in size[::-1])
        along_x, along_y, origin = matrix[:, None, None].unbind(-1)
        grid = along_x * x + (along_y * y[:, None] + origin)
        return functional.grid_sample(self.layers[rows] / 255, grid, padding_mode=padding, align_corners=False)


def _pasted(scene: torch.Tensor, cutout: torch.Tensor, layer: int, chosen: torch.Tensor) -> torch.Tensor:
    cover = (2 * cutout[:, layer, None] - 0.5).clamp(0, 1) * chosen.view(-1, 1, 1, 1)
    cutout[:, :3] *= uniform(0.6, 1.1, len(scene), 1, 1, 1)
    cutout[:, 3:] = 0
    cutout[:, layer] = 1
    return scene.lerp(cutout, cover)


def _sometimes_in_white(person: torch.Tensor, shoulders: torch.Tensor) -> torch.Tensor:
    """The sets hold no bride, so some people are bleached from the shoulders down."""
    y = torch.linspace(-1, 1, person.shape[2], device=DEVICE).view(1, 1, -1, 1)
    white = sometimes(0.15, (y > shoulders.view(-1, 1, 1, 1)).float(), 0.0)
    person[:, :3] = person[:, :3].lerp(0.8 + 0.25 * person[:, 1:2], white)
    return person


def _blurred(pictures: torch.Tensor, least: int, most: int) -> torch.Tensor:
    small = functional.avg_pool2d(pictures, int(torch.randint(least, most, ())))
    return functional.interpolate(small, pictures.shape[2:], mode="bilinear")


def _relit(pictures: torch.Tensor) -> torch.Tensor:
    count = len(pictures)
    colour = sometimes(0.85, uniform(0.6, 1.4, count, 1, 1, 1), 0.0)
    pictures = pictures.mean(1, keepdim=True).lerp(pictures, colour).clamp(0, 1)
    gain = uniform(-0.5, 0.3, count, 1, 1, 1) + sometimes(0.6, uniform(-0.15, 0.15, count, 3, 1, 1), 0.0)
    pictures = pictures ** uniform(-0.45, 0.45, count, 1, 1, 1).exp() * gain.exp()
    pictures = sometimes(0.12, _blurred(pictures, 2, 6), pictures)
    return (pictures + torch.randn_like(pictures) * uniform(-0.06, 0.03, count, 1, 1, 1).clamp(min=0)).clamp(0, 1)
