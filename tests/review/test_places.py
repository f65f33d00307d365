"""Getting to a shoot and back: folders, links and the browser's history."""

import re
from pathlib import Path

import pytest

from bridge.store.store import Store
from tests.support import shoots
from tests.support.browser import FIREFOX, opened
from tests.support.daemon import serve
from tests.support.review import expect, names, press, saved, stalled, tab, tile

pytestmark = pytest.mark.firefox


def test_a_first_time_user_gets_from_the_link_to_a_culled_shoot(browser, tmp_path, monkeypatch):
    folder = shoots.shoot(tmp_path / "Pictures/First Wedding", frames=1, start=-86400, shift=12)
    shoots.frame(folder / "stray.jpg", "coffee", -30 * 86400, shift=3)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    with serve() as daemon, opened(browser, f"{daemon.url}/") as page:
        expect(page.get_by_text("Open this page with its link")).to_be_visible()
        page.goto(daemon.page)
        field = page.get_by_label("Folder", exact=True)
        field.fill("First Wedding")
        press(page, "Enter")
        expect(page.get_by_text("Give the full path")).to_be_visible()
        field.fill("~/Pictures/first")
        expect(page.get_by_role("button", name="First Wedding")).to_be_visible()
        field.fill("~/Pictures/First Wedding")
        page.get_by_text("Watch folder").click()
        expect(page.locator(".blank").first).to_contain_text("4 files from before")
        assert not list(folder.glob("*.xmp"))
        page.get_by_role("button", name="Cull them").click()
        expect(page.locator(".grid .tile")).to_have_count(3)
        page.get_by_role("button", name="Summary").click()
        expect(page.get_by_role("dialog")).to_contain_text("2 shoots")
        press(page, "Escape")
        shoots.frame(folder / "late.jpg", "rocket", -80000)
        expect(names(page).last).to_have_text("late")


def test_a_second_folder_is_culled_once_in_plain_view_and_then_shown(page, daemon, tmp_path):
    second = shoots.shoot(tmp_path.resolve() / "second", ["rocket"], 2, start=-9_000_000)
    daemon.post("folders", path=second)
    before = len(daemon.get("jobs")["jobs"])
    press(page, "o")
    page.get_by_role("button", name="Cull them").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(names(page)).to_have_text([re.compile("rocket")] * 2)
    assert [job["kind"] for job in daemon.get("jobs")["jobs"][before:]].count("cull") == 1
    page.go_back()
    expect(names(page)).to_have_count(9)


@pytest.mark.skipif(FIREFOX, reason="Playwright gives Firefox a double click as two single ones")
def test_a_double_click_that_closes_a_dialog_does_not_reach_the_photo_under_it(page):
    press(page, "o")
    close = page.get_by_role("button", name="Close")
    (under := tile(page, "coffee2")).evaluate("(tile) => (tile.style.cssText = 'position: fixed; inset: 0')")
    close.dblclick()
    press(page, "ArrowRight")
    expect(page.locator(".grid .current .name")).to_have_text("astronaut1")
    expect(under).to_be_visible()


def test_a_cull_does_not_take_the_shoot_away_from_someone_deciding(page, daemon, tmp_path):
    daemon.post("folders", path=shoots.shoot(tmp_path.resolve() / "third", ["rocket"], 3, start=-8_000_000, shift=5))
    press(page, "o")
    expect(button := page.get_by_role("button", name="Cull them")).to_be_enabled()
    with stalled(daemon):  # or the cull might end before the key
        button.click()
        press(page, "ArrowRight")
    expect(page.get_by_role("button", name="Open third")).to_be_visible()
    expect(names(page)).to_have_count(9)
    page.get_by_role("button", name="Open third").click()
    expect(names(page)).to_have_count(3)


def test_back_closes_a_dialog_and_returns_through_the_views(page):
    tab(page, "Keep").click()
    press(page, "e", "ArrowRight", "?")
    stem = page.locator("figcaption .name").inner_text().removesuffix(".jpg")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator(".panes")).to_be_visible()
    page.go_back()
    expect(page.locator(".grid .current .name")).to_have_text(stem)
    page.go_back()
    expect(names(page)).to_have_count(9)
    page.go_forward()
    expect(tab(page, "Keep")).to_have_attribute("aria-pressed", "true")


def test_back_from_a_dialog_keeps_a_filter_that_was_set_just_before(page, shoot):
    shoot.overrule(astronaut0={"moments": ["kiss"]})
    expect(moment := page.get_by_label("Moment", exact=True)).to_contain_text("Kiss")
    moment.evaluate("""(list) => {
      list.value = "kiss";
      list.dispatchEvent(new Event("change"));
      [...document.querySelectorAll("button")].find((button) => button.textContent === "Folders").click();
    }""")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(names(page)).to_have_text(["astronaut0"])


def test_an_editors_link_opens_its_photo_whatever_the_filters(page, daemon, shoot):
    tiles = shoot.tiles()
    tab(page, "Keep").click()
    for link, stem in [(f"{daemon.page}&", "coffee2"), (f"{daemon.url}/#", "chelsea2")]:
        page.goto(f"{link}photo={tiles[stem]['id']}")
        expect(page.locator("figcaption .name")).to_have_text(f"{stem}.jpg")


def test_a_bad_file_is_listed_until_it_is_mended(page, daemon, shoot):
    broken = shoots.frame(shoot.folder / "broken.jpg", "rocket", None)
    whole = broken.read_bytes()
    broken.write_bytes(whole[:3000])
    daemon.cull(shoot.folder)
    page.reload()
    page.get_by_text("Show which").click()
    expect(page.get_by_role("dialog")).to_contain_text("broken.jpg")
    broken.write_bytes(whole)
    expect(page.locator("#trouble")).to_be_empty()


def test_a_bad_file_is_listed_after_a_reload_during_its_cull(page, daemon, tmp_path):
    folder = shoots.shoot(tmp_path.resolve() / "fourth", ["rocket"], 2, start=-6_000_000, shift=7)
    (broken := folder / "rocket1.jpg").write_bytes(broken.read_bytes()[:3000])
    daemon.post("folders", path=folder)
    press(page, "o")
    with Store(daemon.home) as store, store.turn_to_write():  # the cull cannot end meanwhile
        page.get_by_role("button", name="Cull them").click()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        page.reload()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.get_by_text("Show which").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("rocket1.jpg.*ends early"))
    broken.unlink()
    expect(page.locator("#trouble")).to_be_empty()


def test_a_cull_ends_on_its_shoot_though_the_connection_dropped_meanwhile(page, daemon, tmp_path):
    folder = shoots.shoot(tmp_path.resolve() / "fifth", ["rocket"], 2, start=-7_000_000, shift=9)
    daemon.post("folders", path=folder)
    press(page, "o")
    with Store(daemon.home) as store, store.turn_to_write():  # the cull cannot end meanwhile
        page.get_by_role("button", name="Cull them").click()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        with page.expect_event("requestfailed", lambda request: "/jobs/" in request.url):
            page.context.set_offline(True)
        page.context.set_offline(False)
    expect(page.get_by_role("button", name="Summary")).to_be_visible()
    expect(names(page)).to_have_count(2)
    expect(page.locator(".notice.error")).to_have_count(0)


def test_a_rating_from_outside_shows_in_a_shoot_that_is_not_watched(page, shoot):
    shoots.rate(shoot.sidecar("chelsea2"), 5)
    expect(tile(page, "chelsea2").get_by_role("img", name="Keep, by you")).to_be_visible()


@pytest.mark.parametrize("watched", [True, False])
def test_a_renamed_folder_is_followed(page, daemon, shoot, watched):
    if watched:
        daemon.post("folders", path=shoot.folder)
    shoot.folder = shoot.folder.rename(shoot.folder.with_name("renamed"))
    expect(page.locator(".shoots option:checked")).to_contain_text(re.compile("^renamed"))
    tile(page, "coffee0").click()
    press(page, "x", "z")
    expect(page.locator('.panes .full[data-state="ready"]')).to_be_visible()
    saved(page)
    assert shoot.stars("coffee0") == 1
    daemon.post("folders/remove", path=shoot.folder)  # or the next would need its parent's name


def test_a_shoot_that_is_unlisted_for_a_moment_stays_open(page, daemon, shoot, tmp_path):
    daemon.cull(shoots.shoot(tmp_path / "other", ["rocket"], 1, start=-7_000_000, shift=9))
    daemon.post("folders/remove", path=shoot.folder)
    with page.expect_response(lambda answer: answer.url.endswith("/shoots") and shoot.id not in answer.text()):
        daemon.cull(tmp_path / "other", recull=True)
    page.wait_for_timeout(500)
    expect(page.get_by_label("Shoot", exact=True)).to_have_value(shoot.id)


def test_a_folder_that_was_moved_far_away_can_be_located(page, daemon, shoot, tmp_path_factory):
    old, new = shoot.folder, Path(tmp_path_factory.mktemp("disk"), "a/b/moved").resolve()
    new.parent.mkdir(parents=True)
    shoot.folder = old.rename(new)
    press(page, "z")
    page.get_by_role("button", name="Locate it").click()
    page.get_by_label("Folder", exact=True).fill(str(new))
    press(page, "Enter")
    expect(page.locator("#trouble")).to_be_empty()
    expect(page.locator('.panes .full[data-state="ready"]')).to_be_visible()
    expect(page.locator(".panes .note")).to_be_empty()
    folders = {folder["path"]: folder["waiting"] for folder in daemon.get("folders")["folders"]}
    assert (folders[str(new)], str(old) in folders) == (0, False)


@pytest.mark.skipif(FIREFOX, reason="only Chromium lets a test hold an answer back")
def test_a_picture_that_is_refused_just_as_its_folder_returns_is_asked_for_again(page, shoot):
    held = []
    page.route("**/full?*", lambda route: held.append(route), times=1)
    away = shoot.folder.rename(shoot.folder.with_name(".away"))
    expect(page.get_by_role("button", name="Locate it")).to_be_visible()
    with page.expect_request("**/full?*"):
        press(page, "z")
    away.rename(shoot.folder)
    expect(page.locator("#trouble")).to_be_empty()
    held[0].fulfill(status=409, json={"error": "It is not there."})
    expect(page.locator('.panes .full[data-state="ready"]')).to_be_visible()
