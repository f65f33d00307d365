"""The real daemon, with folders that are culled on request, stopped halfway, renamed and rated from outside."""

import shutil

import pytest

from tests.support.daemon import serve, until, waiting_calls
from tests.support.shoots import SCENES, frame, rate, shoot


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home := tmp_path_factory.mktemp("home")))
        (home / "settings.toml").write_text("workers = 1")
        with serve() as daemon:
            daemon.days = iter(range(0, 10**8, 10**6))
            yield daemon


@pytest.fixture
def daemon(running, tmp_path):
    day = next(running.days)
    running.folder = tmp_path / "jobs" / "june"
    running.path = frame(running.folder / "card" / "a.jpg", second=day, blur=0.3 + day / 10**8)
    yield running
    for folder in listed(running):
        running.post("folders/remove", path=folder)


def listed(daemon):
    return {row["path"]: row["state"] for row in daemon.get("folders")["folders"]}


def open_on_the_page(daemon):
    daemon.cull(daemon.folder)
    row = daemon.photo(daemon.path)
    daemon.get(f"shoots/{row['shoot']}/tiles")
    looked = f"Looked at the sidecars in {daemon.path.parent}."
    until(lambda: looked in [job["message"] for job in daemon.get("jobs")["jobs"]])
    daemon.settle()
    return row


@pytest.mark.parametrize("level", ["card", "june", "jobs"])
def test_a_folder_renamed_under_the_open_page_is_followed(daemon, level):
    before = open_on_the_page(daemon)
    old = next(folder for folder in daemon.path.parents if folder.name == level)
    new = old.rename(old.with_name("renamed"))
    path = new / daemon.path.relative_to(old)
    after = until(lambda: daemon.photo(path))
    assert (after["id"], after["path"], after["tier"]) == (before["id"], str(path), before["tier"])
    until(lambda: listed(daemon) == {str(path.parents[1]): "added"})
    assert daemon.http.get(f"photos/{after['id']}/preview").status_code == 200


def test_a_renamed_watched_folder_is_still_watched_and_its_old_files_still_wait(daemon):
    daemon.post("folders", path=daemon.folder)
    new = daemon.folder.rename(daemon.folder.with_name("renamed"))
    until(lambda: listed(daemon) == {str(new): "watching"})
    later = frame(new / "later.jpg", "rocket")
    until(lambda: daemon.photo(later))
    assert daemon.get("folders")["folders"][0]["waiting"] == 1 and not list(new.glob("card/*.xmp"))


@pytest.mark.parametrize("route", ["folders/locate", "folders"])
def test_a_folder_moved_elsewhere_is_located_or_added_again(daemon, tmp_path, route):
    daemon.cull(daemon.folder)
    new = shutil.copytree(daemon.folder, tmp_path / "archive" / "june")
    shutil.rmtree(daemon.folder)
    assert listed(daemon) == {str(daemon.folder): "missing"}
    wrong = daemon.http.post("folders/locate", json={"path": str(daemon.folder), "to": str(tmp_path)})
    assert wrong.status_code == 400 and "none of the photos" in wrong.text
    answer = daemon.post(route, **({"path": new} if route == "folders" else {"path": daemon.folder, "to": new}))
    assert [(row["path"], row["waiting"]) for row in answer["folders"]] == [(str(new), 0)]
    assert daemon.photo(new / "card" / "a.jpg")


def test_another_shoot_with_the_same_file_names_is_not_taken_for_a_lost_folder(daemon, tmp_path):
    daemon.post("folders", path=daemon.folder)
    other = frame(tmp_path / "july" / "card" / "a.jpg", "rocket").parents[1]
    shutil.rmtree(daemon.folder)
    daemon.post("folders", path=other)
    until(lambda: listed(daemon) == {str(daemon.folder): "offline", str(other): "watching"})


def test_an_outside_rating_reaches_the_open_page_of_an_unwatched_shoot(daemon):
    open_on_the_page(daemon)
    stranger = frame(daemon.path.with_name("b.jpg"), "rocket")
    rate(daemon.path.with_name("a.jpg.xmp"), 1)
    until(lambda: daemon.photo(daemon.path)["own"]["stars"] == 1)
    daemon.settle()
    assert not daemon.photo(stranger)


def test_a_bad_file_is_listed_until_it_is_mended(daemon):
    whole = daemon.path.read_bytes()
    daemon.path.write_bytes(whole[: len(whole) // 2])
    daemon.cull(daemon.folder)
    assert [failure["path"] for failure in daemon.get("status")["failures"]] == [str(daemon.path)]
    daemon.path.write_bytes(whole)
    assert daemon.get("status")["failures"] == []


def test_a_double_click_starts_one_cull(daemon):
    shoot(daemon.folder, SCENES, frames=4, shift=7)
    first, second = (daemon.post("jobs", paths=[daemon.folder]) for _ in range(2))
    assert first["id"] == second["id"]
    daemon.finish(first)
    assert daemon.cull(daemon.folder)["id"] != first["id"]


def test_two_hundred_waiting_calls_hold_up_nothing_and_all_hear_of_a_change(daemon):
    daemon.settle()
    with waiting_calls(daemon, 200) as callers:
        assert daemon.http.get("status", timeout=30).is_success
        callers[0].setblocking(False)
        with pytest.raises(BlockingIOError):
            callers[0].recv(1)
        daemon.cull(daemon.folder)
        assert all(caller.recv(12) == b"HTTP/1.1 200" for caller in callers[1:])


def test_a_cull_that_was_stopped_is_not_finished_by_a_restart(tmp_path):
    shoot(tmp_path, SCENES, frames=6)
    with serve(tmp_path) as daemon:
        job = daemon.post("jobs", paths=[tmp_path])
        until(lambda: daemon.get(f"jobs/{job['id']}")["stage"])
        daemon.post(f"jobs/{job['id']}/cancel")
        assert daemon.finish(job)["state"] == "cancelled"
    with serve() as daemon:
        daemon.settle()
        assert daemon.get("folders")["folders"][0]["waiting"] == 24
    assert not list(tmp_path.glob("*.xmp"))
