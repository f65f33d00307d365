from collections import Counter

import numpy as np
import pytest

from bridge.inference import weights
from bridge.topics import propagation
from bridge.topics.labels import class_names, merged_labels
from bridge.topics.naming import names, quality
from bridge.topics.synonyms import GROUPS


@pytest.mark.parametrize(
    ("photos", "counts", "score"),
    [
        (78, [78, 78, 77, 76, 76], 30),
        (66, [66, 66, 66, 65, 65], 28),
        (29, [29, 25, 20, 18, 16, 9], 20),
        (10, [10, 8, 6, 5], 11),
        (7, [7] * 5, 0),
        (500, [500] * 5, 30),
    ],
)
def test_howards_worked_examples_and_the_ends_of_the_scale(photos, counts, score):
    assert quality(Counter(dict(enumerate(counts))), photos) == score


def test_names_are_distinctive_and_unique():
    groups = [Counter(suit=10, cake=9), Counter(suit=10, church=9), Counter(suit=10), Counter(suit=10), Counter()]
    assert names(groups, [10] * 5) == ["cake, suit", "church, suit", "suit", "suit 2", "no labels"]


@pytest.fixture
def labels_for():
    weights.ensure(["imagenet_names"])
    number = {name: number for number, name in class_names("imagenet_names").items()}

    def labels(chances):
        row = np.full(1000, (1 - sum(chances.values())) / 1000)
        for name, chance in chances.items():
            row[number[name]] = chance
        return merged_labels(np.log(row[None] + 1e-9))[0]

    return labels


def test_near_synonyms_count_as_one(labels_for):
    assert labels_for({"Pomeranian": 0.68, "chow": 0.05, "keeshond": 0.03, "Samoyed": 0.03}) == ["dog"]
    assert labels_for({"groom": 0.4, "gown": 0.3, "hoopskirt": 0.25}) == ["gown", "groom"]


def test_a_guess_at_an_animal_is_no_label(labels_for):
    assert labels_for({"suit": 0.1, "gorilla": 0.4}) == ["suit"]
    assert "dog" not in labels_for({"suit": 0.1})  # 118 breeds with no chance each


def test_every_synonym_is_a_class_and_in_one_group(labels_for):
    members = [member for group in GROUPS.values() for member in group.split(", ")]
    assert len(members) == len(set(members))
    assert set(members) <= set(class_names("imagenet_names").values())


def test_photos_that_share_labels_cluster_and_a_large_archive_goes_in_parts(monkeypatch):
    labels = [[f"{n % 3}{word}" for word in "abcd"] + [f"own{n}"] for n in range(60)]
    assert len(set(zip(propagation.propagate(labels), [0, 1, 2] * 20, strict=True))) == 3
    assert len(set(propagation.propagate(labels))) == 3
    monkeypatch.setattr(propagation, "PART", 30)
    assert len(set(propagation.propagate(labels))) == 6
