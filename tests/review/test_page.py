"""Reviewing a shoot in a real browser."""

import re
import sys

import pytest

from tests.support import shoots
from tests.support.browser import FIREFOX, TABLET, opened
from tests.support.review import Shoot, expect, press, saved, tile

pytestmark = pytest.mark.firefox


def test_stacks_are_in_the_order_of_taking_with_the_best_frame_first(page, shoot):
    tiles = shoot.tiles()
    order = sorted(tiles, key=lambda stem: (shoots.SCENES.index(stem[:-1]), tiles[stem]["rank"]))
    expect(page.locator(".grid .name")).to_have_text(order)
    expect(page.locator('.grid img[data-state="ready"]')).to_have_count(9)
    expect(page.locator(".reasons li").first).to_have_text(re.compile(tiles[order[0]]["reasons"][0], re.IGNORECASE))
    press(page, "s")
    expect(page.locator(".grid .name")).to_have_text(order[::3])
    page.reload()
    expect(page.locator(".grid .name")).to_have_text(order[::3])
    assert "token" not in page.url
    press(page, "s", "Control+f", *"ffee1", "Enter")
    expect(page.locator(".grid .name")).to_have_text(["coffee1"])
    press(page, "e")
    expect(page.locator("figcaption")).to_contain_text("coffee1")
    assert not shoot.corrected()  # the 1 was typed, and no rating


def test_lightrooms_keys_decide_and_undo_goes_back_one_at_a_time(page, shoot):
    first, second, third, fourth = stems = page.locator(".grid .name").all_inner_texts()[:4]
    before = list(map(shoot.stars, stems))
    press(page, "Shift+X", "Shift+Digit5", "7", "ArrowRight", "Shift+ArrowRight", "2")
    saved(page)
    assert [shoot.stars(stem) for stem in (first, second, fourth)] == [1, 5, 2]
    expect(tile(page, third).get_by_role("img", name="Maybe, by you")).to_be_visible()
    assert len(shoot.corrected()) == 5
    page.reload()
    expect(page.locator(".grid .tile")).to_have_count(9)
    press(page, *["Control+z"] * 4)
    saved(page)
    assert (list(map(shoot.stars, stems)), shoot.corrected()) == (before, {})
    press(page, "Control+Shift+Z")
    saved(page)
    assert shoot.stars(first) == 1
    press(page, "Backspace")
    saved(page)
    assert shoot.stars(first) == before[0]


def test_the_maybes_can_be_cleared_without_skipping_one(page, shoot):
    press(page, "Control+a", "u", "Control+d")
    page.get_by_label("Bucket").get_by_text("Maybe").click()
    stems = page.locator(".grid .name").all_inner_texts()
    press(page, "e", *["p", "Shift+X", "x"] * 3)
    expect(page.get_by_text("No maybes left")).to_be_visible()
    saved(page)
    assert list(map(shoot.stars, stems)) == [4, 1, 1] * 3
    page.get_by_text("Show all").click()
    page.get_by_label("Reason").select_option("duplicate")
    press(page, "g")
    expect(page.locator(".grid .tile")).to_have_count(sum("duplicate" in t["faults"] for t in shoot.tiles().values()))


def test_a_stack_is_finished_with_one_key(page, shoot):
    stems = page.locator(".grid .name").all_inner_texts()
    press(page, "Control+a", "u", "Control+d", "p", "d")
    expect(page.locator(".grid .current .name")).to_have_text(stems[3])
    saved(page)
    assert list(map(shoot.stars, stems[:3])) == [4, 1, 1]
    assert shoot.tiles()[stems[3]]["bucket"] == "maybe"


def test_best_frame_split_and_merge(page, shoot):
    before = shoot.stacks()
    tile(page, "coffee2").click()
    press(page, "Shift+S")
    expect(page.locator(".grid .name").nth(3)).to_have_text("coffee2")
    tile(page, "coffee1").click()
    press(page, "Control+Shift+G")
    saved(page)
    assert ["coffee1", "coffee2"] in shoot.stacks()
    press(page, "Control+g")
    saved(page)
    assert shoot.stacks() == before
    tile(page, "chelsea0").click(modifiers=["ControlOrMeta"])
    press(page, "Control+g")
    expect(page.get_by_text("in a stack of 6").or_(page.get_by_text("Best of a stack of 6"))).to_be_visible()
    press(page, *["Control+z"] * 4)
    saved(page)
    assert shoot.stacks() == before
    assert shoot.tiles()["coffee2"]["rank"] > 1


def test_loupe_compare_survey_and_faces(page):
    press(page, "e", "z")
    full = page.locator('.panes .full[data-state="ready"]')
    expect(full).to_have_js_property("naturalWidth", 492)
    assert full.bounding_box()["width"] == 492
    press(page, "c")
    expect(full).to_have_count(2)
    press(page, "n")
    expect(page.locator('.pane .preview[data-state="ready"]')).to_have_count(3)
    expect(page.locator('.face[data-person="0"] [data-state="ready"]')).to_have_count(3)
    expect(page.locator(".face").first).to_have_attribute("title", re.compile("Eyes open, ."))
    page.locator(".face").last.click()
    expect(page.locator(".pane").last).to_contain_class("current")
    press(page, "ArrowDown")
    expect(page.locator(".verdict h2")).to_contain_text("coffee")
    expect(page.locator(".people")).to_be_hidden()
    press(page, "Escape", "?")
    expect(page.get_by_role("dialog")).to_contain_text("Make this the best frame")


def test_the_slider_sets_how_many_are_kept(page, shoot):
    def kept():
        return sum(shoot.stars(stem) >= 4 for stem in shoot.tiles())

    before = kept()
    page.get_by_label("How many to keep").fill("1")
    expect(page.locator(".notice")).to_contain_text("Keeping 1")
    assert kept() == 1 != before
    page.get_by_text("Auto").click()
    saved(page)
    assert kept() == before


def test_what_happens_elsewhere_appears_by_itself(page, daemon, shoot):
    daemon.post("folders", path=shoot.folder)
    shoots.rate(shoot.sidecar("chelsea2"), 5)
    expect(tile(page, "chelsea2").get_by_role("img", name="Keep, by you")).to_be_visible()
    page.get_by_role("button", name="Learn").click()
    page.get_by_text("Learn now").click()
    expect(page.get_by_text("Learn now")).to_be_enabled()
    expect(page.locator(".lesson")).to_contain_text(re.compile(r"\d"))


def test_changes_made_while_the_daemon_is_away_are_saved_when_it_is_back(page, shoot):
    stem = page.locator(".grid .name").first.inner_text()
    page.context.set_offline(True)
    press(page, "x")
    expect(page.locator("#trouble")).to_contain_text("1 change will be saved")
    assert shoot.stars(stem) != 1
    page.context.set_offline(False)
    saved(page)
    assert shoot.stars(stem) == 1
    expect(page.locator("#trouble")).to_be_empty()


def test_a_change_that_cannot_be_saved_says_so_and_is_not_shown(page, shoot):
    stem = page.locator(".grid .name").first.inner_text()
    (shoot.folder / f"{stem}.jpg").unlink()
    press(page, "x")
    expect(page.locator(".notice.error")).to_contain_text("nothing was changed")
    expect(page.locator(".mark.yours")).to_have_count(0)
    press(page, "z")
    expect(page.locator(".panes .note")).to_contain_text("cannot be shown")


def test_undo_waits_for_a_drive_that_is_away(page, shoot):
    stem = page.locator(".grid .name").first.inner_text()
    before = shoot.stars(stem)
    press(page, "x")
    saved(page)
    away = shoot.folder.rename(shoot.folder.with_name("away"))
    press(page, "Control+z")
    expect(page.locator(".notice.error")).to_contain_text("plugged in")
    assert shoot.daemon.http.post(f"shoots/{shoot.id}/keep", json={"count": 1}).status_code == 409
    away.rename(shoot.folder)
    press(page, "Control+z")
    saved(page)
    assert shoot.stars(stem) == before


def test_a_hostile_name_stays_text_in_every_view(browser, daemon, tmp_path):
    name = "&lt;$(x) `y` %41 ' 写真 {0}" + ("" if sys.platform == "win32" else '"><img src=x onerror=alert(1)><script>')
    folder = tmp_path.resolve() / name
    shoots.frame(folder / f"{name}.jpg", "astronaut", -86400, blur=0.1)
    shoots.frame(folder / "other.jpg", "astronaut", -86399, shift=1, blur=0.3)
    daemon.cull(folder)
    shoot = Shoot(daemon, folder)
    with opened(browser, shoot.link) as page:
        expect(tile(page, name)).to_be_visible()
        expect(page.locator(".shoots option:checked")).to_contain_text(name)
        for key, place in [("e", "figcaption"), ("c", ".panes"), ("m", ".lead"), ("o", "dialog")]:
            press(page, key)
            expect(page.locator(place)).to_contain_text(name)
            assert page.locator('img[src="x"], body script').count() == 0
        press(page, "Escape", "g", "x", "Control+z")
        expect(page.locator(".notice")).to_contain_text(name)


@pytest.mark.skipif(FIREFOX, reason="only Chromium can be sent touches")
def test_a_finger_is_enough_on_a_tablet(browser, shoot):
    with opened(browser, shoot.link, TABLET) as page:
        tile(page, "coffee0").tap()
        tile(page, "chelsea0").locator(".tick").tap()
        page.locator(".decide").get_by_text("Reject").tap()
        saved(page)
        assert (shoot.stars("coffee0"), shoot.stars("chelsea0")) == (1, 1)
        tile(page, "chelsea0").locator(".picture").tap()
        expect(page.locator("figcaption")).to_contain_text("chelsea0")
        place = int(page.locator(".place").inner_text().split()[0])
        screen = page.context.new_cdp_session(page)
        for kind, points in [("Start", [500]), ("Move", [400]), ("Move", [300]), ("End", [])]:
            touches = [{"x": x, "y": 400} for x in points]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        expect(page.locator(".place")).to_have_text(f"{place + 1} of 9")
        assert page.evaluate("() => document.body.scrollWidth") == TABLET["viewport"]["width"]
