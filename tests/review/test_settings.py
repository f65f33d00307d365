"""Changing the settings from the page."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import settings
from bridge.culling.scoring import profile
from bridge.daemon.review.settings_file import save
from bridge.errors import CullbridgeError
from bridge.store.profiles import save_profile
from bridge.store.store import Store
from tests.support.review import expect, names, press, saved

FILES = [
    "# mine\n",
    "# mine\r\nworkers = 1\r\n[Sidecars]\r\nEDITOR = 'both' # why\r\n[Sidecars.Stars]\r\nReject = 1\r\n",
    "\ufeff# mine\nsidecars = { flags = true, stars = { keep = 4 } }\n",
    "# mine\nsidecars.flags = true\nsidecars.stars.keep = 4\n[daemon]\npoll = true",
    "[sidecars.labels] # mine\nkeep = 'blue'\n[daemon]\npoll = true\n[sidecars.label-names]\nred = 'Röt'\n",
]


@given(st.sampled_from(FILES), st.text(st.characters(exclude_categories=["Cs"])), st.integers(0, 5))
def test_a_change_keeps_the_comments_and_every_other_setting(tmp_path, text, name, stars):
    path = tmp_path / "settings.toml"
    path.write_bytes(text.encode())
    wanted = settings.load(path).model_dump() | {"profile": name}
    wanted["sidecars"]["editor"], wanted["sidecars"]["stars"]["reject"] = "darktable", stars
    save(path, {"profile": name, "sidecars": {"editor": "darktable", "stars": {"reject": stars}}})
    assert settings.load(path).model_dump() == wanted
    assert all(comment in path.read_text("utf-8") for comment in ("# mine", "# why") if comment in text)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_with_a_mistake_is_left_as_it_is(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("profile = wedding")
    with pytest.raises(CullbridgeError, match="quotes"):
        save(path, {"profile": "default"})
    assert path.read_text() == "profile = wedding"


@pytest.mark.parametrize("body", [{"profile": "nobody's"}, {"stars": {"keep": 6}}, {"editor": "x"}, {"workers": 1}])
def test_an_impossible_setting_is_refused(daemon, body):
    before = daemon.get("settings")
    assert daemon.http.post("settings", json=body).status_code == 400
    assert daemon.get("settings") == before


@pytest.mark.firefox
def test_stars_labels_and_editor_reach_the_file_and_the_open_shoot(page, daemon, shoot):
    file = daemon.home / "settings.toml"
    file.write_text("# mine\n")
    ours, theirs = names(page).all_inner_texts()[:6:3]
    press(page, *["ArrowRight"] * 3, "5", ",")
    for label, option in [("Keep: label", "blue"), ("Highlight: stars", "4"), ("Editor", "darktable")]:
        page.get_by_label(label, exact=True).select_option(option)
    assert "--" not in page.get_by_role("dialog").inner_text()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".notice")).to_contain_text("now follows the settings")
    assert "# mine" in file.read_text()
    assert tomllib.loads(file.read_text()) == {
        "sidecars": {"editor": "darktable", "stars": {"outstanding": 4}, "labels": {"keep": "blue"}}
    }
    assert (shoot.stars(ours), shoot.stars(theirs)) == (4, 5)
    assert "<rdf:li>3</rdf:li>" in shoot.sidecar(ours).read_text("utf-8")  # darktable's number for blue


@pytest.mark.firefox
def test_the_taste_in_force_is_shown_and_the_built_in_one_is_a_click_away(page, daemon):
    with Store(daemon.home) as store:
        save_profile(store, "default", profile.default())
    page.get_by_role("button", name="Learn").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("In force: Your own taste")
    page.get_by_text("Go back to the built-in taste").click()
    expect(dialog).to_contain_text("In force: The built-in taste")
    assert daemon.get("profiles")["active"] == "built-in"
    page.get_by_text("Learn now").click()
    expect(page.locator(".lesson")).to_contain_text("ratings")
    assert "--" not in dialog.inner_text()
    page.get_by_text("Use my own taste").click()
    expect(dialog).to_contain_text("In force: Your own taste")
    saved(page)
