"""Another program saves the same sidecar at the same moment."""

import os
import subprocess
import sys
import threading
import time
from itertools import cycle

import pytest

from bridge.culling.verdict import Tier
from bridge.sidecars.disk import files
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests.support import needs
from tests.support.sidecars import change, contents, cull, packet, undo, values, verdict


@pytest.mark.parametrize("existed", [False, True])
def test_an_editor_saves_between_plan_and_write(raw, existed):
    if existed:
        raw.lightroom.write_text(packet())
    with Writer(SidecarSettings()) as writer:
        plan = writer.plan(raw.files, verdict(), None)
        raw.lightroom.write_text(packet('xmp:Rating="2"'))
        writer.apply(plan)
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["2"]
    assert values(raw.lightroom, "Label") == ["Green"]


@pytest.mark.parametrize("can_exchange", [True, False])
def test_an_editor_saves_at_the_instant_of_the_rename(raw, monkeypatch, can_exchange):
    raw.lightroom.write_text(packet())
    exchange = files.exchange

    def save_first(new, path):
        monkeypatch.setattr(files, "exchange", exchange)
        change(raw.lightroom, "xmp:Rating", "2")
        return can_exchange and exchange(new, path)

    monkeypatch.setattr(files, "exchange", save_first)
    cull(raw.files)
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["2"]


def test_of_a_save_just_before_the_swap_and_one_just_after_it_neither_is_lost(raw, monkeypatch):
    raw.lightroom.write_text(packet())
    exchange = files.exchange

    def between_two_saves(new, path):
        monkeypatch.setattr(files, "exchange", exchange)
        raw.lightroom.write_text(packet('xmp:Rating="2"'))
        if not exchange(new, path):
            pytest.skip("this disk cannot swap two files")
        raw.lightroom.write_text(packet('xmp:Rating="5"'))
        return True

    monkeypatch.setattr(files, "exchange", between_two_saves)
    cull(raw.files)
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["5"]
    assert [values(kept, "Rating") for kept in raw.file.parent.glob("*.bak")] == [["2"]]


def test_two_runs_at_once_leave_whole_sidecars_that_are_still_ours(raw, tmp_path):
    def run(tiers):
        for tier in tiers * 10:
            cull(raw.files, tier)

    threads = [threading.Thread(target=run, args=[tiers]) for tiers in (list(Tier), list(Tier)[::-1])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    undo(raw.files)
    assert set(contents(tmp_path)) <= {"a.CR2", "cullbridge.jsonl"}


def test_an_editor_saves_at_the_instant_that_undo_removes_it(raw, monkeypatch):
    stored_journal, rename = cull(raw.files).stored_journal, os.rename

    def save_first(old, new):
        monkeypatch.setattr(os, "rename", rename)
        change(raw.lightroom, "xmp:Rating", "2")
        rename(old, new)

    monkeypatch.setattr(os, "rename", save_first)
    assert not undo(raw.files, stored_journal).problems
    assert values(raw.lightroom, "Rating") == ["2"] and not raw.darktable.exists()


@pytest.mark.parametrize("saved", [0, 200])
def test_a_save_that_has_begun_is_waited_for(raw, monkeypatch, saved):
    whole = packet('xmp:Rating="2"')
    raw.lightroom.write_text(whole[:saved])
    monkeypatch.setattr(files, "SAVE_SECONDS", 600)
    monkeypatch.setattr(time, "sleep", lambda _: raw.lightroom.write_text(whole))
    assert not cull(raw.files).problems
    assert values(raw.darktable, "Rating") == ["2"]


def test_where_files_cannot_be_swapped_a_burst_of_saves_is_waited_out(raw, monkeypatch):
    raw.lightroom.write_text(packet())
    saves = iter("25")
    monkeypatch.setattr(files, "exchange", lambda *_: False)
    monkeypatch.setattr(files, "SAVE_SECONDS", 600)
    monkeypatch.setattr(
        time, "sleep", lambda _: (stars := next(saves, 0)) and change(raw.lightroom, "xmp:Rating", stars)
    )
    assert not cull(raw.files).problems
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["5"]


def test_a_sidecar_that_windows_says_is_open_elsewhere_is_tried_again(raw, monkeypatch):
    stored_journal, rename = cull(raw.files).stored_journal, os.rename

    def in_use(*_):
        monkeypatch.setattr(os, "rename", rename)
        error = PermissionError()
        error.winerror = 32
        raise error

    monkeypatch.setattr(files, "exchange", lambda *_: False)
    monkeypatch.setattr(os, "rename", in_use)
    assert not cull(raw.files, Tier.REJECT, stored_journal).problems
    assert values(raw.lightroom, "Rating") == ["1"] and len(contents(raw.file.parent)) == 4


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("moment", ["before", "after"])
def test_where_files_cannot_be_swapped_a_save_at_the_last_instant_is_seen(raw, monkeypatch, moment, in_place):
    raw.lightroom.write_text(packet('odd:mask="1"'))
    rename, saved = os.rename, raw.lightroom if in_place else raw.file.with_name("saved")

    def with_a_save(old, new):
        monkeypatch.setattr(os, "rename", rename)
        if moment == "after":
            rename(old, new)
        saved.write_text(packet('xmp:Rating="2"'))
        saved.replace(raw.lightroom)
        if moment == "before":
            rename(old, new)

    monkeypatch.setattr(files, "exchange", lambda *_: False)
    monkeypatch.setattr(os, "rename", with_a_save)
    assert not cull(raw.files).problems
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["2"]
    assert [values(kept, "mask") for kept in raw.file.parent.glob("*.bak")] == [["1"]] * (moment == "after")


def test_a_sidecar_that_a_crash_left_aside_comes_back(raw, monkeypatch):
    raw.lightroom.write_text(packet('xmp:Rating="2" odd:mask="1"'))
    with monkeypatch.context() as killed:
        killed.setattr(files, "exchange", lambda *_: False)
        killed.setattr(os, "getpid", lambda: 999_999_999)
        killed.setattr(files, "rename_if_free", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            cull(raw.files)
    assert not raw.lightroom.exists()
    assert not cull(raw.files).problems
    assert values(raw.lightroom, "mask") == ["1"] and values(raw.darktable, "Rating") == ["2"]
    assert len(contents(raw.file.parent)) == 4


def test_exiftool_loses_no_keyword_while_we_keep_rewriting(raw):
    raw.lightroom.write_text(packet('odd:kept="1"'))
    words = [f"word{number}" for number in range(60)]
    orders = "".join(f"-q\n-overwrite_original\n-XMP:Subject+={word}\n{raw.lightroom}\n-execute\n" for word in words)
    (listed := raw.file.with_name("orders.txt")).write_text(orders, "utf-8")
    stored_journal, tiers = None, cycle(Tier)
    with subprocess.Popen([needs.program("exiftool"), "-@", listed], stdout=subprocess.DEVNULL) as exiftool:
        while exiftool.poll() is None:
            stored_journal = cull(raw.files, next(tiers), stored_journal).stored_journal
            time.sleep(0.01)
    assert not cull(raw.files, stored_journal=stored_journal).problems
    assert values(raw.lightroom, "subject") == words and values(raw.darktable, "subject") == sorted(words)
    assert values(raw.lightroom, "kept") == ["1"]
