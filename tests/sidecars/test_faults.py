import errno
import os
import stat
import time

import pytest

from bridge.culling.verdict import Tier
from bridge.errors import CullbridgeError
from bridge.photos.metadata.read import read_record
from bridge.sidecars import sources
from bridge.sidecars.disk import files
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import state_of
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from bridge.sidecars.xmp.parsing import MAX_BYTES, MAX_NODES
from tests.support.sidecars import (
    IMPORTED,
    applied,
    array,
    change,
    contents,
    cull,
    packet,
    photo,
    shown,
    undo,
    values,
    verdict,
)

THEIRS = packet('xmp:Label="Blue"', array("dc:subject", "Größe"))
ENTITY = '<!DOCTYPE x [<!ENTITY e "5">]>' + packet('xmp:Rating="&e;"')


@pytest.mark.parametrize(
    "data",
    [
        THEIRS.encode("utf-8-sig"),
        THEIRS.encode("utf-16"),
        ('<?xml version="1.0" encoding="UTF-16"?>' + THEIRS).encode("utf-16-be"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + THEIRS).encode("latin-1"),
        THEIRS.replace("\n", "\r\n").encode(),
        THEIRS.replace('"', "'").encode(),
        THEIRS.replace("xmp:", "xap:").replace("xmlns:xmp=", "xmlns:xap=").encode(),
        ('\n<?xml version="1.0"?>' + THEIRS + "\0\0").encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "latin-1", "crlf", "apostrophes", "old-prefix", "padded"],
)
def test_sidecars_as_programs_save_them(raw, data):
    raw.lightroom.write_bytes(data)
    done = cull(raw.files)
    assert [values(raw.lightroom, name) for name in ("Rating", "Label", "subject")] == [["4"], ["Blue"], ["Größe"]]
    undo(raw.files, done.stored_journal)
    assert raw.lightroom.read_bytes() == data


def test_an_empty_sidecar_is_filled_and_emptied_again(raw):
    raw.lightroom.touch()
    done = cull(raw.files)
    assert values(raw.lightroom, "Rating") == ["4"]
    undo(raw.files, done.stored_journal)
    assert raw.lightroom.read_bytes() == b""


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: THEIRS.encode()[:-40], "not valid XML"),
        (lambda: b"<html/>", "not XMP"),
        (ENTITY.encode, "entities"),
        (lambda: ENTITY.encode("utf-16"), "entities"),
        (lambda: packet(body="<odd:a>" * 300 + "</odd:a>" * 300).encode(), "256 levels"),
        (lambda: packet(body="<a/>" * MAX_NODES).encode(), "tags and attributes"),
        (lambda: b" " * (MAX_BYTES + 1), "larger than 32 MB"),
        (lambda: packet('xmlns:c="urn:cullbridge:xmp/" c:Version="3"').encode(), "newer Cullbridge"),
    ],
)
def test_a_sidecar_that_cannot_be_read_is_left_and_reported(raw, make, cause):
    raw.lightroom.write_bytes(make())
    done = cull(raw.files)
    assert [(problem.path, cause in problem.cause) for problem in done.problems] == [(raw.lightroom, True)]
    assert not Writer(SidecarSettings()).is_current(raw.files, verdict(), done.stored_journal)
    undo(raw.files, done.stored_journal)
    assert raw.lightroom.read_bytes() == make()


def test_a_newer_journal_is_refused(raw):
    with pytest.raises(CullbridgeError, match="newer"):
        cull(raw.files, stored_journal={"version": 3})


def test_permissions_and_links_are_kept(raw, tmp_path):
    real = tmp_path / "elsewhere.txt"
    real.write_text(packet())
    real.chmod(0o640)
    raw.lightroom.symlink_to(real)
    cull(raw.files)
    assert raw.lightroom.is_symlink() and values(real, "Rating") == ["4"]
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_read_only_files_broken_links_and_folders_are_left(raw, tmp_path):
    raw.lightroom.write_text(packet())
    raw.lightroom.chmod(0o444)
    raw.darktable.symlink_to(tmp_path / "gone")
    (tmp_path / "a.JPG.xmp").mkdir()
    done = cull([raw.file, photo(tmp_path / "a.JPG")])
    assert {problem.cause for problem in done.problems} == {
        "not written: it is read-only",
        "left alone: it is a link to a file that is missing",
        "left alone: it is not a file",
    }
    assert raw.lightroom.read_text() == packet() and not done.changes


def test_a_photo_that_has_gone_gets_no_sidecar(raw, tmp_path):
    raw.file.unlink()
    assert [problem.path for problem in cull(raw.files).problems] == raw.files
    assert not contents(tmp_path)


def test_a_full_disk_leaves_everything_as_it_was(raw, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    raw.lightroom.write_text(THEIRS, "utf-8")
    before = contents(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        done = cull(raw.files)
    assert ["no space left" in problem.cause for problem in done.problems] == [True, True]
    assert contents(tmp_path).items() >= before.items() and not raw.darktable.exists()
    assert len(cull(raw.files, stored_journal=done.stored_journal).changes) == 2


def test_a_kill_between_journal_and_write(raw):
    raw.darktable.write_text(packet(IMPORTED))
    journal = Writer(SidecarSettings()).plan(raw.files, verdict(), None).stored_journal
    assert not undo(raw.files, journal).changes
    cull(raw.files, stored_journal=journal)
    assert values(raw.darktable, "Rating") == ["4"]
    undo(raw.files, journal)  # killed again, before the second commit
    assert raw.darktable.read_text() == packet(IMPORTED)


def test_a_kill_between_undo_and_its_commit(raw):
    raw.darktable.write_text(packet(IMPORTED))
    stored_journal = cull(raw.files).stored_journal
    undo(raw.files, stored_journal)
    assert len(cull(raw.files, stored_journal=stored_journal).changes) == 2
    assert values(raw.darktable, "Rating") == ["4"]


def test_undo_after_the_folder_was_renamed(tmp_path):
    file = photo(tmp_path / "card" / "a.CR2")
    file.with_suffix(".xmp").write_text(THEIRS, "utf-8")
    before, stored_journal = contents(file.parent), cull([file]).stored_journal
    folder = file.parent.rename(tmp_path / "wedding")
    undo([folder / "a.CR2"], cull([folder / "a.CR2"], stored_journal=stored_journal).stored_journal)
    assert contents(folder) == before


def test_temporaries_of_dead_processes_are_swept(raw, tmp_path):
    dead, alive = (tmp_path / f".{pid}-ab{files.TEMPORARY}" for pid in (999_999_999, os.getppid()))
    dead.touch()
    alive.touch()
    cull(raw.files)
    assert (dead.exists(), alive.exists()) == (False, True)


@pytest.mark.parametrize("full", [False, True])
def test_the_journal_says_written_only_once_a_sidecar_is_there(tmp_path, monkeypatch, full):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    if full:
        monkeypatch.setattr(files, "swap", refuse)
    with Writer(SidecarSettings()) as writer:
        plan = writer.plan([photo(tmp_path / "a.jpg")], verdict(), None)
        assert not state_of(plan.stored_journal).culled
        assert state_of(writer.apply(plan).stored_journal).culled is not full


def test_the_zeros_that_a_power_cut_leaves_are_filled_again(raw):
    stored_journal = cull(raw.files).stored_journal
    raw.lightroom.write_bytes(bytes(1400))
    assert not cull(raw.files, stored_journal=stored_journal).problems
    assert values(raw.lightroom, "Rating") == ["4"]


def test_whatever_holds_their_work_is_flushed_to_disk(raw, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", flushed.append)
    stored_journal = cull(raw.files, Tier.LIKELY, cull(raw.files).stored_journal).stored_journal
    assert not flushed
    change(raw.lightroom, "odd:mask", "1")
    stored_journal = cull(raw.files, Tier.REJECT, stored_journal).stored_journal
    assert len(flushed) == 1
    raw.darktable.unlink()
    cull(raw.files, Tier.REJECT, stored_journal, decided=Marks(5))
    assert len(flushed) == 2


def test_a_save_within_one_tick_of_a_cards_clock_is_seen(raw, monkeypatch):
    def coarse(path, **options):
        status = real(path, **options)
        return os.stat_result(status, {"st_mtime_ns": now, "st_ctime_ns": now})

    real, now = os.stat, time.time_ns() // 10**9 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: now + 10**9)
    monkeypatch.setattr(os, "stat", coarse)
    stored_journal = cull(raw.files).stored_journal
    assert not Writer(SidecarSettings()).is_current(raw.files, verdict(), stored_journal)
    monkeypatch.setattr(time, "time_ns", lambda: now + 3 * 10**9)
    assert Writer(SidecarSettings()).is_current(
        raw.files, verdict(), cull(raw.files, stored_journal=stored_journal).stored_journal
    )


@pytest.mark.parametrize("gone", ["the drive", "one sidecar"])
def test_the_journal_forgets_nothing_that_cannot_be_read_just_now(tmp_path, gone):
    files, sidecar = [photo(tmp_path / "card" / "a.CR2")], tmp_path / "card" / "a.xmp"
    sidecar.write_text(THEIRS, "utf-8")
    stored_journal, written = cull(files).stored_journal, sidecar.read_bytes()
    sidecar.parent.rename(tmp_path / "away") if gone == "the drive" else sidecar.write_bytes(written[:99])
    done = cull(files, stored_journal=stored_journal)
    assert done.problems and done.state.marks == Marks(label="blue")
    (tmp_path / "away").rename(sidecar.parent) if gone == "the drive" else sidecar.write_bytes(written)
    undo(files, done.stored_journal)
    assert sidecar.read_text("utf-8") == THEIRS


def test_a_photo_is_opened_only_when_it_has_changed_and_never_when_damaged(tmp_path, monkeypatch):
    file = photo(tmp_path / "card" / "a.jpg", xmp=packet('xmp:Label="Blue"').encode())
    stored_journal = cull([file]).stored_journal
    monkeypatch.delattr(sources, "read_inside")
    file = file.parent.rename(tmp_path / "wedding") / file.name
    assert shown(cull([file], stored_journal=stored_journal)) == Marks(4, "blue")
    with Writer(SidecarSettings()) as writer:
        applied(writer, writer.plan_undo([file], stored_journal, damaged=True))
    assert not values(file.with_name("a.jpg.xmp"), "Rating") and not file.with_name("cullbridge.jsonl").exists()


def test_a_stored_record_spares_opening_a_photo_unless_it_has_changed(tmp_path, monkeypatch):
    file = photo(tmp_path / "a.jpg", xmp=packet('xmp:Rating="2"').encode())
    writer = Writer(SidecarSettings())
    writer.expect({str(file): read_record(file)})
    with monkeypatch.context() as patch:
        patch.delattr(sources, "read_inside")
        assert shown(writer.plan([file], verdict(), None)).stars == 2
    photo(file, xmp=packet('xmp:Rating="5" odd:longer="1"').encode())
    assert shown(writer.plan([file], verdict(), None)).stars == 5


def test_one_value_may_be_as_long_as_an_editors_masks(raw):
    raw.lightroom.write_text(packet(f'crs:Table="{"x" * 12_000_000}"'))
    assert not cull(raw.files).problems
    assert len(values(raw.lightroom, "Table")[0]) == 12_000_000
