"""What is known of an archive's photos, and what is found in them."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

import numpy as np

from bridge.topics.spool import Rows


class Method(StrEnum):
    EMBEDDING = "embedding"
    LABELS = "labels"


@dataclass(frozen=True)
class Evidence:
    """A row a photo."""

    scenes: Rows
    cameras: np.ndarray  # a number for each body
    taken: np.ndarray  # NaN where unknown
    labels: list[list[str]]  # from InceptionV3 or the object detector; empty when neither ran


@dataclass(frozen=True)
class Topic:
    name: str
    quality: int  # 0 to 30
    photos: np.ndarray  # row numbers: one frame of each moment, the most typical first, and then the other frames
    moments: int

    @property
    def exemplar(self) -> int:
        return int(self.photos[0])


@dataclass(frozen=True)
class Survey:
    labels: list[list[str]]
    topics: list[Topic]  # the best first
    topic_of: np.ndarray
    moment_of: np.ndarray
    rarity: np.ndarray  # 0 when others are just like it, 1 when nothing is
    vectors: np.ndarray

    def rare(self, count: int) -> list[int]:
        """The most unusual photos, one from each moment."""
        return self._one_a_moment(np.argsort(-self.rarity, kind="stable"))[:count].tolist()

    def like(self, photo: int, count: int) -> list[tuple[int, float]]:
        """The most similar photos with their cosines, one from each other moment."""
        cosines = self.vectors @ self.vectors[photo]
        order = self._one_a_moment(np.argsort(-cosines, kind="stable"))
        others = order[self.moment_of[order] != self.moment_of[photo]][:count]
        return [(int(other), float(cosines[other])) for other in others]

    def frequencies(self) -> list[tuple[str, int]]:
        """Each label and the number of photos that have it, the commonest first."""
        return Counter(chain.from_iterable(self.labels)).most_common()

    def _one_a_moment(self, order: np.ndarray) -> np.ndarray:
        return order[first_of_each(self.moment_of[order])]


def first_of_each(values: np.ndarray) -> np.ndarray:
    """Where each value first appears, in order."""
    return np.sort(np.unique(values, return_index=True)[1])
