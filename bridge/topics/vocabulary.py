"""A photographer's words for what photos show. They are listed in models/topics.toml."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bridge.inference import siglip
from bridge.inference.manifest import SHIPPED
from bridge.topics.spool import Rows, chunks

_MOST_LABELS = 5
_LEAST_CHANCE = 0.1
_MAJORITY = 0.5


class Vocabulary(NamedTuple):
    words: list[str]
    vectors: np.ndarray  # a row a word
    topics: list[str]
    belongs: np.ndarray  # a row a word, with a 1 in the column of its topic


@cache
def vocabulary() -> Vocabulary:
    with np.load(SHIPPED / "topics.npz") as stored:
        topics, columns = np.unique(stored["topics"], return_inverse=True)
        belongs = np.eye(len(topics), dtype=np.float32)[columns]
        return Vocabulary(stored["words"].tolist(), stored["vectors"].astype(np.float32), topics.tolist(), belongs)


def word_chances(scenes: np.ndarray) -> np.ndarray:
    """For each scene vector, the chance that each word is the one that fits it best."""
    logits = siglip.SCALE * (scenes.astype(np.float32) @ vocabulary().vectors.T)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def mean_chances(scenes: Rows, rows: np.ndarray) -> np.ndarray:
    return np.sum([word_chances(scenes[part]).sum(axis=0) for part in chunks(rows)], axis=0) / len(rows)


def labels(chances: np.ndarray) -> list[list[str]]:
    """Each photo's likeliest words."""
    words, best = vocabulary().words, np.argsort(-chances, axis=1)[:, :_MOST_LABELS]
    counts = np.maximum(1, (chances >= _LEAST_CHANCE).sum(axis=1))
    return [[words[index] for index in row[:count]] for row, count in zip(best.tolist(), counts, strict=True)]


def main_topic(chances: np.ndarray) -> str | None:
    """The topic that most photos of a group have, from their mean chances."""
    shares = chances @ vocabulary().belongs
    return vocabulary().topics[shares.argmax()] if shares.max() > _MAJORITY else None


def group_name(chances: np.ndarray) -> str:
    """From a group's mean chances: its topic, and also a second one or a narrower word if that is nearly as common."""
    words, _, topics, belongs = vocabulary()
    shares = chances @ belongs
    first, second = np.argsort(-shares, kind="stable")[:2]
    if shares[second] > shares[first] / 2:
        return f"{topics[first]}, {topics[second]}"
    narrower = (chances * belongs[:, first]).argmax()
    if chances[narrower] > shares[first] / 2 and words[narrower] != topics[first]:
        return f"{topics[first]}, {words[narrower]}"
    return topics[first]
