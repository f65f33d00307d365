"""A real browser and a real darktable, side by side on one daemon."""

import shutil
import sys
from pathlib import Path

import pytest

from bridge.editors.install import install
from tests.support import browser, darktable
from tests.support.daemon import serve, until
from tests.support.editor_shoots import series
from tests.support.review import expect, names, press, tab, tile


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def editor(tmp_path, home, monkeypatch):
    """Its browser only notes the address, for the test's own browser to open."""
    (tmp_path / "browser.py").write_text(f"import sys; open({str(tmp_path / 'address')!r}, 'w').write(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {tmp_path / 'browser.py'} %s")
    install("darktable", tmp_path / "darktable" / "config")
    with darktable.opened(tmp_path / "darktable") as running:
        yield running
        assert "LUA ERROR" not in running.log()


def test_two_cards_become_a_reviewed_and_stacked_film_roll_of_keepers(editor, tmp_path, home):
    (home / "settings.toml").write_text(f"[ingest]\ncard_folders = ['{tmp_path / 'media'}']")
    job = tmp_path.resolve() / "Smith"
    for scene, card in enumerate("AB"):  # each has a sharp frame between two blurred ones
        pictures = tmp_path / "media" / card / "DCIM" / "100TEST"
        for number, path in enumerate(series(pictures, scene)):
            shutil.move(path, pictures / f"{card}{number}.JPG")
    with serve() as daemon, browser.chromium() as chromium, browser.opened(chromium, daemon.page) as page:
        button(page, "Copy and cull…").click()
        page.get_by_label("Copy to").fill(str(job))
        button(page, "Copy and cull").click()
        expect(page.locator("dialog[open]")).to_contain_text("Culled 6 photos", timeout=120_000)
        button(page, "Review the photos").click()
        tile(page, "A2").click()
        press(page, "3")
        until(lambda: daemon.photo(job / "A2.JPG")["own"]["stars"] == 3)

        until(lambda: editor.run('return require("cb_panel").widgets.folder.value or ""').endswith("Smith"))
        assert editor.press("cull and import").startswith("Imported 3.")
        assert editor.look(job, "leader") == {"A1.JPG": "A1.JPG", "A2.JPG": "A1.JPG", "B1.JPG": "B1.JPG"}
        assert editor.look(job, "label") == {"A1.JPG": "green", "A2.JPG": "yellow", "B1.JPG": "green"}
        until(lambda: editor.shown() == {"A1.JPG", "A2.JPG", "B1.JPG"})

        # Ratings given on either side, while the other is open, show on both and stay.
        tab(page, "Keep").click()
        editor.change(job / "A2.JPG", "image.rating = 5")
        expect(names(page)).to_have_text(["A1", "A2", "B1"])
        tile(page, "A2").click()
        press(page, "2")
        editor.change(job / "B1.JPG", "image.rating = 3")
        expect(names(page).filter(has_text="B1")).to_have_count(0)
        until(lambda: editor.look(job, "stars")["A2.JPG"] == 2)
        daemon.settle()
        corrected = {row["path"]: row["stars"] for row in daemon.get("corrections")["corrections"]}
        assert corrected == {str(job / "A2.JPG"): 2, str(job / "B1.JPG"): 3}
        assert [editor.look(job, "stars")[name] for name in ("A2.JPG", "B1.JPG")] == [2, 3]

        words = "people at a casino table"
        found = until(lambda: (reply := daemon.get("find", text=words))["state"] == "ready" and reply, 600)["photos"]
        expected = {Path(row["path"]).name for row in found} & editor.shown()
        assert expected and "B1.JPG" not in expected
        editor.run('local panel = require "cb_panel" panel.widgets.words.text = ... panel.press("find")', words)
        until(lambda: editor.shown() == expected)
        editor.run('require("cb_panel").press("show all")')
        until(lambda: "B1.JPG" in editor.shown())

        editor.change(job / "B1.JPG", 'dt.gui.selection { image } require("cb_panel").press("review page")')
        address = until(lambda: (tmp_path / "address").exists() and (tmp_path / "address").read_text())
        assert address == f"{daemon.page}&photo={daemon.photo(job / 'B1.JPG')['id']}"
