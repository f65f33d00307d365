"""Two RAWs of a burst can have the same size and time."""

import os

import pytest

from bridge.library import open_session
from bridge.photos.scan import present
from bridge.photos.stamps import stamp
from bridge.pipeline.scan import read_records, unchanged
from bridge.store import files
from tests.support.photo_files import jpeg, raf, scene, sensor, write


@pytest.fixture
def session():
    with open_session(workers=1) as session:
        yield session


def test_a_frame_that_takes_the_name_and_the_creation_time_of_another_is_read_again(session, tmp_path, monkeypatch):
    paths = rejected, keeper = [tmp_path.resolve() / f"{number}.RAF" for number in (1, 2)]
    for number, path in enumerate(paths):
        write(path, raf(jpeg(scene(number)), sensor(number)).ljust(10**6, b"\0"))
        os.utime(path, (10**9, 10**9))
    before, _ = read_records(session, present(paths))
    assert len(list(unchanged(session.store, present(paths)))) == 2

    seen = stamp(rejected)
    rejected.unlink()
    keeper.rename(rejected)
    monkeypatch.setattr(files, "stamp", lambda _: seen)  # as on Windows, where a name keeps its creation time
    after, _ = read_records(session, present([rejected]))
    assert after[rejected].digest == before[keeper].digest != before[rejected].digest
