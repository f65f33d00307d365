"""The API of the real daemon, on loopback."""

import re
import shutil
import sys
from types import SimpleNamespace

import httpx
import psutil
import pytest

from bridge.daemon.http.app import create_app
from bridge.daemon.instance import Address
from bridge.store.store import Store
from tests.support.daemon import serve, until
from tests.support.shoots import cullbridge, frame, shoot


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), shoot(tmp_path_factory.mktemp("shoot"), ["coffee", "chelsea"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home))
        with serve() as daemon:
            daemon.home, daemon.folder, daemon.first = home, folder, daemon.cull(folder)
            yield daemon


@pytest.fixture
def daemon(running, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(running.home))
    return running


def refusal(response):
    assert response.json()["error"]
    return response.status_code


def test_every_api_route_needs_the_token(daemon, tmp_path):
    app = create_app(SimpleNamespace(store=Store(tmp_path), address=Address(0, "only for its list of routes")))
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert len(rules) > 10
    with httpx.Client(base_url=daemon.url, trust_env=False) as stranger:
        for rule in rules:
            path = re.sub(r"<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule.rule))
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic eDp5"}):
                    assert refusal(stranger.request(method, path, headers=headers)) == 401, rule


def test_a_photo_with_copies_in_two_folders_is_counted_once(daemon, tmp_path):
    first = frame(tmp_path / "card" / "a.jpg", "rocket", 90 * 86_400, shift=7)
    copy = shutil.copytree(first.parent, tmp_path / "disk") / "a.jpg"
    assert daemon.cull(first, copy)["message"].startswith("Culled 1 photo in 1 stack.")


@pytest.mark.skipif(sys.platform != "linux", reason="it counts the bytes that a process writes")
@pytest.mark.parametrize("body", [bytes(8 << 20), [bytes(1 << 20)] * 8], ids=["whole", "chunked"])
def test_a_strangers_body_never_reaches_the_disk(daemon, body):
    process = psutil.Process(daemon.process.pid)
    before = process.io_counters().write_chars
    assert refusal(daemon.http.post("photos", content=body, headers={"Authorization": "Bearer wrong"})) == 401
    assert process.io_counters().write_chars - before < 1 << 20


@pytest.mark.parametrize(
    "headers",
    [{"Host": "photos.example"}, {"Host": "127.0.0.1:1"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}],
)
def test_another_host_or_origin_is_refused_even_with_the_token(daemon, headers):
    assert refusal(daemon.http.get("status", headers=headers)) == 403
    assert daemon.http.get("status", headers={"Origin": daemon.url}).json()["api"] == 1


@pytest.mark.parametrize(
    ("method", "route", "content", "status"),
    [
        ("GET", "nothing", None, 404),
        ("DELETE", "status", None, 405),
        ("GET", "jobs/7", None, 404),
        ("GET", "photos/7", None, 404),
        ("GET", "changes?cursor=x", None, 400),
        ("GET", "changes?cursor=99999999999999999999", None, 400),
        ("GET", "changes?cursor=1&wait=nan", None, 400),
        ("POST", "photos", "{", 400),
        ("POST", "photos", "[]", 400),
        ("POST", "photos", '{"paths": ["relative.jpg"]}', 400),
        ("POST", "photos", '{"paths": ["/\\u0000"]}', 400),
        ("POST", "photos", '{"paths": ["/\\ud800"]}', 400),
        ("POST", "folders", '{"path": "/no/such/folder"}', 400),
        ("POST", "jobs", '{"paths": ["/no/such/folder"]}', 404),
        ("POST", "corrections", '{"photos": [{"path": "/a.jpg", "stars": 6}]}', 400),
        pytest.param("POST", "photos", "[" * 100_000, 400, id="nested"),
        pytest.param("POST", "photos", " " * (17 << 20), 413, id="huge"),
    ],
)
def test_bad_requests_get_json_and_the_right_status(daemon, method, route, content, status):
    assert refusal(daemon.http.request(method, route, content=content)) == status


def test_verdicts_come_in_the_order_asked_also_through_a_link(daemon, tmp_path):
    assert daemon.first["message"].startswith("Culled 6 photos in 2 stacks")
    (tmp_path / "link").symlink_to(daemon.folder)
    asked = [daemon.folder / "coffee1.jpg", tmp_path / "unknown.jpg", tmp_path / "link" / "chelsea0.jpg"]
    coffee, unknown, chelsea = daemon.post("photos", paths=asked)["photos"]
    assert (coffee["path"], unknown, chelsea["path"]) == (str(asked[0]), None, str(daemon.folder / "chelsea0.jpg"))
    assert daemon.get(f"photos/{coffee['id']}") == coffee
    assert coffee in daemon.get("photos", shoot=coffee["shoot"])["photos"]


def test_changes_come_in_pages(daemon):
    cursor, seen, more = 0, [], True
    while more:
        page = daemon.get("changes", cursor=cursor, limit=4)
        cursor, more, seen = page["cursor"], page["more"], seen + page["photos"]
    assert {str(path) for path in daemon.folder.glob("*.jpg")} <= {row["path"] for row in seen}
    assert daemon.get("changes", cursor=cursor, wait=0.1) == {"cursor": cursor, "more": False, "photos": []}


def test_only_photos_of_added_folders_are_served(daemon, tmp_path):
    path, cursor = frame(tmp_path / "a.jpg", "rocket", 10**6), daemon.get("changes")["cursor"]
    assert cullbridge("cull", tmp_path).returncode == 0
    (row,) = daemon.get("changes", cursor=cursor)["photos"]
    daemon.post("folders/remove", path=tmp_path)
    assert daemon.get("changes", cursor=cursor)["photos"] == []
    assert daemon.post("photos", paths=[path, daemon.folder / ".." / tmp_path.name / "a.jpg"])["photos"] == [None, None]
    assert refusal(daemon.http.get(f"photos/{row['id']}")) == 404
    assert refusal(daemon.http.get("photos", params={"shoot": row["shoot"]})) == 404


def test_a_selection_is_judged_with_the_rest_of_its_stack(daemon):
    before = daemon.photo(daemon.folder / "coffee2.jpg")
    daemon.cull(daemon.folder / "coffee2.jpg", recull=True)
    assert daemon.photo(daemon.folder / "coffee2.jpg") == before and before["stack_size"] == 3


def test_a_catalogs_marks_become_the_photographers_own(daemon):
    path = daemon.folder / "chelsea2.jpg"
    assert daemon.post("corrections", photos=[{"path": path, "stars": 5}, {"path": "/not/yet.jpg"}])["culled"] == 1
    assert daemon.photo(path)["own"]["stars"] == 5
    assert [(row["path"], row["stars"]) for row in daemon.get("corrections")["corrections"]] == [(str(path), 5)]


def test_follow_and_undo_jobs(daemon, tmp_path):
    copy = shutil.copy(daemon.folder / "coffee0.jpg", tmp_path / "imported.jpg")
    assert daemon.finish(daemon.post("jobs", kind="follow", paths=[copy]))["state"] == "done"
    assert daemon.photo(copy)["id"] == daemon.photo(daemon.folder / "coffee0.jpg")["id"]
    assert "Removed 1 sidecar" in daemon.finish(daemon.post("jobs", kind="undo", paths=[tmp_path]))["message"]
    daemon.cull(daemon.folder)


def test_a_job_shows_progress_and_can_be_cancelled(daemon, tmp_path):
    for number in range(60):
        frame(tmp_path / f"{number}.jpg", "astronaut", 10**7 + number, number % 20, number / 100)
    job = daemon.post("jobs", paths=[tmp_path])
    assert until(lambda: (now := daemon.get(f"jobs/{job['id']}"))["stage"] == "analysing" and now)["total"] > 30
    daemon.post(f"jobs/{job['id']}/cancel")
    assert daemon.finish(job)["state"] == "cancelled"
    assert not list(tmp_path.glob("*.xmp"))


def test_learning_from_too_little_fails_in_words(daemon):
    job = daemon.finish(daemon.post("learn", photos=[{"path": daemon.folder / "coffee0.jpg", "stars": 5}]))
    assert job["state"] == "failed" and "fault" not in job["message"]
    assert daemon.get("profiles")["profiles"][0] == {"name": "default", "learned": False}


def test_changed_settings_apply_and_broken_ones_are_reported(daemon):
    file, path = daemon.home / "settings.toml", daemon.folder / "coffee0.jpg"
    file.write_text("[sidecars.labels]\nkeep = 'blue'\nmaybe = 'blue'\nreject = 'blue'")
    until(lambda: daemon.photo(path)["label"] == "blue")
    file.write_text("nonsense")
    assert "settings.toml" in until(lambda: daemon.get("status")["problem"])
    file.unlink()
    until(lambda: not daemon.get("status")["problem"])
