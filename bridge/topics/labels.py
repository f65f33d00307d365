"""Words for what a photo shows."""

import json
from functools import cache

import numpy as np

from bridge.inference.manifest import manifest
from bridge.topics.synonyms import GROUPS, RUNS

_MOST = 5
_LEAST_CHANCE = 0.02
# ImageNet has no class for a person, so its classifiers guess at animals for people.
# Those labels, and the grim ones, are given only when the network is sure.
_ANIMALS = range(398)
_GRIM = ("guillotine", "muzzle", "prison")
_SURE = 0.7


@cache
def class_names(weights: str) -> dict[int, str]:
    """A model's own name for each class; `weights` is its list in the manifest."""
    listed = json.loads(manifest()[weights].path.read_bytes())["id2label"]
    return {int(number): names.partition(",")[0] for number, names in listed.items()}


def merged_labels(logits: np.ndarray) -> list[list[str]]:
    """Each photo's likeliest labels. Near-synonyms count as one, with the sum of their chances."""
    words, order, starts, least = _vocabulary()
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = np.add.reduceat(odds[:, order], starts, axis=1) / odds.sum(axis=1, keepdims=True)
    chances[chances < least] = 0
    best = np.argsort(-chances, axis=1)[:, :_MOST]
    counts = np.maximum(1, (chances >= _LEAST_CHANCE).sum(axis=1))
    return [[words[index] for index in row[:count]] for row, count in zip(best.tolist(), counts, strict=True)]


@cache
def _vocabulary() -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The labels, ImageNet's classes in their order, where each label's begin, and the least chance of each."""
    group_of = {member: group for group, members in GROUPS.items() for member in members.split(", ")}
    word_of = {number: group_of.get(name, name) for number, name in class_names("imagenet_names").items()}
    word_of |= {n: word for word, runs in RUNS.items() for first, last in runs for n in range(first, last + 1)}
    words, columns = np.unique([word_of[number] for number in sorted(word_of)], return_inverse=True)
    order = np.argsort(columns, kind="stable")
    least = _SURE * np.isin(words, [*_GRIM, *(word_of[number] for number in _ANIMALS)])
    return words.tolist(), order, np.searchsorted(columns[order], range(len(words))), least
