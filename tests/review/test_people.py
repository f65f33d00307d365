"""The People view, by keyboard and by mouse."""

import re
from itertools import count

import pytest

from tests.support import people
from tests.support.browser import opened
from tests.support.review import Shoot, expect, names, press

pytestmark = pytest.mark.firefox

_DAYS = count(500)


@pytest.fixture
def party(daemon, tmp_path):
    folder = people.party(tmp_path.resolve() / "party", start=next(_DAYS) * 86400)
    daemon.cull(folder)
    return Shoot(daemon, folder)


def cards(page):
    return page.get_by_role("listbox").get_by_role("option")


def test_find_name_merge_split_hide_and_forget_by_keyboard(browser, party):
    party.edit("bucket", "7d", bucket="reject")
    party.edit("bucket", "3abc", bucket="keep")
    with opened(browser, party.link) as page:
        expect(names(page)).to_have_count(8)
        press(page, "w")
        expect(page.get_by_role("button", name="Find people")).to_be_visible()
        press(page, "Enter")
        expect(cards(page)).to_have_text(
            [
                re.compile(r"\d of 5 keptKey"),
                re.compile(r"\d of 5 keptKey"),
                re.compile(r"\d of 2"),
                re.compile("0 of 1"),
            ]
        )
        expect(cards(page).locator('img[data-state="ready"]')).to_have_count(4)

        press(page, "End", "F2")
        page.get_by_label("Name", exact=True).fill("<b>Gran</b>")
        press(page, "Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()
        press(page, "\\")
        expect(cards(page)).to_have_text([re.compile("<b>Gran</b>0 of 1")])
        press(page, "p")
        expect(page.get_by_text("Everyone is in a keeper.")).to_be_visible()
        assert party.tiles()["7d"]["bucket"] == "keep"

        press(page, "\\", "\\", "End", "Space", "ArrowLeft", "Space", "m")
        expect(cards(page).last).to_have_text(re.compile(r"<b>Gran</b>\d of 3"))
        press(page, "Control+z")
        expect(cards(page)).to_have_count(4)
        press(page, "Home", "s")
        expect(cards(page)).to_have_count(5)
        press(page, "End", "s", "Escape")
        expect(cards(page)).to_contain_text(["of 5", "of 4", "of 2", "of 1", "of 1"])
        press(page, "Home", "ArrowRight", "ArrowRight", "k")
        expect(cards(page).nth(2)).to_contain_text("Key")
        press(page, "h")
        expect(cards(page)).to_have_count(4)

        page.reload()
        expect(cards(page)).to_contain_text(["of 5", "of 4", "of 1", "of 1"])
        page.get_by_role("button", name="Save names").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name="Save names").press("Enter")
        expect(page.get_by_text("Saved names in the sidecars of 1 photo.")).to_be_visible()
        assert "People|&lt;b&gt;Gran" in party.sidecar("7d").read_text("utf-8")
        paths = [str(party.folder / name) for name in ("7d.jpg", "6c.jpg", "absent.jpg")]
        assert party.daemon.post("people/names", paths=paths) == {
            "photos": [{"path": paths[0], "names": ["<b>Gran</b>"]}]
        }

        page.get_by_role("button", name="Forget").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name="Forget").press("Enter")
        expect(page.get_by_role("button", name="Find people")).to_be_visible()


def test_filters_best_frames_and_refusals(browser, party):
    daemon, route = party.daemon, f"shoots/{party.id}/people"
    assert daemon.get(route) == {"on": False, "people": []}
    assert daemon.finish(daemon.post(route))["message"] == "Found 4 people."
    first, second, third, _ = (person["id"] for person in daemon.get(route)["people"])
    for wrong in (
        {"action": "merge", "people": [first]},
        {"action": "key", "people": [first, ""]},
        {"action": "name", "people": [first, second]},
        {"action": "name", "people": [first], "name": "x" * 101},
        {"action": "split", "people": [first], "photos": ["none"]},
    ):
        assert daemon.http.post(f"{route}/edits", json=wrong).status_code == 400
    assert daemon.http.get("shoots/none/people").status_code == 404

    with opened(browser, party.link) as page:
        page.get_by_label("Person", exact=True).select_option(first)
        expect(names(page)).to_have_count(5)
        page.get_by_label("Person", exact=True).select_option(third)
        expect(names(page)).to_have_text([re.compile("3abc")])
        press(page, "Escape", "w")
        cards(page).first.click()
        cards(page).nth(1).click(modifiers=["Control"])
        page.get_by_role("button", name="Photos together").click()
        expect(names(page)).to_have_text([re.compile("0ab"), re.compile("1ba"), re.compile("3abc"), re.compile("5ab")])

        press(page, "w")
        page.get_by_role("button", name="Best of each").click()
        press(page, "Enter")
        expect(names(page)).to_have_text([re.compile("2a"), re.compile("4b"), re.compile("6c"), re.compile("7d")])
        press(page, "w", "Escape", "Home", "ArrowRight", "ArrowRight", "b")
        expect(page).to_have_url(re.compile(f"current={party.tiles()['6c']['id']}"))
