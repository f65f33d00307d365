"""A library is taken in parts, and nothing may depend on where they were cut."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.grouping.chapters import ChapterSettings
from bridge.library import Keep, analysed, follow
from bridge.photos.metadata.record import Metadata
from bridge.photos.scan import present
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.scan import file_state, gather
from bridge.pipeline.shoots import batches
from bridge.pipeline.shoots.membership import into_shoots
from bridge.pipeline.undo import undo
from bridge.settings import Settings
from bridge.store.files import KnownFile
from bridge.store.store import Store
from tests.support.shoots import SCENES, culled, frame, keepers, shoot, snapshot

HOUR = 3600


def shoots_in(session, parts):
    found = []
    for part in parts:
        found += (sorted(one.files for one in each) for each in into_shoots(session, gather(session, part.files)[0]))
    return found


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("ab"), st.sampled_from("12345"), st.sampled_from(["jpg", "nef"])),
        st.tuples(st.integers(0, 25), st.sampled_from([0, 5, 10, 20, 30, 31, 50]), st.sampled_from(["One", "Two"])),
        max_size=12,
    )
)
def test_parts_hold_the_photos_and_shoots_of_the_whole(session, tmp_path_factory, files):
    root = tmp_path_factory.mktemp("library")
    session = replace(session, settings=Settings(chapters=ChapterSettings(clock_offsets={"Two": 10 * HOUR})))
    for (folder, name, ending), (digest, hour, camera) in files.items():
        path = root / folder / f"{name}.{ending}"
        path.parent.mkdir(exist_ok=True)
        path.touch()
        record = Metadata(str(digest), "raw" if ending == "nef" else "jpeg", model=camera, taken=(100 + hour) * HOUR)
        session.store.files.put([(KnownFile(str(path), file_state(*present([path])), record), [])])
    (whole,) = batches.parts(session, [root])
    with patch.object(batches, "FILES_A_PART", 1):
        assert shoots_in(session, batches.parts(session, [root])) == shoots_in(session, [whole])


@pytest.fixture
def weddings(tmp_path):
    for day, scene in enumerate(SCENES):
        shoot(tmp_path / "library" / scene, [scene], frames=2, start=day * 24 * HOUR)
    return tmp_path / "library"


def test_small_shoots_share_a_part_and_a_file_without_a_time_stays_with_its_folder(session, weddings, monkeypatch):
    (weddings / "chelsea" / "unreadable.jpg").touch()
    monkeypatch.setattr(batches, "FILES_A_PART", 4)
    folders = [[file.path.parent.name for file in part.files] for part in batches.parts(session, [weddings])]
    assert folders == [["astronaut"] * 2 + ["coffee"] * 2, ["chelsea"] * 3, ["rocket"] * 2]


def test_a_cull_in_parts_gives_the_same_verdicts_and_undo_takes_it_back(session, weddings, tmp_path, monkeypatch):
    with Store(tmp_path / "another home") as store:
        whole = culled(replace(session, store=store), weddings, keep=Keep(3), dry_run=True)
    before = snapshot(weddings)
    monkeypatch.setattr(batches, "FILES_A_PART", 1)
    assert culled(session, weddings, keep=Keep(3)) == whole and len(keepers(whole)) == 3
    assert not any(outcome.failures for outcome in undo(session, [weddings]))
    assert snapshot(weddings) == before


def test_a_folder_is_not_listed_again_for_each_of_its_shoots(session, tmp_path):
    listed, real = [], os.listdir
    for day in range(12):
        frame(tmp_path / f"{day}.jpg", second=day * 24 * HOUR, shift=day)
    with patch("os.listdir", lambda path: listed.append(Path(path)) or real(path)):
        assert keepers(culled(session, tmp_path)) and not keepers(culled(session, tmp_path, keep=Keep(0)))
    assert 0 < listed.count(tmp_path) < 12


def test_only_the_photos_that_left_are_gone(session, weddings, monkeypatch):
    monkeypatch.setattr(batches, "FILES_A_PART", 1)
    culled(session, weddings)
    shutil.rmtree(weddings / "coffee")
    culled(session, weddings)
    entries = session.store.photos.since(0, 100)
    assert {Path(entry.capture.path).stem for entry in entries if entry.gone} == {"coffee0", "coffee1"}


def test_reading_a_culled_library_gives_what_a_scan_would_whatever_has_changed(session, weddings, monkeypatch):
    def whole(parts):
        parts = list(parts)
        return [one for captures, _ in parts for one in captures], [one for _, failures in parts for one in failures]

    def is_scanned(*roots):
        with patch.object(Analyser, "parts", autospec=True, side_effect=Analyser.parts) as scan:
            found = whole(analysed(session, roots))
        assert found == whole(Analyser(session).parts(roots))
        return scan.called

    monkeypatch.setattr(batches, "FILES_A_PART", 2)
    one, other, spare = (weddings / "coffee" / f"coffee{number}.jpg" for number in range(3))
    assert is_scanned(weddings)
    culled(session, weddings)
    assert not is_scanned(weddings) and not is_scanned(weddings / "coffee")
    spare.write_bytes(b"no photo")
    assert not is_scanned(weddings)

    def swap_names():
        for old, new in ((one, spare), (other, one), (spare, other)):
            old.replace(new)
        follow(session, [one, other])

    for change in (swap_names, lambda: shutil.copy(one, spare), lambda: frame(spare, shift=9), other.unlink):
        change()
        assert is_scanned(weddings)
        culled(session, weddings)
        assert not is_scanned(weddings)
