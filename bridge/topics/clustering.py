"""An archive's topics, from numbers alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.topics import naming
from bridge.topics.communities import find_communities, neighbour_count
from bridge.topics.content import describe
from bridge.topics.moments import find_moments
from bridge.topics.neighbours import nearest, similarities
from bridge.topics.propagation import propagate
from bridge.topics.spool import Rows
from bridge.topics.survey import Evidence, Method, Survey, Topic, first_of_each
from bridge.topics.vocabulary import group_name, main_topic, mean_chances

_RARITY_NEIGHBOURS = 3


def survey(evidence: Evidence, method: Method) -> Survey:
    if not len(evidence.scenes):
        nothing = np.empty(0, int)
        return Survey([], [], nothing, nothing, np.empty(0), np.empty((0, 0)))
    moment_of = find_moments(evidence.scenes, evidence.cameras, evidence.taken)
    firsts = np.unique(moment_of, return_index=True)[1]
    vectors, labels = describe(evidence.scenes, firsts)
    near = nearest(vectors[firsts], neighbour_count(len(firsts)))
    if method is Method.LABELS:
        labels = evidence.labels
        cluster_of = propagate(labels)
    else:
        if evidence.labels:
            labels = [list(dict.fromkeys(found + own)) for found, own in zip(evidence.labels, labels, strict=True)]
        cluster_of = _joined(find_communities(vectors[firsts], near), firsts, evidence.scenes)[moment_of]
    topics = _topics(cluster_of, moment_of, vectors, labels, evidence.scenes, method)
    topic_of = np.empty(len(vectors), int)
    for number, topic in enumerate(topics):
        topic_of[topic.photos] = number
    rarity = _rarity(vectors[firsts], near)[moment_of]
    return Survey(labels, topics, topic_of, moment_of, rarity, vectors)


def _joined(community_of: np.ndarray, rows: np.ndarray, scenes: Rows) -> np.ndarray:
    """Communities that the vocabulary gives one topic, such as the ceremonies of several weddings, become one."""
    first_with: dict[str, int] = {}
    joined = community_of.copy()
    for members in _groups(community_of):
        if topic := main_topic(mean_chances(scenes, rows[members])):
            joined[members] = first_with.setdefault(topic, community_of[members[0]])
    return joined


def _groups(group_of: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(group_of, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group_of[order])) + 1)


def _topics(
    cluster_of: np.ndarray,
    moment_of: np.ndarray,
    vectors: np.ndarray,
    labels: Sequence[list[str]],
    scenes: Rows,
    method: Method,
) -> list[Topic]:
    arranged = [_typical_first(photos, moment_of, vectors) for photos in _groups(cluster_of)]
    # Howard counts every photo. We count moments, and limit what size earns, or any large topic would be perfect.
    counted = [photos if method is Method.LABELS else photos[:moments] for photos, moments in arranged]
    size_points = naming.BEST_QUALITY if method is Method.LABELS else naming.BEST_QUALITY // 2
    counts = [Counter(chain.from_iterable(labels[photo] for photo in photos)) for photos in counted]
    sizes = [len(photos) for photos in counted]
    if method is Method.LABELS:
        names = naming.names(counts, sizes)
    else:
        names = [group_name(mean_chances(scenes, photos)) for photos in counted]
    topics = [
        Topic(name, naming.quality(count, size, size_points), photos, moments)
        for name, count, size, (photos, moments) in zip(naming.distinct(names), counts, sizes, arranged, strict=True)
    ]
    return sorted(topics, key=lambda topic: (-topic.quality, -topic.moments, topic.name))


def _typical_first(photos: np.ndarray, moment_of: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, int]:
    centre = unit_rows(vectors[photos[first_of_each(moment_of[photos])]].mean(axis=0, keepdims=True))[0]
    photos = photos[np.argsort(-(vectors[photos] @ centre), kind="stable")]
    leading = first_of_each(moment_of[photos])
    return np.concatenate([photos[leading], np.delete(photos, leading)]), len(leading)


def _rarity(vectors: np.ndarray, near: np.ndarray) -> np.ndarray:
    others = near[:, 1 : 1 + _RARITY_NEIGHBOURS]
    if not others.size:
        return np.zeros(len(vectors))
    cosines = similarities(vectors, np.repeat(np.arange(len(vectors)), others.shape[1]), others.ravel())
    return np.clip(1 - cosines.reshape(others.shape).mean(axis=1), 0, 1)
