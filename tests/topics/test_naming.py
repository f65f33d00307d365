from collections import Counter

import numpy as np
import pytest

from bridge.errors import CullbridgeError
from bridge.inference.manifest import SHIPPED
from bridge.inference.siglip import text_vectors
from bridge.store.store import Store
from bridge.topics import propagation
from bridge.topics.naming import distinct, names, quality
from bridge.topics.renames import own_names, rename
from bridge.topics.vocabulary import group_name, vocabulary
from models.training.topics import entries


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
    assert distinct(names(groups, [10] * 5)) == ["cake, suit", "church, suit", "suit", "suit 2", "no labels"]
    assert distinct(["a", "a 2", "a"]) == ["a", "a 2", "a 3"]


def test_the_stored_vectors_are_those_of_the_vocabulary():
    stored = np.load(SHIPPED / "topics.npz")
    assert list(zip(stored["words"], stored["topics"], stored["captions"], strict=True)) == entries()
    assert len(set(stored["words"])) == len(stored["words"])
    assert text_vectors([stored["captions"][7]])[0] @ stored["vectors"][7] > 0.999


@pytest.mark.parametrize(
    ("chances", "name"),
    [
        ({"toasts": 0.3, "guests": 0.3, "speeches": 0.3, "dogs": 0.1}, "reception"),
        ({"first dance": 0.7, "guests": 0.3}, "reception, first dance"),
        ({"coast": 0.5, "boats": 0.4, "dogs": 0.1}, "coast, boats"),
        ({"dogs": 0.8, "cats": 0.2}, "dogs"),
    ],
)
def test_a_group_is_named_as_narrowly_as_is_true(chances, name):
    assert group_name(np.array([chances.get(word, 0) for word in vocabulary().words])) == name


def test_a_name_follows_most_of_its_photos_and_can_be_taken_back():
    ids = [str(number) for number in range(300)]
    with Store() as store:
        rename(store, "topic", [ids[:200], ids[200:]], 0, "  The  party ")
        regrouped = [ids[:30], ids[220:], ids[30:220]]
        assert own_names(store, "topic", regrouped) == {2: "The party"}
        assert own_names(store, "chapter", regrouped) == own_names(store, "topic", [ids[195:]]) == {}
        with pytest.raises(CullbridgeError, match="a name can have"):
            rename(store, "topic", regrouped, 2, "a|b")
        rename(store, "topic", regrouped, 2, "")
        assert own_names(store, "topic", regrouped) == {}


def test_photos_that_share_labels_cluster_and_a_large_archive_goes_in_parts(monkeypatch):
    labels = [[f"{n % 3}{word}" for word in "abcd"] + [f"own{n}"] for n in range(60)]
    assert len(set(zip(propagation.propagate(labels), [0, 1, 2] * 20, strict=True))) == 3
    assert len(set(propagation.propagate(labels))) == 3
    monkeypatch.setattr(propagation, "PART", 30)
    assert len(set(propagation.propagate(labels))) == 6
