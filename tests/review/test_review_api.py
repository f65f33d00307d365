import io
import shutil

import httpx
import numpy as np
import pytest
from PIL import ExifTags, Image

from bridge.daemon.http.routes.review import LARGEST_STACK
from tests.support import needs, photo_files
from tests.support.review import Shoot
from tests.support.shoots import rate, snapshot


def picture(daemon, route):
    response = daemon.http.get(route)
    assert response.status_code == 200, response.text
    return Image.open(io.BytesIO(response.content))


def test_a_decision_reaches_the_sidecar_the_plugins_and_taste_and_undo_takes_it_back(daemon, shoot):
    path, before, stars = str(shoot.folder / "coffee0.jpg"), shoot.tiles()["coffee0"], shoot.stars("coffee0")
    cursor = daemon.get("changes")["cursor"]
    first = shoot.edit("bucket", "coffee0", bucket="reject")
    assert shoot.stars("coffee0") == 1
    assert shoot.corrected() == {path: 1}
    (row,) = daemon.get("changes", cursor=cursor)["photos"]
    assert (row["path"], row["own"]["label"], row["bucket"]) == (path, "red", before["bucket"])

    second = shoot.edit("stars", "coffee0", stars=5)
    assert [(tile["bucket"], tile["label"]) for tile in second["tiles"]] == [("keep", "green")]
    shoot.undo(second)
    assert (shoot.stars("coffee0"), shoot.corrected()) == (1, {path: 1})
    shoot.undo(first)
    assert (shoot.stars("coffee0"), shoot.corrected()) == (stars, {})
    assert shoot.tiles()["coffee0"] | {"change": 0} == before | {"change": 0}
    assert daemon.http.post(f"edits/{first['edit']}/undo").status_code == 404


def test_undo_respects_what_was_done_in_an_editor_before_and_since(shoot):
    rate(shoot.sidecar("coffee2"), 5)
    edit = shoot.edit("stars", "coffee2", "chelsea2", stars=2)
    rate(shoot.sidecar("chelsea2"), 4)
    shoot.undo(edit)
    assert (shoot.stars("coffee2"), shoot.stars("chelsea2")) == (5, 4)


def test_decisions_and_stacks_outlast_another_cull(daemon, shoot):
    shoot.edit("bucket", "astronaut2", bucket="keep")
    shoot.edit("merge", "coffee0", "chelsea0")
    shoot.edit("split", "astronaut0")
    stacks = shoot.stacks()
    daemon.cull(shoot.folder)
    assert shoot.stacks() == stacks
    assert ["astronaut0"] in stacks
    assert shoot.tiles()["astronaut2"]["bucket"] == "keep"


def test_the_best_frame_is_a_keeper_even_after_they_rejected_it(shoot):
    shoot.edit("bucket", "coffee2", bucket="reject")
    edit = shoot.edit("best", "coffee2")
    assert [shoot.tiles()["coffee2"][field] for field in ("rank", "bucket")] == [1, "keep"]
    shoot.undo(edit)
    assert shoot.tiles()["coffee2"]["rank"] > 1
    assert shoot.stars("coffee2") == 1


def test_the_number_to_keep_counts_their_own_keepers(daemon, shoot):
    def kept():
        return {stem for stem, tile in shoot.tiles().items() if tile["bucket"] == "keep"}

    shoot.edit("bucket", "chelsea2", bucket="keep")
    before = kept()
    edit = daemon.post(f"shoots/{shoot.id}/keep", count=2)
    assert len(kept()) == 2
    assert "chelsea2" in kept()
    shoot.undo(edit)
    assert kept() == before


def test_a_decision_that_cannot_be_written_is_reported_and_not_shown(daemon, shoot):
    shoot.sidecar("coffee0").write_text("<not xml")
    edit = shoot.edit("bucket", "coffee0", bucket="reject")
    assert edit["failures"][0]["path"] == str(shoot.sidecar("coffee0"))
    assert not edit["tiles"][0]["yours"]
    assert shoot.sidecar("coffee0").read_text() == "<not xml"

    id = shoot.tiles()["chelsea0"]["id"]
    shoot.folder.rename(shoot.folder.with_name("unplugged"))
    refusal = daemon.http.post("edits", json={"action": "stars", "stars": 5, "photos": [id]})
    assert (refusal.status_code, "plugged in" in refusal.text) == (409, True)
    assert daemon.http.get(f"photos/{id}/preview").status_code == 409


def test_bad_edits_are_refused_and_change_nothing(daemon, shoot):
    ids, before = [tile["id"] for tile in shoot.tiles().values()], snapshot(shoot.folder)
    for change, status in [
        ({"action": "stars", "photos": ids}, 400),
        ({"action": "stars", "stars": 6, "photos": ids}, 400),
        ({"action": "label", "label": "<b>", "photos": ids}, 400),
        ({"action": "best", "photos": ids}, 400),
        ({"action": "merge", "photos": []}, 400),
        ({"action": "stars", "stars": 5, "photos": [*ids, "unknown"]}, 404),
    ]:
        response = daemon.http.post("edits", json=change)
        assert (response.status_code, bool(response.json()["error"])) == (status, True)
    assert daemon.http.post(f"shoots/{shoot.id}/keep", json={"count": -1}).status_code == 400
    assert snapshot(shoot.folder) == before


def test_a_slip_of_select_all_cannot_merge_a_whole_wedding(daemon, tmp_path):
    for number in range(LARGEST_STACK + 1):
        tags = photo_files.exif(f"2020:06:01 10:{number // 60:02}:{number % 60:02}")
        photo_files.write(tmp_path / f"{number}.jpg", photo_files.jpeg(photo_files.scene(number, (24, 16)), exif=tags))
    daemon.cull(tmp_path)
    shoot = Shoot(daemon, tmp_path.resolve())
    ids, stacks = [tile["id"] for tile in shoot.tiles().values()], shoot.stacks()
    for action in ("merge", "split"):
        assert "the most is" in daemon.http.post("edits", json={"action": action, "photos": ids}).json()["error"]
    assert shoot.stacks() == stacks


def test_thumbnails_are_the_culls_own_and_are_made_again_when_they_have_gone(daemon, shoot):
    first, second = (f"photos/{shoot.tiles()[stem]['id']}/thumbnail" for stem in ("coffee0", "coffee1"))
    (shoot.folder / "coffee0.jpg").write_bytes(b"")  # so it cannot be decoded again
    size = picture(daemon, first).size
    shutil.rmtree(daemon.home / "analysed")
    assert picture(daemon, second).size == size


def test_a_pairs_missing_thumbnail_comes_from_the_raws_small_preview(daemon, tmp_path):
    tags, large = photo_files.exif("2019:06:01 10:00:00"), photo_files.scene(1, (1800, 1200))
    photo_files.write(tmp_path / "a.jpg", photo_files.jpeg(large, exif=tags))
    dim = photo_files.jpeg(photo_files.scene(1, (720, 480)) // 4, exif=tags)
    photo_files.write(tmp_path / "a.raf", photo_files.raf(dim, photo_files.sensor(1)))
    daemon.cull(tmp_path)
    (tile,) = Shoot(daemon, tmp_path.resolve()).tiles().values()
    shutil.rmtree(daemon.home / "analysed")
    small, big = (np.mean(picture(daemon, f"photos/{tile['id']}/{size}")) for size in ("thumbnail", "preview"))
    assert small < big / 3


def test_only_what_changed_is_sent_again(daemon, shoot):
    route, before = f"shoots/{shoot.id}/tiles", shoot.tiles()
    cursor = daemon.get(route)["cursor"]
    shoot.edit("stars", "coffee1", stars=5)
    assert [tile["name"] for tile in daemon.get(route, since=cursor)["tiles"]] == ["coffee1.jpg"]
    (shoot.folder / "chelsea2.jpg").unlink()
    daemon.cull(shoot.folder)
    assert daemon.get(route, since=cursor)["left"] == [before["chelsea2"]["id"]]


def test_nothing_is_served_without_the_token_or_from_a_removed_folder(daemon, shoot):
    tile = shoot.tiles()["astronaut0"]
    daemon.finish(daemon.post("topics"))
    routes = [f"shoots/{shoot.id}/tiles", f"stacks/{tile['stack']}", f"topics/photos/{tile['id']}/thumbnail"]
    routes += [f"photos/{tile['id']}/{kind}" for kind in ("thumbnail", "preview", "full", "faces")]
    assert {daemon.http.get(route).status_code for route in routes} == {200}
    assert {httpx.get(f"{daemon.url}/api/v1/{route}", trust_env=False).status_code for route in routes} == {401}
    daemon.post("folders/remove", path=shoot.folder)
    assert {daemon.http.get(route).status_code for route in routes} == {404}


def test_the_page_needs_no_token_and_allows_only_its_own_scripts(daemon):
    with httpx.Client(base_url=daemon.url, trust_env=False) as guest:
        assert "default-src 'none'; script-src 'self';" in guest.get("/").headers["Content-Security-Policy"]
        assert guest.get("/static/js/main.js").headers["Content-Type"].startswith("text/javascript")
        assert guest.get("/static/..%2Ftopics%2Ftemplates%2Freport.html").status_code == 404


def test_pictures_are_upright_and_100_percent_has_every_pixel(daemon, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = Image.fromarray(needs.module("skimage.data").coffee()).resize((4200, 2800))
    large.save(tmp_path / "turned.jpg", exif=exif)
    daemon.cull(tmp_path)
    route = f"photos/{Shoot(daemon, tmp_path.resolve()).tiles()['turned']['id']}"
    assert picture(daemon, f"{route}/thumbnail").size == (320, 480)
    full = picture(daemon, f"{route}/full")
    assert (full.size, dict(full.getexif())) == ((2800, 4200), {})
    etag = daemon.http.get(f"{route}/preview").headers["ETag"]
    assert daemon.http.get(f"{route}/preview", headers={"If-None-Match": etag}).status_code == 304


def test_close_ups_line_up_however_the_camera_was_held(daemon, tmp_path):
    portrait = Image.fromarray(needs.module("skimage.data").astronaut())
    portrait.save(tmp_path / "level.jpg", quality=95)
    portrait.rotate(20, Image.BICUBIC, center=(225, 120), translate=(40, 60)).resize((800, 800)).save(
        tmp_path / "tilted.jpg"
    )
    daemon.cull(tmp_path)
    tiles = Shoot(daemon, tmp_path.resolve()).tiles().values()
    faces = [np.asarray(picture(daemon, f"photos/{tile['id']}/faces").convert("L").resize((32, 32))) for tile in tiles]
    assert np.corrcoef(faces[0].ravel(), faces[1].ravel())[0, 1] > 0.85


@pytest.mark.parametrize("kind", ["heif", "colour"])
def test_files_that_a_browser_cannot_show_become_jpegs(daemon, tmp_path, kind):
    source = min(needs.shared(f"camera/{kind}").glob("*.heic" if kind == "heif" else "*.tif*"))
    shutil.copyfile(source, tmp_path / source.name)
    daemon.cull(tmp_path)
    (tile,) = Shoot(daemon, tmp_path.resolve()).tiles().values()
    assert picture(daemon, f"photos/{tile['id']}/preview").format == "JPEG"
