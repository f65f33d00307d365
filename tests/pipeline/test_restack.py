import pytest

from bridge.errors import CullbridgeError
from bridge.library import Marks, mark, undo
from bridge.pipeline.changes import restack
from bridge.pipeline.changes.arrivals import add_files
from tests.support.shoots import culled, frame, shoot, snapshot


@pytest.fixture
def folder(tmp_path):
    return shoot(tmp_path, ["coffee", "chelsea"])


def stacks(verdicts):
    ids = {verdict.stack for verdict in verdicts.values()}
    return sorted(sorted(name for name in verdicts if verdicts[name].stack == id) for id in ids)


def test_a_split_outlasts_reruns_and_arrivals(session, folder):
    first = culled(session, folder)
    restack.split_stack(session, [first["coffee2"].photo])
    list(add_files(session, folder, [frame(folder / "coffee3.jpg", second=3, shift=3)]))
    before = snapshot(folder)
    after = culled(session, folder, recull=True)
    assert stacks(after)[1:] == [["coffee0", "coffee1"], ["coffee2", "coffee3"]]
    assert after["coffee0"].stack == first["coffee0"].stack
    assert snapshot(folder) == before


def test_a_merge_and_a_chosen_leader_outlast_reruns(session, folder):
    first = culled(session, folder)
    restack.merge_stacks(session, [first["coffee0"].photo, first["chelsea0"].photo])
    restack.choose_leader(session, first["coffee2"].photo)
    after = culled(session, folder)
    assert len(stacks(after)) == 1
    assert (after["coffee2"].rank, after["coffee2"].bucket) == (1, "keep")


def test_each_change_can_be_taken_back(session, folder):
    first = culled(session, folder)
    changes = [
        restack.split_stack(session, [first["coffee0"].photo]),
        restack.choose_leader(session, first["coffee2"].photo),
    ]
    for change in reversed(changes):
        change.undo(session)
    restored = snapshot(folder)
    assert culled(session, folder, recull=True) == first
    assert snapshot(folder) == restored


def test_an_unknown_photo_is_refused(session):
    with pytest.raises(CullbridgeError):
        restack.merge_stacks(session, ["nothing"])


def test_a_photo_can_be_marked_after_its_cull_was_undone(session, folder):
    culled(session, folder)
    photo = list(undo(session, [folder]))[-1].photo
    (marked,) = mark(session, [photo], Marks(stars=5))
    assert marked.photo.own_marks.stars == 5 and len(list(folder.glob("*.xmp"))) == 1
