"""The rules of recognition, on faces made of numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from bridge.culling.people import views
from bridge.culling.people.grouping import NOBODY, UNKNOWN, group, main_people
from bridge.culling.people.linkage import lifted, link
from bridge.culling.people.matching import changes
from tests.support.shots import direction, face, shot


def faces(who, noise=0.25, seed=0):
    """A clear face, in a stack of its own, for each letter or number."""
    rows = np.zeros(len(who), views.FACE)
    rows["vector"] = np.reshape(
        [0.6 * direction(one, 128) + noise * direction((seed, place), 128) for place, one in enumerate(who)], (-1, 128)
    )
    rows["stack"] = np.arange(len(who))
    rows["spread"] = rows["clarity"] = rows["leads"] = rows["counts"] = 1
    return rows


def grouped(rows, photos=None, settled=None):
    photos = np.arange(len(rows)) if photos is None else np.array(photos, int)
    return group(rows, photos, np.full(len(rows), UNKNOWN) if settled is None else np.array(settled, int))


def pairs(labels):
    return np.array(labels)[:, None] == np.array(labels)


def linked(vectors, spread, cut):
    count = len(vectors)
    alone = np.ones(count, np.float32), sparse.eye_array(count, format="csr"), np.zeros(count, bool)
    return link(lifted(vectors, spread), *alone, cut)


@given(st.integers(0, 1000), st.integers(2, 80))
def test_linkage_is_scipys_average_linkage(seed, count):
    random = np.random.default_rng(seed)
    vectors, spread = random.random((count, 3)), random.uniform(0.8, 1.2, count)
    distances = pdist(vectors, "sqeuclidean") / np.outer(spread, spread)[np.triu_indices(count, 1)]
    expected = fcluster(linkage(distances, "average"), 0.4**2, "distance")
    assert np.array_equal(pairs(linked(vectors, spread, 0.4)), pairs(expected))


def test_a_large_shoot_is_linked_across_its_blocks():
    who = np.random.default_rng(0).integers(30, size=1700)
    assert np.array_equal(pairs(grouped(faces(who.tolist()))), pairs(who))


def test_the_very_same_vector_many_times_is_one_person():
    assert len(set(grouped(faces("a" * 40, noise=0)))) == 1


@given(st.data())
def test_two_faces_of_a_photo_are_never_one_person_and_settled_faces_stay(data):
    who = data.draw(st.text("abc", max_size=14))

    def each(values):
        return np.array(data.draw(st.lists(st.sampled_from(values), min_size=len(who), max_size=len(who))))

    rows, photos, settled = faces(who), each(range(5)), each([UNKNOWN] * 4 + [NOBODY, 0, 1])
    rows["clarity"], rows["spread"], rows["view"] = each([0.5, 1.5]), each([0, 1, 1, 1]), each(range(9))
    rows["stack"], rows["leads"] = each(range(2)), each([False, True])
    found = grouped(rows, photos, settled)
    known = [(photo, person) for photo, person in zip(photos, found, strict=True) if person >= 0]
    assert len(known) == len(set(known))
    assert {(photo, person) for photo, person in zip(photos, settled, strict=True) if person >= 0} <= set(known)
    assert (found[settled == NOBODY] == UNKNOWN).all()


def test_twins_in_one_photo_stay_apart():
    found = grouped(faces("aaaa"), photos=[0, 0, 1, 2])
    assert found[0] != found[1] and len(set(found)) == 2


def test_new_faces_join_settled_people_who_are_never_merged():
    found = grouped(faces("aabbac"), settled=[0, UNKNOWN, 1, 2, UNKNOWN, UNKNOWN])
    assert found[:5].tolist() == [0, 0, 1, 2, 0] and found[5] > 2


def test_a_new_face_joins_a_merged_person_by_any_of_their_looks():
    rows, settled = faces("aaaaab" + "b"), np.array([0] * 6 + [UNKNOWN])
    assert group(rows, np.arange(7), settled)[6] != 0
    assert group(rows, np.arange(7), settled, merged=[0])[6] == 0


def test_an_unclear_face_joins_someone_but_starts_nobody():
    rows = faces("aaabbba" + "cc")
    rows["clarity"][6:] = 0.5
    found = grouped(rows)
    assert found[6] == found[0] and found[7:].tolist() == [UNKNOWN] * 2


def test_faces_that_the_recogniser_packs_closely_must_be_closer_to_match():
    rows = faces("aa", noise=0.35)
    assert len(set(grouped(rows))) == 1
    rows["spread"] = 0.85
    assert len(set(grouped(rows))) == 2


@pytest.mark.parametrize(
    ("counts", "main"),
    [
        ([160, 120, 65, 60, 55, 50, 30], 2),  # a wedding
        ([40, 38, 36, 33], 4),  # a family
        ([5] * 40, 0),  # headshots
        ([12] + [5] * 40, 0),  # and one who came back
        ([2, 1], 0),
        ([], 0),
    ],
)
def test_the_main_people_stand_out(counts, main):
    who = np.arange(len(counts)).repeat(counts)
    rows = faces(who.tolist())
    rows["person"] = who
    assert main_people(rows) == {str(number).encode() for number in range(main)}


def test_one_frame_serves_a_burst_and_profiles_follow_it():
    stack = [shot(f"p{turn}", face("a", 0.3, yaw=turn), face("b", 0.7, yaw=-turn)) for turn in (70, 30, 0, 20)]
    assert views.wanted(stack) == {stack[2].id}
    assert [one["view"].tolist() for one in views.faces_of(stack).values()] == [[4, 5]] * 4


def test_the_next_sitter_in_the_same_chair_gets_a_view_of_their_own():
    stack = [shot("first", face("a")), shot("second", face("a"))]
    looks = stack[1].analysis["people"]["looks"]
    looks[0] = 0.8 * looks[0] + 0.6 * direction("another face above the same uniform", 64)
    assert len(views.wanted(stack)) == 2


def test_a_relative_who_takes_anothers_place_changes_a_group_photo():
    def formal(size, likeness):
        people = [face(who, 0.1 + 0.2 * place) for place, who in enumerate("abcd"[:size])]
        frames = [shot(name, *people) for name in ("before", "after")]
        looks, other = frames[1].analysis["people"]["looks"], direction("cousin", 64)
        other -= looks[0] * (other @ looks[0])
        looks[0] = likeness * looks[0] + np.sqrt(1 - likeness**2) * other / np.linalg.norm(other)
        return changes([frame.features for frame in frames])[0, 1]

    assert formal(4, 0.78) > 0
    assert formal(4, 0.85) == formal(2, 0.78) == 0
