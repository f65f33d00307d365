import shutil
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from bridge.capture.selection import Candidate, select, shortlist
from tests.support.shoots import cullbridge, frame, rate, rows, shoot, snapshot


def pictures(faces, count, merit=0.5):
    return [Candidate(f"{faces}-{n}", f"{faces}-{n}", faces, (merit + n / 1000,)) for n in range(count)]


def sizes(chosen):
    return Counter(min(one.faces, 3) for one in chosen)


def test_the_classes_are_equal_however_good_one_of_them_is():
    chosen = select(pictures(1, 40, 0.9) + pictures(2, 20) + pictures(5, 9, 0.1) + pictures(0, 9, 1), 24)
    assert sizes(chosen) == {1: 8, 2: 8, 3: 8}
    assert {one.photo for one in chosen if one.faces == 1} == {f"1-{n}" for n in range(32, 40)}


def test_the_scarcest_class_has_first_call_on_a_burst():
    shared = [Candidate("trio", "burst", 3, (0.9,)), Candidate("single", "burst", 1, (0.2,))]
    chosen = select(shared + pictures(3, 4) + pictures(2, 3), 3)
    assert "single" in {one.photo for one in chosen} and sizes(chosen) == {1: 1, 2: 1, 3: 1}


def test_a_class_that_runs_out_is_topped_up_evenly_and_pictures_without_faces_come_last():
    people = pictures(1, 12) + pictures(2, 12) + pictures(3, 2)
    assert sizes(select(people + pictures(0, 9, 1), 24)) == {1: 11, 2: 11, 3: 2}
    assert sizes(select(people + pictures(0, 9, 1), 30)) == {1: 12, 2: 12, 3: 2, 0: 4}


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5), st.floats(0, 1))), st.integers(1, 15), st.randoms())
def test_one_from_a_burst_and_as_many_as_there_can_be_in_any_order(drawn, count, random):
    pool = [Candidate(str(n), str(group), faces, (merit,)) for n, (group, faces, merit) in enumerate(drawn)]
    chosen = select(pool, count)
    assert len({one.group for one in chosen}) == len(chosen) == min(count, len({one.group for one in pool}))
    assert select(random.sample(pool, len(pool)), count) == chosen
    hopeful = []
    for one in pool:
        hopeful = shortlist([*hopeful, one], count)
    assert set(chosen) <= set(hopeful) and len(hopeful) <= 4 * count


def test_the_verb_writes_no_sidecar_copies_safely_and_obeys_the_photographer(tmp_path):
    folder, copies = shoot(tmp_path / "shoot", frames=2), tmp_path / "copies"
    frame(folder / "ruined.jpg", "rocket", 900, blur=12)
    copies.mkdir()
    shutil.copy(folder / "ruined.jpg", copies / "astronaut0.jpg")
    before = snapshot(folder)
    chosen = rows(cullbridge("select", folder, "--json", "--copy", copies, "--workers", 1))
    assert snapshot(folder) == before
    assert len(chosen) == len({row["stack"] for row in chosen}) == 3
    assert "reject" not in {row["bucket"] for row in chosen}
    assert (copies / "astronaut0.jpg").read_bytes() == (folder / "ruined.jpg").read_bytes()
    assert {path.read_bytes() for path in copies.iterdir()} >= {(folder / row["path"]).read_bytes() for row in chosen}

    assert "astronaut" in cullbridge("select", folder, "--count", 1).stdout  # the only one with a face
    cullbridge("cull", folder)
    for sidecar in folder.glob("astronaut*.xmp"):
        rate(sidecar, -1)
    assert "astronaut" not in cullbridge("select", folder).stdout
