from datetime import datetime, timedelta

import pytest

from tests.support import shoots
from tests.support.review import expect, press

pytestmark = pytest.mark.firefox


def test_topics_rare_photos_and_more_like_this(page, daemon, tmp_path):
    shoots.frame(tmp_path / "archive/never culled.jpg", "brick", -999_999, shift=7)
    daemon.post("folders", path=tmp_path / "archive")
    press(page, "t")
    page.get_by_text("Find topics").click()
    expect(page.locator('.topic img[data-state="ready"]').first).to_be_visible()
    expect(page.get_by_text("Rare and unusual")).to_be_visible()
    size = int(page.locator(".topic small").first.inner_text().split()[0])
    page.locator(".topic").first.press("ArrowRight")
    press(page, "ArrowLeft", "Enter")
    expect(page.locator(".topic")).to_have_count(0)
    expect(page.locator(".sheet button")).to_have_count(size)
    press(page, "Escape")
    page.get_by_title("More like never culled.jpg").click()
    expect(page.locator('.lead img[data-state="ready"]')).to_be_visible()
    press(page, "e", "m")
    expect(page.get_by_text("Open in its shoot")).to_be_visible()
    press(page, "Escape")
    expect(page.locator(".panes")).to_be_visible()
    assert not list((tmp_path / "archive").glob("*.xmp"))


def test_a_chapter_is_renamed_and_shows_its_photos(page, daemon, shoot):
    start = (datetime(1970, 1, 1) + timedelta(seconds=daemon.get("shoots")["shoots"][0]["end"])) - shoots.START
    shoots.frame(shoot.folder / "late.jpg", "rocket", start.total_seconds() + 2400)
    daemon.cull(shoot.folder)
    expect(page.locator(".tile")).to_have_count(10)
    press(page, "t")
    page.locator(".chapters").get_by_title("Rename").last.click()
    page.get_by_label("Name", exact=True).fill("<i>Launch")
    press(page, "Enter")
    page.get_by_text("<i>Launch").click()
    expect(page.locator(".grid .tile")).to_have_count(1)
