from hypothesis import given
from hypothesis import strategies as st

from bridge.pipeline.judging.stacks import pinned
from bridge.stable_ids import lasting_ids

partitions = st.dictionaries(st.sampled_from("abcdefghij"), st.integers(0, 4)).map(
    lambda places: [[key for key in places if places[key] == place] for place in sorted(set(places.values()))]
)


def named(groups, previous):
    ids = lasting_ids(groups, previous, [group[0] for group in groups])
    return {member: id for group, id in zip(groups, ids, strict=True) for member in group}


@given(partitions, partitions)
def test_ids_are_distinct_and_then_stay(before, after):
    ids = named(after, named(before, {}))
    assert len(set(ids.values())) == len(after)
    assert named(after, ids) == ids


def test_the_larger_part_of_a_split_keeps_the_id():
    whole = named([["a", "b", "c"]], {})
    parts = named([["a"], ["b", "c"]], whole)
    assert parts["b"] == whole["b"] != parts["a"]


@given(partitions, st.dictionaries(st.sampled_from("abcdefghij"), st.sampled_from("xyz")))
def test_pins_alone_decide_which_pinned_photos_share_a_stack(stacks, pins):
    regrouped = pinned(stacks, pins)
    assert sorted(id for stack in regrouped for id in stack) == sorted(id for stack in stacks for id in stack)
    found = [{pins[id] for id in stack if id in pins} for stack in regrouped]
    assert all(len(each) <= 1 for each in found)
    assert sum(map(len, found)) == len(set().union(*found))
