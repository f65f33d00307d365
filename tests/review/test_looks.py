"""Every view can be read: by axe-core's rules, and on small screens."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bridge.culling.verdict import Eyes, Face
from tests.support import needs
from tests.support.browser import opened
from tests.support.review import expect, press, saved, tile

pytestmark = pytest.mark.firefox

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
VIEWS = {"g": ".grid", "e": ".panes", "c": ".panes", "n": ".panes", "w": ".everyone", "t": ".topics", "l": ".live"}
DIALOGS = ("Edit shoot", "Cards", "Export", "Folders", "Learn", "Settings", "Keys", "Coverage")


def violations(page):
    if not AXE.exists():
        needs.missing(f"axe-core (npm install --prefix {sys.prefix} axe-core)")
    page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text('utf-8')} }} }}")
    result = page.evaluate("() => axe.run({resultTypes: ['violations']})")
    assert "color-contrast" in [rule["id"] for rule in result["passes"]]  # it did look
    found = result["violations"]
    return [(rule["id"], node["html"][:120], node["failureSummary"]) for rule in found for node in rule["nodes"]]


def test_axe_finds_nothing_in_any_view_or_dialog(page, shoot):
    shoot.overrule(astronaut0={"moments": ["kiss"]})
    expect(page.get_by_label("Moment", exact=True)).to_contain_text("Kiss")
    press(page, "ArrowRight", "x", "ArrowRight", "9", "Home")
    saved(page)
    found = {}
    for name in DIALOGS:
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.wait_for_function("() => !document.querySelector('dialog .late')")
        found[name] = violations(page)
        press(page, "Escape")
    for key, view in VIEWS.items():
        press(page, key)
        expect(page.locator(view)).to_be_visible()
        expect(page.locator(view).get_by_text("Loading…")).to_have_count(0)
        found[key] = violations(page)
    assert {place: faults for place, faults in found.items() if faults} == {}


def test_unlit_stars_can_be_seen(page):
    """axe-core passes over a text of one sign."""

    def luminance(locator, part):
        grey = int(locator.evaluate(f"(node) => getComputedStyle(node).{part}")[4:].split(",")[0]) / 255
        return ((grey + 0.055) / 1.055) ** 2.4 + 0.05

    press(page, "1")
    star = page.get_by_role("button", name="5 stars")
    assert luminance(star, "color") / luminance(page.locator(".toolbar"), "backgroundColor") >= 4.5


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (768, 1024)])
def test_the_face_that_the_reason_names_is_in_view_and_nothing_overprints(browser, shoot, width, height):
    plain = Face([0.3, 0.1, 0.5, 0.3], Eyes.OPEN, {}, 0.9, 0.9, 0, False, [0, 0, 0], True)
    faces = [replace(plain, person=person) for person in range(4)]
    blink = [*faces[:2], replace(faces[2], eyes=Eyes.CLOSED), replace(faces[3], eyes=Eyes.CLOSED, blinking=True)]
    reasons = ["eyes closed, first from right", *["a reason that is long enough to fill more than one line here"] * 3]
    shoot.overrule(astronaut0={"faces": faces}, astronaut1={"faces": blink, "faults": ["eyes"], "reasons": reasons})
    with opened(browser, shoot.link, {"viewport": {"width": width, "height": height}}) as page:
        tile(page, "astronaut1").click()
        press(page, "e")
        marked = page.locator(".frame.current .face:has(.bad)")
        expect(marked).to_have_attribute("data-person", "3")
        expect(marked).to_be_in_viewport(ratio=0.95)
        reasons, stack = (page.locator(part).bounding_box() for part in (".reasons", ".stack h3"))
        assert reasons["y"] + reasons["height"] <= stack["y"]
        cut_off = "(bars) => bars.filter((bar) => bar.scrollWidth > bar.clientWidth).length"
        assert page.locator(".top, .filters, .toolbar, .toolbar > *").evaluate_all(cut_off) == 0
