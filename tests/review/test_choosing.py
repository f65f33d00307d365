"""Spares, highlights, moments and the search box."""

import re

import pytest

from bridge.culling.verdict import Tier
from tests.support.review import expect, names, press, saved, tab, tile

pytestmark = pytest.mark.firefox

SPARE = {"tier": Tier.UNLIKELY, "spare": True, "moments": []}
MAYBE = {"tier": Tier.LIKELY, "spare": False, "moments": []}
KEEP = {"tier": Tier.KEEP, "spare": False, "moments": []}


@pytest.fixture
def shoot(shoot):
    shoot.overrule(
        astronaut0=KEEP | {"tier": Tier.OUTSTANDING, "moments": ["posed group", "laughter"]},
        astronaut1=SPARE | {"moments": ["posed group"]},
        astronaut2=SPARE,
        coffee0=KEEP | {"moments": ["toast"]},
        coffee1=SPARE,
        coffee2=MAYBE,
        chelsea0=MAYBE,
        chelsea1=SPARE,
        chelsea2=MAYBE | {"tier": Tier.REJECT},
    )
    return shoot


def test_spares_are_counted_apart_and_never_come_up_for_a_decision(page, shoot):
    expect(page.get_by_role("group", name="Bucket").locator("small")).to_have_text(list("912241"))
    for stem in ("coffee2", "chelsea0", "coffee2"):
        press(page, "j")
        expect(page.locator(".grid .current .name")).to_have_text(stem)
    press(page, "d")
    saved(page)
    assert (shoot.tiles()["coffee2"]["bucket"], shoot.tiles()["coffee1"]["spare"]) == ("reject", True)
    tab(page, "Maybe").click()
    expect(names(page)).to_have_text(["chelsea0"])
    press(page, "2")
    expect(page.get_by_text("No maybes left")).to_be_visible()
    tab(page, "Spare").click()
    expect(names(page)).to_have_count(5)
    tile(page, "coffee1").click()
    press(page, "u")
    saved(page)
    expect(tab(page, "Maybe").locator("small")).to_have_text("1")
    assert shoot.stars("coffee1") == 3


def test_five_stars_make_a_highlight_and_four_unmake_one(page):
    press(page, "4")
    tile(page, "coffee0").click()
    press(page, "5")
    saved(page)
    tab(page, "Highlights").click()
    expect(names(page)).to_have_text(["coffee0"])
    expect(page.locator(".standing")).to_contain_text("a highlight")


def test_a_moment_is_a_filter_that_lasts_through_a_reload(page):
    moments = page.get_by_label("Moment", exact=True)
    expect(moments.locator("option")).to_have_text(["Any moment", "Laughter (1)", "Posed group (2)", "Toast (1)"])
    tile(page, "astronaut0").click()
    page.locator(".verdict").get_by_role("button", name="Posed group").click()
    expect(page).to_have_url(re.compile("moment=posed"))
    page.reload()
    expect(names(page)).to_have_count(2)
    tab(page, "Keep").click()
    expect(names(page)).to_have_text(["astronaut0"])
    moments.select_option("toast")
    expect(names(page)).to_have_text(["coffee0"])


def test_the_search_box_finds_what_photos_show(page):
    press(page, "Control+f", *"a cat")
    expect(page.get_by_text("No file here has that name")).to_be_visible()
    press(page, "Enter")
    expect(names(page)).to_have_text([re.compile("chelsea")] * 3, timeout=600_000)  # the model may be downloaded


def test_a_quota_says_what_it_covered(page, shoot):
    press(page, "k")
    shoot.edit("label", "chelsea2", label="blue")  # the page redraws while the number is selected
    expect(page.locator(".stars .blue")).to_be_visible()
    press(page, "1", "Enter")
    expect(page.locator(".notice")).to_contain_text("Keeping 1")
    page.get_by_role("button", name="Coverage").click()
    expect(page.locator(".coverage b")).to_have_text("1 keeper of 9 photos")
    expect(page.locator(".coverage p")).to_have_text(shoot.daemon.get(f"shoots/{shoot.id}/coverage")["coverage"])
