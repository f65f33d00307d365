import hashlib
import io
import os
import shutil
import socket
from dataclasses import replace

import httpx
import numpy as np
import pytest
from PIL import Image

from bridge.capture import bursts
from bridge.capture.tokens import SLIDESHOW, UPLOAD, scoped_token
from bridge.culling.verdict import Tier
from bridge.daemon.live_capture import SPARE_BYTES, trouble_with
from bridge.store.store import Store
from tests.support import needs
from tests.support.daemon import serve, until
from tests.support.shoots import SCENES, frame


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home := tmp_path_factory.mktemp("home")))
        with serve("--listen", "127.0.0.1") as daemon:
            daemon.home, daemon.folder = home, tmp_path_factory.mktemp("studio")
            daemon.post("live", path=daemon.folder, camera=False)
            with client(daemon, UPLOAD) as daemon.robot, client(daemon, SLIDESHOW) as daemon.screen:
                yield daemon


def client(daemon, scope):
    headers = {"Authorization": f"Bearer {scoped_token(daemon.token, scope)}"}
    return httpx.Client(base_url=f"{daemon.url}/api/v1/", headers=headers, timeout=120, trust_env=False)


def send(studio, burst, paths):
    for path in paths:
        answer = studio.robot.put(f"bursts/{burst}/{path.name}", content=path.read_bytes()).raise_for_status().json()
        assert answer["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert studio.robot.post(f"bursts/{burst}").json() == {"files": len(paths), "failures": []}
    return [studio.photo(bursts.folder_of(studio.folder, burst) / path.name) for path in paths]


def test_a_burst_is_one_live_stack_and_sending_it_again_changes_nothing(studio, tmp_path):
    paths = [frame(tmp_path / f"{n}.jpg", scene, n, shift=19) for n, scene in enumerate(("coffee", "rocket"))]
    first = send(studio, "unlike", paths)
    assert len({row["stack"] for row in first}) == 1 and all(row["live"] for row in first)
    assert [row["id"] for row in send(studio, "unlike", paths)] == [row["id"] for row in first]
    names = set(os.listdir(studio.folder / "burst-unlike"))
    assert names == {"0.jpg", "0.jpg.xmp", "1.jpg", "1.jpg.xmp", "cullbridge.jsonl"}

    (twin,) = send(studio, "next", [frame(tmp_path / "_DSC0002.JPG", "rocket", 2, shift=18)])
    assert twin["stack"] != first[0]["stack"]
    other = studio.robot.put("bursts/unlike/0.jpg", content=frame(tmp_path / "3.jpg", "chelsea", 3).read_bytes())
    assert other.json()["name"] == "0-2.jpg"
    assert (studio.folder / "burst-unlike" / "0.jpg").read_bytes() == paths[0].read_bytes()


def test_a_burst_splits_where_its_people_change(studio, tmp_path):
    paths = []
    for name in ("2008_002470", "2008_004176"):
        picture = Image.open(needs.shared(f"photos/groups/{name}.jpg"))
        for shift in range(2):
            paths.append(tmp_path / f"{len(paths)}.jpg")
            picture.crop((shift, 0, picture.width - 2 + shift, picture.height)).save(paths[-1], quality=95)
    a, b, c, d = (row["stack"] for row in send(studio, "two-groups", paths))
    assert a == b != c == d


def test_a_connection_that_breaks_leaves_no_frame_and_the_repeat_succeeds(studio, tmp_path):
    path = frame(tmp_path / "a.jpg", "coffee", 50, shift=17)
    data = path.read_bytes()
    head = (
        f"PUT /api/v1/bursts/broken/a.jpg HTTP/1.1\r\nHost: 127.0.0.1:{studio.port}\r\n"
        f"Authorization: {studio.robot.headers['Authorization']}\r\nContent-Length: {len(data)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", studio.port)) as connection:
        connection.sendall(head.encode() + data[: len(data) // 2])
    assert studio.robot.post("bursts/broken").status_code == 404
    assert send(studio, "broken", [path])[0]["bucket"]


@pytest.mark.parametrize(
    ("route", "status"),
    [
        ("Upper/a.jpg", 400),
        ("b/..%5Ca.jpg", 400),
        ("b/.a.jpg", 400),
        (f"b/{'a' * 200}.jpg", 400),
        ("b/a.jpg.xmp", 415),
        ("b/a.jpg", 415),
    ],
)
def test_what_is_not_a_frame_is_refused_and_not_kept(studio, route, status):
    answer = studio.robot.put(f"bursts/{route}", content=b"not a picture")
    assert answer.status_code == status and answer.json()["error"]
    assert not list(studio.folder.glob("burst-b/*"))


def test_a_full_burst_takes_repeats_but_no_more_frames(studio, tmp_path):
    data = frame(tmp_path / "a.jpg", "coffee", 60, shift=16).read_bytes()
    (folder := studio.folder / "burst-full").mkdir()
    for number in range(1, bursts.MAX_FILES):
        (folder / f"{number}.jpg").touch()
    assert [studio.robot.put(f"bursts/full/{name}.jpg", content=data).status_code for name in "aab"] == [200, 200, 413]


def test_a_frame_that_would_eat_into_the_spare_room_is_put_off(tmp_path):
    assert "nearly full" in trouble_with(tmp_path, shutil.disk_usage(tmp_path).free - SPARE_BYTES // 2)


def test_a_soft_frame_in_a_burst_with_a_keeper_asks_for_no_other_frame(studio, tmp_path):
    paths = [frame(tmp_path / f"{blur}.jpg", "astronaut", 70 + blur, shift=15, blur=blur) for blur in (0, 7)]
    _, soft = send(studio, "one-soft", paths)
    (told,) = (photo for photo in studio.get("live")["photos"] if photo["id"] == soft["id"])
    assert not told["again"] and told["advice"].endswith("has a keeper")


def test_each_token_opens_only_its_own_routes(studio):
    for route in ("status", "live", "folders", "changes", "slideshow"):
        assert studio.robot.get(route).status_code == 403
    for route in ("status", "live", "photos/x/crops"):
        assert studio.screen.get(route).status_code == 403
    assert studio.screen.put("bursts/b/a.jpg").status_code == studio.robot.post("live/trigger").status_code == 403
    assert studio.robot.put("bursts/b/a.jpg", headers={"Authorization": "Bearer guess"}).status_code == 401
    by_name = {"Host": f"studio.local:{studio.port}"}
    assert studio.screen.get("slideshow", headers=by_name).status_code == 200
    assert studio.http.get("slideshow", headers=by_name).status_code == 403


def test_the_slideshow_has_the_best_of_the_last_ten_bursts_and_shows_no_other(studio, tmp_path):
    best, worst = [], []
    for number in range(11):
        paths = [
            frame(tmp_path / f"{blur}.jpg", SCENES[number % 2], 100 + 9 * number + blur, shift=number, blur=blur)
            for blur in (6, 0)
        ]
        soft, sharp = send(studio, f"show{number}", paths)
        best.append(sharp["id"])
        worst.append(soft["id"])
    assert [slide["id"] for slide in studio.screen.get("slideshow").json()["photos"]] == best[:0:-1]
    assert Image.open(io.BytesIO(studio.screen.get(f"slideshow/{best[-1]}").content)).format == "JPEG"
    assert {studio.screen.get(f"slideshow/{id}").status_code for id in (best[0], worst[-1])} == {404}


def test_guests_see_no_frame_to_shoot_again_unless_it_was_kept_by_hand(studio, tmp_path):
    (row,) = send(studio, "blink", [frame(tmp_path / "blink.jpg", "astronaut", 5000, shift=13)])
    with Store(studio.home) as store:
        photo = store.photos.get([row["id"]])[row["id"]]
        blink = replace(photo.verdict, tier=Tier.LIKELY, faults=["eyes"], reasons=["eyes closed"])
        store.photos.put([replace(photo, verdict=blink)])
    assert studio.get("live")["photos"][0]["advice"] == "eyes closed: shoot again"
    assert studio.screen.get(f"slideshow/{row['id']}").status_code == 404
    studio.post("edits", action="bucket", bucket="keep", photos=[row["id"]])
    assert studio.screen.get(f"slideshow/{row['id']}").status_code == 200


def test_an_upload_that_is_cut_short_is_refused_and_its_whole_copy_gets_the_name(studio, tmp_path):
    data = frame(tmp_path / "CUT.JPG", "rocket", 6000, shift=12).read_bytes()
    assert studio.robot.put("bursts/cut/CUT.JPG", content=data[: len(data) // 2]).status_code == 415
    assert studio.robot.put("bursts/cut/CUT.JPG", content=data).json()["name"] == "CUT.JPG"


def test_a_loose_frame_is_offered_a_crop_whose_export_is_no_rival(studio, tmp_path):
    person = needs.module("skimage.data").astronaut()[:, 10:370]
    wall = np.full((1000, 1500, 3), 150, np.uint8) + np.random.default_rng(0).integers(0, 9, (1000, 1500, 1), np.uint8)
    wall[-512:, 350:710] = person
    exif = Image.Exif()
    exif.update({0x8298: "© Studio Ünal".encode(), 0x0112: 6})
    exif.get_ifd(0x8769)[0x9003] = "2015:03:04 05:06:07"
    Image.fromarray(np.rot90(wall)).save(tmp_path / "loose.jpg", quality=95, exif=exif)
    (row,) = send(studio, "loose", [tmp_path / "loose.jpg"])

    crop = studio.get(f"photos/{row['id']}/crops")["crops"][0]
    left, top, right, bottom = np.rint(np.array(crop["box"]) * (1500, 1000, 1500, 1000)).astype(int)
    download = studio.http.get(f"photos/{row['id']}/crops/0")
    exported = Image.open(io.BytesIO(download.content))
    assert np.abs(np.asarray(exported, int) - wall[top:bottom, left:right]).mean() < 3
    assert "© Studio Ünal".encode() in download.content and 0x0112 not in exported.getexif()
    assert exported.getexif().get_ifd(0x8769)[0x9003] == "2015:03:04 05:06:07"
    assert studio.http.get(f"photos/{row['id']}/crops/9").status_code == 404

    folder = studio.folder / "burst-loose"
    beside = folder / download.headers["Content-Disposition"].partition("filename=")[2]
    beside.write_bytes(download.content)
    assert until(lambda: studio.photo(beside))["id"] == row["id"]
    assert (folder / "loose.jpg").read_bytes() == (tmp_path / "loose.jpg").read_bytes()


def test_tokens_and_the_folder_outlast_a_restart_but_not_a_new_owner_token(home, tmp_path):
    with serve() as daemon, client(daemon, UPLOAD) as robot:
        assert "cullbridge tether" in robot.put("bursts/b/a.jpg").json()["error"]
        daemon.post("live", path=tmp_path, camera=False)
        headers = {"Authorization": robot.headers["Authorization"]}
    with serve() as daemon:
        assert daemon.http.put("bursts/b/a.jpg", headers=headers).status_code == 415
    (home / "token").unlink()
    with serve() as daemon:
        assert daemon.http.put("bursts/b/a.jpg", headers=headers).status_code == 401
