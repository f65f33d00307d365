"""Keys act on the photo that was meant, however fast they come and wherever the focus is."""

import pytest

from tests.support import shoots
from tests.support.review import expect, names, press, saved, stalled, tab, tile

pytestmark = pytest.mark.firefox


def all_maybes(page):
    press(page, "Control+a", "u", "Control+d")
    saved(page)
    return names(page).all_inner_texts()


@pytest.mark.parametrize(("key", "stars"), [("Shift+S", 4), ("5", 5), ("8", 4), ("]", 4)])
def test_done_spares_a_frame_whose_promotion_is_still_being_saved(page, shoot, key, stars):
    first, second, third = all_maybes(page)[:3]
    with stalled(shoot.daemon):
        press(page, "ArrowRight", key, "d")
    saved(page)
    assert (shoot.stars(second), shoot.stars(third)) == (stars, 1)
    assert shoot.tiles()[first]["bucket"] == "reject"


def test_done_after_a_split_or_an_undo_that_is_still_being_saved(page, shoot):
    all_maybes(page)
    tile(page, "coffee2").click()
    with stalled(shoot.daemon):
        press(page, "Control+Shift+G", "d")
    saved(page)
    assert [shoot.stars(f"coffee{number}") for number in range(3)] == [3, 3, 1]
    tile(page, "chelsea1").click()
    press(page, "5", "u")
    saved(page)
    with stalled(shoot.daemon):
        press(page, "Control+z", "d")
    saved(page)
    assert [shoot.stars(f"chelsea{number}") for number in range(3)] == [1, 5, 1]


def test_a_star_more_and_a_second_label_count_from_what_is_being_saved(page, shoot):
    first, second = all_maybes(page)[:2]
    with stalled(shoot.daemon):
        press(page, "p", "]", "ArrowRight", "9", "9")
    saved(page)
    assert (shoot.stars(first), shoot.tiles()[second]["label"] == "blue") == (5, False)


def test_stars_take_a_photo_out_of_the_maybes_before_the_next_key(page, shoot):
    first, second = all_maybes(page)[:2]
    tab(page, "Maybe").click()
    with stalled(shoot.daemon):
        press(page, "5", "x")
    saved(page)
    assert (shoot.stars(first), shoot.stars(second)) == (5, 1)


def test_letters_typed_in_a_list_do_nothing_to_photos(page, shoot):
    all_maybes(page)
    before = shoot.corrected()
    press(page, "Control+l", "d", "x", "1", "Enter")
    page.get_by_label("Shoot", exact=True).focus()
    press(page, "x", "Escape")
    saved(page)
    assert shoot.corrected() == before
    page.get_by_label("Reason").select_option("")
    press(page, "x")
    saved(page)
    assert shoot.corrected() != before


@pytest.mark.parametrize("view", ["c", "n"])
def test_under_a_filter_the_arrows_stay_in_the_stack_that_is_shown(page, view):
    stems = all_maybes(page)
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "p", "ArrowRight", "ArrowRight", "x", "ArrowLeft")
    tab(page, "Maybe").click()
    current = page.locator(".pane.current .name")
    for key, place in [(view, 4), ("ArrowLeft", 3), ("ArrowLeft", 3), ("ArrowRight", 4), ("ArrowRight", 5)]:
        press(page, key)
        expect(current).to_have_text(f"{stems[place]}.jpg")
    press(page, "ArrowRight")
    expect(page.locator(".notice")).to_contain_text("last frame of this stack")
    press(page, "ArrowDown")
    expect(current).to_have_text(f"{stems[6]}.jpg")


def test_undo_says_when_there_was_nothing_to_take_back(page, shoot):
    stem = names(page).first.inner_text()
    press(page, "x")
    saved(page)
    shoots.rate(shoot.sidecar(stem), 5)
    press(page, "Control+z")
    expect(page.locator(".notice")).to_contain_text("Nothing to take back")
    assert shoot.stars(stem) == 5
    press(page, "Backspace")  # only the red label is the page's by now
    expect(page.locator(".notice")).to_contain_text("Reset again")
    press(page, "Backspace")
    expect(page.locator(".mark.yours")).to_have_count(0)


def test_reset_takes_back_an_outside_rating_and_a_best_frame(page, shoot):
    before = shoot.tiles()
    shoots.rate(shoot.sidecar("coffee2"), 5)
    expect(tile(page, "coffee2").get_by_role("img", name="Keep, by you")).to_be_visible()
    tile(page, "coffee2").click()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".mark.yours")).to_have_count(0)
    press(page, "Shift+S", "Backspace")
    saved(page)
    assert (shoot.stars("coffee2"), shoot.tiles()["coffee2"]["rank"]) == (
        before["coffee2"]["stars"],
        before["coffee2"]["rank"],
    )


def test_a_blue_label_is_no_opinion_of_the_bucket(page):
    press(page, "9")
    expect(page.locator(".whose")).to_contain_text("Marked by you")
    expect(page.locator(".verdict .stars .blue")).to_be_visible()
    expect(page.locator(".mark.yours")).to_have_count(0)
