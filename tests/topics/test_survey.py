import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

from bridge.inference import weights
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels.scene import backbone
from bridge.topics import neighbours
from bridge.topics.clustering import survey
from bridge.topics.survey import WEIGHTS, Evidence, Method
from tests.support import needs


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    weights.ensure(WEIGHTS)


@pytest.fixture(scope="module")
def historical(downloaded):
    paths = sorted(needs.shared("photos/historical").rglob("*.jpg"))
    return paths, np.array([backbone.run(decode(path)).pooled for path in paths], np.float16)


def surveyed(pooled, taken=None, method=Method.EMBEDDING, labels=()):
    taken = np.full(len(pooled), np.nan) if taken is None else taken
    return survey(Evidence(np.asarray(pooled, np.float16), np.zeros(len(pooled)), taken, list(labels)), method)


def test_a_real_archive(historical):
    paths, pooled = historical
    result = surveyed(pooled)
    topic = {path.stem: result.topics[number] for path, number in zip(paths, result.topic_of, strict=True)}
    assert 5 <= len(result.topics) <= 16
    assert topic["551064"] is topic["544066"]  # mountains
    assert topic["LC-USF34-073387"] is topic["LC-USF34-064919"]  # wooden houses
    assert topic["551064"] is not topic["LC-USF34-073387"]
    assert "mountain" in topic["551064"].name and "barn" in topic["LC-USF34-073387"].name
    assert surveyed(pooled).topic_of.tolist() == result.topic_of.tolist()
    row = {path.stem: row for row, path in enumerate(paths)}
    assert result.like(row["546711"], 3)[0][0] == row["546583"]  # one motorway, twice
    assert row["544489"] in result.rare(10)  # the only bird


def test_a_long_burst_is_one_moment_and_no_topic(historical):
    pooled = historical[1]
    picture = needs.module("skimage.data").astronaut()
    burst = [backbone.run(Frame(picture[n % 20 :, n // 4 :].copy())).pooled for n in range(120)]
    result = surveyed([*pooled, *burst])
    [number] = set(result.topic_of[len(pooled) :])
    topic = result.topics[number]
    assert 5 < topic.moments < len(topic.photos) - 100
    assert topic.exemplar < len(pooled)
    assert adjusted_mutual_info_score(surveyed(pooled).topic_of, result.topic_of[: len(pooled)]) > 0.7
    assert all(row < len(pooled) for row, _ in result.like(len(pooled), 10))
    assert sum(row >= len(pooled) for row in result.rare(len(pooled))) <= 1


def test_frames_that_differ_more_are_one_moment_only_when_taken_in_a_rush():
    random = np.random.default_rng(0)
    pooled = random.normal(size=960) + 0.45 * random.normal(size=(30, 960))
    assert surveyed(pooled, np.arange(30.0)).moment_of.max() == 0
    assert surveyed(pooled, 60 * np.arange(30.0)).moment_of.max() == 29


def test_the_approximate_graph_finds_the_same_topics(monkeypatch):
    random = np.random.default_rng(0)
    kinds = random.integers(12, size=900)
    pooled = random.normal(size=(12, 960))[kinds] + random.normal(size=(900, 960))
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 0)
    assert adjusted_mutual_info_score(kinds, surveyed(pooled).topic_of) > 0.95
    assert len(surveyed(np.ones((300, 960))).topics) == 1


@settings(max_examples=25)
@given(st.lists(st.integers(0, 8), max_size=12), st.sampled_from(Method))
def test_every_photo_is_in_one_topic_however_few_and_alike_they_are(seeds, method):
    pooled = [np.random.default_rng(seed).normal(size=960) * (seed > 0) for seed in seeds]
    result = surveyed(pooled, method=method, labels=[["a", "b"][: seed % 3] for seed in seeds])
    assert sorted(row for topic in result.topics for row in topic.photos) == list(range(len(seeds)))
    assert len({topic.name for topic in result.topics}) == len(result.topics)
    assert np.isfinite(result.rarity).all() and len(result.rare(3)) <= 3
