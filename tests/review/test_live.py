"""The live view, the slideshow, crops and two cameras' order, in a real browser."""

import re
import sys

import numpy as np
import pytest
from PIL import Image

from bridge.capture.tokens import SLIDESHOW, scoped_token
from tests.support import needs, photo_files, shoots
from tests.support.browser import FIREFOX, opened
from tests.support.camera_rig import Rig
from tests.support.daemon import serve
from tests.support.review import Shoot, expect, press

pytestmark = pytest.mark.firefox


@pytest.mark.skipif(sys.platform == "win32", reason="gphoto2 does not run on Windows")
def test_each_tethered_frame_appears_with_its_verdict(browser, tmp_path):
    pictures = [shoots.frame(tmp_path / f"{blur}.jpg", "astronaut", blur, blur=blur) for blur in (0, 8)]
    rig = Rig(tmp_path / "rig", pictures)
    with rig.tethered(tmp_path / "studio") as daemon, opened(browser, f"{daemon.page}&view=live") as page:
        expect(page.get_by_text("Take a picture")).to_be_visible()
        expect(page.get_by_role("button", name="Shoot", exact=True)).to_be_enabled()
        rig.press()
        expect(page.locator(".recent button")).to_have_count(1)
        press(page, "F12")
        expect(page.locator(".recent button")).to_have_count(2)
        expect(page.locator(".advice")).to_contain_text("shoot again")
        expect(page.locator('.live .preview[data-state="ready"]')).to_be_visible()
        press(page, "ArrowRight")
        name = page.locator(".advice bdi").inner_text()
        press(page, "2")
        expect(page.locator(".advice")).to_contain_text("Spare, by you")
        assert 'xmp:Rating="2"' in (tmp_path / "studio" / f"{name}.xmp").read_text("utf-8")
        press(page, "Control+z")
        expect(page.locator(".advice")).not_to_contain_text("by you")
        press(page, "e")
        expect(page.locator("figcaption .name")).to_have_text(name)


def test_the_slideshow_follows_the_bursts_with_its_own_token(browser, daemon, tmp_path):
    daemon.post("live", path=tmp_path, camera=False)
    with opened(browser, f"{daemon.url}/slideshow#token={scoped_token(daemon.token, SLIDESHOW)}") as page:
        expect(page.get_by_text("The next pictures will appear here")).to_be_visible()
        for second, scene in enumerate(("coffee", "chelsea")):
            data = shoots.frame(tmp_path.parent / f"{scene}.jpg", scene, -500_000 + second, shift=19).read_bytes()
            assert daemon.http.put(f"bursts/{scene}/a.jpg", content=data).is_success
            assert len(daemon.get("slideshow")["photos"]) == second
            daemon.post(f"bursts/{scene}")
            expect(page.locator(".slide")).to_have_count(second + 1)
            newest = daemon.get("slideshow")["photos"][0]["id"]
            expect(page.locator(".slide").last).to_have_attribute("data-id", newest)
        page.goto(daemon.url)
        expect(page.get_by_text("Open this page with its link")).to_be_visible()


def test_a_second_cameras_frames_fall_into_place_by_its_corrected_clock(browser, tmp_path, home):
    for model, hour, minutes in (("First", 10, (0, 20)), ("Second", 11, (10, 30))):
        for minute in minutes:
            tags = photo_files.exif(f"2024:06:01 {hour}:{minute:02}:00", model=model)
            photo_files.write(tmp_path / f"day/at{minute}.jpg", photo_files.jpeg(photo_files.scene(minute), exif=tags))
    (home / "settings.toml").write_text("[chapters]\nclock_offsets = { Second = -3600 }\n")
    with serve() as daemon:
        daemon.cull(tmp_path / "day")
        with opened(browser, daemon.page) as page:
            expect(page.locator(".grid .name")).to_have_text(["at0", "at10", "at20", "at30"])
            press(page, "ArrowRight")
            expect(page.locator(".verdict")).to_contain_text(re.compile("10:10:00.*moved by .1:00:00"))


@pytest.mark.skipif(FIREFOX, reason="Firefox does not tell Playwright of a download that a script made")
def test_an_offered_crop_is_shown_and_exported(browser, daemon, tmp_path):
    wall = np.random.default_rng(0).integers(150, 159, (1000, 1500, 1), np.uint8).repeat(3, axis=2)
    wall[-512:, 350:710] = needs.module("skimage.data").astronaut()[:, 10:370]
    Image.fromarray(wall).save(tmp_path / "loose.jpg", quality=95)
    daemon.cull(tmp_path)
    with opened(browser, Shoot(daemon, tmp_path.resolve()).link) as page:
        page.get_by_text("Show crop").click()
        expect(page.locator('.panes .preview[data-state="ready"]')).to_have_js_property("naturalWidth", 1500)
        drawn, whole = (page.locator(f".panes .{part}").bounding_box() for part in ("crop", "canvas"))
        with page.expect_download() as download:
            page.get_by_text("Export crop").click()
        assert download.value.suggested_filename.startswith("loose-export-")
        with Image.open(download.value.path()) as exported:
            assert abs(exported.width / 1500 - drawn["width"] / whole["width"]) < 0.01 < 1 - exported.width / 1500


def test_tethering_starts_on_the_page_and_a_new_frame_leaves_the_examined_one_on_screen(browser, tmp_path):
    def arrives(number):
        data = shoots.frame(tmp_path / "next.jpg", shoots.SCENES[number], 600 * number).read_bytes()
        daemon.http.put(f"bursts/b{number}/{number}.jpg", content=data).raise_for_status()
        expect(page.locator(".recent button")).to_have_count(number + 1)

    with serve() as daemon, opened(browser, f"{daemon.page}&view=live") as page:
        expect(page.get_by_text("Nothing is tethered")).to_be_visible()
        page.get_by_role("button", name="Tether…").click()
        page.get_by_label("Folder for new frames").fill(str(tmp_path / "studio"))
        page.get_by_role("button", name="Another program saves here").click()
        expect(page.get_by_text("Take a picture")).to_be_visible()
        arrives(0), arrives(1)
        press(page, "ArrowRight")
        arrives(2)
        press(page, "x")
        expect(page.locator(".advice")).to_contain_text("Reject, by you0.jpg")
        press(page, "Home")
        arrives(3)
        expect(page.locator(".advice bdi")).to_have_text("3.jpg")
        assert [photo["tile"]["yours"] for photo in daemon.get("live")["photos"]] == [False, False, False, True]
        press(page, "w")
        expect(page.get_by_role("button", name="Find people")).to_be_visible()
