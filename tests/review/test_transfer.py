"""Copying cards, exporting and editing shoots, in a real browser."""

import os
import shutil

import pytest

from tests.support import shoots
from tests.support.browser import opened
from tests.support.cards import card, contents
from tests.support.daemon import serve
from tests.support.review import expect, names, press, tab, tile

pytestmark = pytest.mark.firefox


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_mounted_cards_are_offered_copied_and_reviewed(browser, tmp_path, home):
    (home / "settings.toml").write_text(f"[ingest]\ncard_folders = ['{tmp_path / 'media'}']")
    job, backup = tmp_path / "Smith", tmp_path / "backup"
    with serve() as daemon, opened(browser, daemon.page) as page:
        cards = [card(tmp_path / "media" / "EOS", raw=True), card(tmp_path / "media" / "NIKON", "Test Two", start=500)]
        expect(page.get_by_text("EOS and NIKON are in the readers")).to_be_visible()
        button(page, "Copy and cull…").click()
        page.get_by_label("Copy to").fill(str(cards[0] / "copies"))
        button(page, "Copy and cull").click()
        expect(page.locator("dialog[open] .fault")).to_contain_text("must lie apart")
        for label, text in {
            "Copy to": job,
            "Backup": backup,
            "File names": "{job}-{sequence}",
            "Creator": "Zoë",
        }.items():
            page.get_by_label(label).fill(str(text))
        button(page, "Copy and cull").click()
        expect(page.locator("dialog[open] span.safe")).to_have_count(4)
        expect(page.locator("dialog[open]")).to_contain_text("Culled 6 photos")
        button(page, "Review the photos").click()
        expect(page.locator(".grid .tile")).to_have_count(6)
        expect(page.locator(".offers p")).to_have_count(0)
        with page.expect_response("**/ingest"):
            page.reload()
        expect(page.locator(".grid .tile")).to_have_count(6)
        expect(page.locator(".offers p")).to_have_count(0)
        assert contents(job) == contents(backup) == contents(*cards)
        shutil.rmtree(cards[0])
        card(cards[0], start=9000)
        expect(page.locator(".offers p")).to_contain_text(["EOS is in the reader"])
    assert "Zoë" in (job / "Smith-0001.xmp").read_text("utf-8") and "Zoë" in (home / "settings.toml").read_text("utf-8")


def test_a_card_copied_again_to_its_subfolder_leads_to_the_whole_shoot(browser, tmp_path):
    shoots.shoot(tmp_path / "job/first", ["rocket"], 1)
    second = card(tmp_path / "NIKON", "Test Two", start=500)
    shutil.copytree(second / "DCIM/100TEST", tmp_path / "job/second")
    with serve() as daemon:
        daemon.cull(tmp_path / "job")
        with opened(browser, daemon.page) as page:
            button(page, "Cards").click()
            page.get_by_label("give its folder").fill(str(second))
            page.get_by_label("Copy to").fill(str(tmp_path / "job/second"))
            button(page, "Copy and cull").click()
            expect(page.locator("dialog[open]")).to_contain_text("Culled")
            button(page, "Review the photos").click()
            expect(page.locator(".grid .tile")).to_have_count(4)


def test_the_filter_and_a_client_s_list_are_exported_with_the_last_stars(page, shoot, tmp_path):
    def exported():
        page.get_by_label("Copy to").fill(str(out))
        page.get_by_role("button", name="Export 2 photos").or_(
            page.get_by_role("button", name="Export 1 photo")
        ).click()
        expect(page.locator("dialog")).to_have_count(0)
        return sorted(name for name in os.listdir(out) if name.endswith(".jpg"))

    out = tmp_path / "out"
    shoot.edit("bucket", *shoot.tiles(), bucket="maybe")
    tile(page, "coffee2").click()
    press(page, "5")
    tab(page, "Keep").click()
    expect(names(page)).to_have_text(["coffee2"])
    button(page, "Export").click()
    assert exported() == ["coffee2.jpg"] and 'xmp:Rating="5"' in (out / "coffee2.jpg.xmp").read_text("utf-8")

    shutil.rmtree(out)
    for finish in (
        lambda: exported() == ["astronaut1.jpg", "chelsea0.jpg"],
        lambda: not button(page, "Show them").click(),
    ):
        button(page, "Export").click()
        page.get_by_label("File names").fill("ASTRONAUT1, chelsea0.JPG, a<b>cake</b>_001")
        expect(page.locator(".remarks")).to_contain_text("Not found: a<b>cake</b>_001")
        assert finish()
    expect(names(page)).to_have_text(["astronaut1", "chelsea0"])


def test_a_wrong_clock_is_fixed_and_shoots_are_merged_renamed_and_split(browser, tmp_path):
    for number, scene in enumerate(shoots.SCENES[:3]):
        shoots.frame(tmp_path / f"job/a{number}.jpg", scene, 600 * number, camera="First")
        shoots.frame(tmp_path / f"job/b{number}.jpg", scene, 600 * number - 10**8, shift=8, camera="Second")
    shoots.frame(tmp_path / "job/next day.jpg", "rocket", 86400, camera="First")
    options = ".shoots option"
    with serve() as daemon:
        daemon.cull(tmp_path / "job")
        with opened(browser, daemon.page) as page:
            expect(page.locator(options)).to_contain_text([f"job ({place} of 3)" for place in (3, 2, 1)])
            page.locator("select.shoots").select_option(index=1)
            expect(page.locator(".offers")).to_contain_text("Second says that it shot 3 years before")
            button(page, "Fix the clock…").click()
            expect(page.locator("dialog[open]")).to_contain_text(
                "moved 3 years 62 days 9 hours 46 minutes 40 seconds later"
            )
            button(page, "These show one moment").click()
            expect(page.locator(".grid .tile")).to_have_count(6)

            expect(page.locator(".offers")).to_contain_text("2 shoots, because there are pauses")
            button(page, "Merge them…").click()
            page.get_by_role("checkbox", name="job (2 of 2)").check()
            button(page, "Merge").click()
            expect(page.locator(".grid .tile")).to_have_count(7)
            button(page, "Edit shoot").click()
            page.get_by_label("Name", exact=True).fill("Anna & <Ben>")
            button(page, "Rename").click()
            expect(page.locator(options)).to_contain_text(["Anna & <Ben>"])

            tile(page, "next day").click()
            button(page, "Edit shoot").click()
            page.get_by_role("button", name="Split before next day").click()
            expect(page.locator(options)).to_contain_text(["job", "Anna & <Ben>"])
            expect(page.locator(".notice")).to_contain_text("The shoot is split")
            with page.expect_response("**/about"):
                page.reload()
            expect(page.locator(".grid .tile")).not_to_have_count(0)
            expect(page.locator(".offers p")).to_have_count(0)
