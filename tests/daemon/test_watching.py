"""The real daemon, watching real folders."""

import os
import shutil

import pytest

from tests.support.daemon import serve, until
from tests.support.shoots import cullbridge, frame, rate, rows, shoot, snapshot


def sidecar(photo):
    return photo.with_name(f"{photo.name}.xmp")


@pytest.fixture(scope="module", params=["watching", "polling"])
def running(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "settings.toml").write_text(f"workers = 1\n[daemon]\npoll = {str(request.param == 'polling').lower()}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home))
        with serve() as daemon:
            daemon.home, daemon.mode, daemon.days = home, request.param, iter(range(0, 10**8, 10**6))
            yield daemon


@pytest.fixture
def daemon(running, tmp_path, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(running.home))
    running.folder = tmp_path / "in 100% $(é) 写真"
    running.folder.mkdir()
    day = next(running.days)
    # The same picture is the same photo, so each test needs pictures of its own.
    running.frame = lambda path, scene="coffee", second=0, blur=0: frame(
        path, scene, day + second, second % 20, blur + 0.3 + day / 10**8
    )
    yield running
    running.http.post("folders/remove", json={"path": str(running.folder)})


def watch(daemon):
    assert {"path": str(daemon.folder), "state": daemon.mode}.items() <= next(
        row for row in daemon.post("folders", path=daemon.folder)["folders"] if row["path"] == str(daemon.folder)
    ).items()


def test_a_new_photo_changes_only_its_own_stack(daemon):
    watch(daemon)
    soft = daemon.frame(daemon.folder / "card" / "a.jpg", blur=1.5)
    other = daemon.frame(daemon.folder / "card" / "z.jpg", "chelsea", 200)
    first = until(lambda: daemon.photo(other) and daemon.photo(soft))
    daemon.settle()
    cursor, untouched = daemon.get("changes")["cursor"], sidecar(other).stat().st_mtime_ns
    sharp = daemon.frame(daemon.folder / "card" / "b.jpg", second=1)
    assert until(lambda: daemon.photo(sharp))["stack"] == first["stack"]
    daemon.settle()
    changed = daemon.get("changes", cursor=cursor)
    assert {row["path"]: row["rank"] for row in changed["photos"]} == {str(sharp): 1, str(soft): 2}
    assert sidecar(other).stat().st_mtime_ns == untouched
    assert daemon.get("changes", cursor=changed["cursor"])["photos"] == []  # its own writes set nothing off


def test_a_file_copied_in_two_parts_is_judged_once_when_whole(daemon, tmp_path):
    watch(daemon)
    data, path = daemon.frame(tmp_path / "source.jpg").read_bytes(), daemon.folder / "slow.jpg"
    cursor = daemon.get("changes")["cursor"]
    path.write_bytes(data[: len(data) // 2])
    until(lambda: str(path) in [failure["path"] for failure in daemon.get("status")["failures"]])
    assert not sidecar(path).exists()
    with path.open("ab") as file:
        file.write(data[len(data) // 2 :])
    until(lambda: daemon.photo(path))
    daemon.settle()
    assert len(daemon.get("changes", cursor=cursor)["photos"]) == 1
    assert daemon.get("status")["failures"] == []


def test_renames_and_deletions_are_followed(daemon):
    watch(daemon)
    path = daemon.frame(daemon.folder / "old" / "a.jpg")
    before = until(lambda: daemon.photo(path))
    path.parent.rename(daemon.folder / "new")
    moved = daemon.folder / "new" / "a.jpg"
    after = until(lambda: daemon.photo(moved))
    assert (after["id"], after["stack"], after["files"]) == (before["id"], before["stack"], [str(moved)])
    moved.unlink()
    until(lambda: not daemon.photo(moved))


def test_a_changed_rating_becomes_a_correction(daemon):
    watch(daemon)
    path = daemon.frame(daemon.folder / "a.jpg")
    ours = until(lambda: daemon.photo(path))
    rate(sidecar(path), 2 if ours["stars"] != 2 else 5)
    (correction,) = until(lambda: daemon.get("corrections")["corrections"])
    assert (correction["path"], correction["ours"]) == (str(path), ours["tier"])
    assert until(lambda: daemon.photo(path)["own"]["stars"]) == correction["stars"] != ours["stars"]


def test_what_was_there_before_waits_for_a_request(daemon):
    old = daemon.frame(daemon.folder / "2019" / "old.jpg")
    watch(daemon)
    old.parent.rename(daemon.folder / "2019 renamed")
    old = daemon.folder / "2019 renamed" / "old.jpg"
    new = daemon.frame(daemon.folder / "new.jpg", "rocket", 500)
    until(lambda: daemon.photo(new))
    daemon.settle()
    old.write_bytes(old.read_bytes() + b"saved by an editor")
    daemon.settle()
    assert not sidecar(old).exists()
    daemon.cull(old)
    assert sidecar(old).exists()


def test_undo_on_the_command_line_is_not_culled_again(daemon):
    watch(daemon)
    path = daemon.frame(daemon.folder / "a.jpg")
    until(lambda: daemon.photo(path))
    assert cullbridge("undo", daemon.folder).returncode == 0
    path.touch()
    daemon.settle()
    assert list(daemon.folder.iterdir()) == [path]
    assert daemon.post("photos", paths=[path])["photos"][0]["undone"]


def test_a_drive_that_comes_back_is_watched_again(daemon, tmp_path):
    watch(daemon)
    known = daemon.frame(daemon.folder / "a.jpg")
    before = until(lambda: daemon.photo(known))
    daemon.folder.rename(tmp_path / "unplugged")
    until(lambda: "offline" in [folder["state"] for folder in daemon.get("folders")["folders"]])
    daemon.frame(tmp_path / "unplugged" / "meanwhile.jpg", "rocket", 300)
    (tmp_path / "unplugged").rename(daemon.folder)
    until(lambda: daemon.photo(daemon.folder / "meanwhile.jpg"))
    later = daemon.frame(daemon.folder / "later.jpg", "chelsea", 600)
    until(lambda: daemon.photo(later))
    assert daemon.photo(known) == before


def test_it_catches_up_and_agrees_with_the_command_line(tmp_path, monkeypatch):
    folder = tmp_path / "watched"
    old = frame(folder / "old.jpg", "rocket", -900)
    with serve(folder):
        pass
    shoot(folder / "card", frames=4)
    shutil.copytree(folder / "card", tmp_path / "copy")
    with serve() as daemon:
        photos = sorted((folder / "card").glob("*.jpg"))
        until(lambda: all(map(daemon.photo, photos)))
        assert "backlog" in [job["kind"] for job in daemon.get("jobs")["jobs"]]
        daemon.settle()
        theirs = [daemon.photo(path) for path in photos]
        before = snapshot(folder)
        assert cullbridge("cull", folder / "card").returncode == 0
        assert snapshot(folder) == before
    assert not sidecar(old).exists()
    monkeypatch.setenv("CULLBRIDGE_HOME", str(tmp_path / "another home"))
    ours = rows(cullbridge("cull", tmp_path / "copy", "--json"))
    fields = ("id", "rank", "tier", "score", "reasons")
    assert [[row[field] for field in fields] for row in theirs] == [[row[field] for field in fields] for row in ours]
    # A stack keeps its id as it grows, so the id depends on which frame the daemon judged first.
    pairs = {(one["stack"], other["stack"]) for one, other in zip(theirs, ours, strict=True)}
    assert len(pairs) == len(dict(pairs)) == len({row["stack"] for row in ours}) == 3


def test_a_lone_photo_overtakes_a_backlog_which_can_be_cancelled(tmp_path, home):
    (home / "settings.toml").write_text("workers = 1")
    watched = tmp_path / "watched"
    watched.mkdir()
    for number in range(150):
        frame(tmp_path / "card" / f"{number}.jpg", "astronaut", number, number % 20, 0.3 + number / 100)
    with serve(watched) as daemon:
        (tmp_path / "card").rename(watched / "card")
        job = until(lambda: next((job for job in daemon.get("status")["jobs"] if job["total"] > 50), None))
        lone = frame(watched / "lone.jpg", "rocket", 5000)
        until(sidecar(lone).exists)
        assert daemon.post(f"jobs/{job['id']}/cancel")["state"] == "running"
        assert daemon.finish(job)["state"] == "cancelled"
        assert daemon.get("folders")["folders"][0]["waiting"] > 50


def test_a_sidecar_that_could_not_be_written_is_tried_again_unasked(daemon, tmp_path):
    watch(daemon)
    photo, elsewhere = daemon.folder / "a.jpg", tmp_path / "unplugged" / "a.xmp"
    sidecar(photo).symlink_to(elsewhere)
    daemon.frame(photo)
    until(lambda: str(photo) in [failure["path"] for failure in daemon.get("status")["failures"]])
    elsewhere.parent.mkdir()  # outside the watched folder, so no event tells of it
    elsewhere.touch()
    until(lambda: daemon.photo(photo))
    assert "Rating" in elsewhere.read_text("utf-8")


def test_a_frame_renamed_over_one_of_its_size_and_time_is_followed(daemon, tmp_path):
    watch(daemon)
    old, kept = paths = daemon.folder / "a.jpg", daemon.folder / "b.jpg"
    for path, scene, second in zip(paths, ("coffee", "chelsea"), (0, 200), strict=True):
        made = daemon.frame(tmp_path / path.name, scene, second)
        made.write_bytes(made.read_bytes().ljust(10**6, b"\0"))
        os.utime(made, (10**9, 10**9))
        made.rename(path)
    id = until(lambda: daemon.photo(old) and daemon.photo(kept))["id"]
    daemon.settle()
    kept.replace(old)
    assert until(lambda: (daemon.photo(old) or {}).get("id") == id)
