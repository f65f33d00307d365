import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

from bridge.culling.grouping.likeness import unit_rows
from bridge.inference import siglip, weights
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.topics import neighbours
from bridge.topics.clustering import survey
from bridge.topics.survey import Evidence, Method
from tests.support import needs


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    weights.ensure(["scene"])


@pytest.fixture(scope="module")
def historical(downloaded):
    paths = sorted(needs.shared("photos/historical").rglob("*.jpg"))
    return paths, np.array([seen(decode(path)) for path in paths], np.float16)


def seen(frame):
    return siglip.picture_vector(frame.resized(siglip.SIDE, siglip.SIDE))


def surveyed(scenes, taken=None, method=Method.EMBEDDING, labels=()):
    taken = np.full(len(scenes), np.nan) if taken is None else taken
    return survey(
        Evidence(
            unit_rows(np.reshape(scenes, (-1, 768))).astype(np.float16), np.zeros(len(scenes)), taken, list(labels)
        ),
        method,
    )


def test_a_real_archive(historical):
    paths, scenes = historical
    result = surveyed(scenes)
    topic = {path.stem: result.topics[number] for path, number in zip(paths, result.topic_of, strict=True)}
    assert 5 <= len(result.topics) <= 16
    assert topic["LC-USF34-073387"] is topic["LC-USF34-064919"]  # wooden houses
    assert topic["551064"] is not topic["LC-USF34-073387"]
    assert re.search("houses|farm", topic["LC-USF34-073387"].name)
    assert surveyed(scenes).topic_of.tolist() == result.topic_of.tolist()
    row = {path.stem: row for row, path in enumerate(paths)}
    assert all("mountains" in result.labels[row[name]] for name in ("551064", "544066"))
    assert result.moment_of[row["546583"]] == result.moment_of[row["546711"]]  # one motorway, twice
    assert row["544489"] in result.rare(len(paths) // 5)  # the only bird


def test_a_long_burst_is_one_moment_and_no_topic(historical):
    scenes = historical[1]
    picture = needs.module("skimage.data").astronaut()
    burst = [seen(Frame(picture[n:, n:].copy())) for n in range(6)] * 20
    result = surveyed([*scenes, *burst])
    [number] = set(result.topic_of[len(scenes) :])
    topic = result.topics[number]
    assert 5 < topic.moments < len(topic.photos) - 100
    assert topic.exemplar < len(scenes)
    assert adjusted_mutual_info_score(surveyed(scenes).topic_of, result.topic_of[: len(scenes)]) > 0.7
    assert all(row < len(scenes) for row, _ in result.like(len(scenes), 10))
    assert sum(row >= len(scenes) for row in result.rare(len(scenes))) <= 1


def test_frames_that_differ_more_are_one_moment_only_when_taken_in_a_rush():
    random = np.random.default_rng(0)
    scenes = random.normal(size=768) + 0.3 * random.normal(size=(30, 768))
    assert surveyed(scenes, np.arange(30.0)).moment_of.max() == 0
    assert surveyed(scenes, 60 * np.arange(30.0)).moment_of.max() == 29


def test_the_approximate_graph_finds_the_same_topics(monkeypatch):
    random = np.random.default_rng(0)
    kinds = random.integers(12, size=900)
    scenes = random.normal(size=(12, 768))[kinds] + random.normal(size=(900, 768))
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 0)
    assert adjusted_mutual_info_score(kinds, surveyed(scenes).topic_of) > 0.95
    assert len(surveyed(np.ones((300, 768))).topics) == 1


@settings(max_examples=25)
@given(st.lists(st.integers(0, 8), max_size=12), st.sampled_from(Method))
def test_every_photo_is_in_one_topic_however_few_and_alike_they_are(seeds, method):
    scenes = [np.random.default_rng(seed).normal(size=768) * (seed > 0) for seed in seeds]
    result = surveyed(scenes, method=method, labels=[["a", "b"][: seed % 3] for seed in seeds])
    assert sorted(row for topic in result.topics for row in topic.photos) == list(range(len(seeds)))
    assert len({topic.name for topic in result.topics}) == len(result.topics)
    assert np.isfinite(result.rarity).all() and len(result.rare(3)) <= 3
