"""What is worked out again when a culled shoot changes, and where."""

from collections import Counter

import pytest

from bridge import library
from bridge.errors import CullbridgeError
from tests.support.shoots import culled, frame, shoot


def test_workers_give_the_verdicts_that_one_process_gives(session, tmp_path, monkeypatch):
    folder = shoot(tmp_path, ["coffee", "chelsea"], frames=2)
    alone = culled(session, folder, dry_run=True)
    session.store.database.run("DELETE FROM drafts")
    monkeypatch.setattr("bridge.pipeline.tasks.WORTH_WORKERS", 0)
    monkeypatch.setattr("bridge.pipeline.tasks.STACKS_A_TASK", 1)
    for step in ("closer_look.wanted", "choosing.judge.judge_stack"):
        monkeypatch.setattr(f"bridge.culling.{step}", None)  # in this process only
    with library.open_session(workers=2) as shared:
        assert culled(shared, folder, dry_run=True) == alone
        session.store.database.run("DELETE FROM drafts")
        monkeypatch.setattr("bridge.pipeline.tasks.culling_digest", lambda: "newer")
        with pytest.raises(CullbridgeError, match="another version"):
            culled(shared, folder, dry_run=True)


def test_a_split_and_a_merge_neither_stack_nor_judge_again(session, tmp_path, monkeypatch):
    first = culled(session, shoot(tmp_path, ["coffee", "chelsea"], frames=2))
    (id,) = set(session.store.photos.shoot_ids(verdict.photo for verdict in first.values()).values())
    for step in ("grouping.stacks.find_stacks", "closer_look.wanted", "choosing.judge.judge_stack"):
        monkeypatch.setattr(f"bridge.culling.{step}", None)
    halves = library.split_shoot(session, id, at=first["chelsea0"].photo)
    assert [len(session.store.photos.in_shoot(half)) for half in halves] == [2, 2]
    library.merge_shoots(session, list(halves))
    assert {photo.id: photo.verdict for photo in session.store.photos.in_shoot(id)} == {
        verdict.photo: verdict for verdict in first.values()
    }


def test_a_stack_whose_frames_go_to_two_shoots_leaves_its_id_to_one(session, tmp_path):
    for number in range(2):
        frame(tmp_path / f"{number}.jpg", second=number, shift=number)
    (stack,) = {verdict.stack for verdict in culled(session, tmp_path).values()}
    frame(tmp_path / "1.jpg", second=1, shift=1).with_suffix(".jpg.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:exif="http://ns.adobe.com/exif/1.0/"'
        ' exif:DateTimeOriginal="2031-01-01T10:00:00"/></rdf:RDF></x:xmpmeta>'
    )
    stacks = Counter(verdict.stack for verdict in culled(session, tmp_path).values())
    assert len(stacks) == 2 and stacks[stack] == 1
