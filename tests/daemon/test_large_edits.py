"""Edits of many photos, with the limits lowered so that a few count as many."""

import re
from contextlib import closing

import pytest

from bridge import library
from bridge.daemon.instance import Address
from bridge.daemon.service import Daemon
from bridge.store.corrections import photo_state
from tests.support.daemon import until
from tests.support.shoots import frame, rate, shoot


@pytest.fixture
def session():
    with library.open_session(workers=1) as session:
        yield session


@pytest.fixture
def photos(session, tmp_path, monkeypatch):
    monkeypatch.setattr("bridge.daemon.service.FEW_WRITES", 0)
    monkeypatch.setattr("bridge.pipeline.cull._WORTH_WAITING_FOR", 0)
    return [outcome.photo for outcome in library.cull(session, [shoot(tmp_path / "job", frames=1)])]


def daemon_of(session):
    return closing(Daemon(session, Address(0, "token")))


def test_what_happens_while_the_watch_is_paused_is_caught_up_with(session, photos, tmp_path):
    folder, store = tmp_path / "job", session.store
    with daemon_of(session) as daemon:
        daemon.watch(folder)
        until(lambda: not daemon.intake.busy)
        with daemon.urgent() as editing, editing.while_writing(photos):
            daemon.tend()
            assert daemon.watches[folder].pauses == 1
            assert daemon.state_of(daemon.folders.all()[0]) == "watching"
            rate(folder / "coffee0.jpg.xmp", 2)
            frame(folder / "during.jpg", "rocket", 900)
        until((folder / "during.jpg.xmp").exists)
        until(lambda: 2 in [photo_state(one).marks.stars for one in store.photos.in_shoot(photos[0].shoot)])
        until(lambda: not daemon.intake.busy)
        frame(folder / "after.jpg", "rocket", 1200, shift=9)
        until((folder / "after.jpg.xmp").exists)


def test_a_cameras_folder_is_never_paused(session, photos, tmp_path):
    with daemon_of(session) as daemon:
        daemon.watch(tmp_path / "job", live=True)
        with daemon.urgent() as editing, editing.while_writing(photos):
            assert not daemon.watches[tmp_path / "job"].pauses


def test_sidecars_that_a_quota_left_unwritten_are_written_at_the_next_start(session, photos, tmp_path):
    def keepers():
        return [path for path in (tmp_path / "job").glob("*.xmp") if re.search(b'Rating="[45]"', path.read_bytes())]

    with daemon_of(session) as daemon:
        daemon.jobs.stopping = True  # as if it were killed before the writing began
        library.set_quota(daemon.intake.for_edits(session), photos[0].shoot, 0)
    assert keepers()
    with daemon_of(session) as daemon:
        daemon.start([])
        until(lambda: not session.store.documents("unwritten").all())
    assert not keepers()
