"""Whose each mark is, in a real darktable."""

from pathlib import Path

import pytest

from bridge.culling.verdict import Tier
from bridge.editors.install import install
from bridge.sidecars.marks import Marks
from tests.support.daemon import serve, until
from tests.support.darktable import opened
from tests.support.editor_shoots import plan_files, saved, series, write_plan, write_verdict
from tests.support.sidecars import change, packet, photo, state, values


def test_the_photographers_marks_groups_and_duplicates_stay(plugged, folder):
    files = plan_files(folder)
    plugged.add(*(path for paths in files.values() for path in paths))
    plugged.change(files["c"][0], "image.rating = 5 image.blue = true")
    plugged.change(files["e"][0], f"image:group_with(dt.database.get_image({plugged.look(folder, 'id')['a.jpg']}))")
    plugged.change(files["d"][0], "image:duplicate()")
    write_plan(files)
    plugged.press("apply sidecars", folder)
    now = plugged.look(folder, "stars", "label", "leader")
    assert now["c.jpg"] == (5, "blue", "c.jpg")  # their five stars are not hidden in a group either
    assert (now["a.jpg"], now["e.jpg"]) == ((3, "yellow", "a.jpg"), (1, "red", "a.jpg"))
    assert (now["d.jpg"][0], now["d.jpg+"][:2]) == (4, (1, ""))
    plugged.change(files["d"][0], "image.rating = 1")
    plugged.press("apply sidecars", folder)
    assert plugged.look(folder, "stars")["d.jpg"] == 1


def test_one_star_on_a_photo_that_came_with_the_cameras_zero_stays(plugged, folder):
    file = photo(folder / "a.jpg", xmp=packet('xmp:Rating="0"').encode())
    plugged.add(file)
    assert plugged.look(folder, "stars") == {"a.jpg": 0}
    plugged.change(file, "image.rating = 1")
    Path(f"{file}.xmp").unlink(missing_ok=True)  # as if darktable wrote no sidecars, so that only the plugin can know
    write_verdict([file], Tier.KEEP, "one", 1)
    plugged.press("apply sidecars", folder)
    assert plugged.look(folder, "stars") == {"a.jpg": 1}


def test_their_two_stars_on_a_spare_stay_and_imported_ones_do_not(plugged, folder):
    theirs, ours = [photo(folder / "a.jpg")], [photo(folder / "b.jpg")]
    plugged.add(*theirs)
    plugged.rounds()
    plugged.run("dt.gui.selection {}")
    plugged.change(theirs[0], "image.rating = 2")
    until(lambda: saved(folder / "a.jpg.xmp", "Rating") == ["2"])
    (folder / "a.jpg.xmp").unlink()  # as if darktable wrote no sidecars
    for files in (theirs, ours):
        write_verdict(files, Tier.UNLIKELY, files[0].stem, 1)
    plugged.press("apply sidecars", folder)
    plugged.add(*ours)
    plugged.rounds()
    for files in (theirs, ours):
        write_verdict(files, Tier.KEEP, files[0].stem, 1)
    plugged.press("apply sidecars", folder)
    assert plugged.look(folder, "stars") == {"a.jpg": 2, "b.jpg": 4}


@pytest.mark.parametrize(
    ("first", "second", "stars"),
    [({}, {}, 5), ({"decided": Marks(3)}, {"decided": Marks(2)}, 2)],
    ids=["verdicts", "choices on the page"],
)
def test_marks_that_darktable_saves_late_are_no_choice(plugged, folder, monkeypatch, first, second, stars):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    files, sidecar = [photo(folder / "a.jpg")], folder / "a.jpg.xmp"
    plugged.add(*files)
    write_verdict(files, Tier.KEEP, "one", 1, **first)
    plugged.press("apply sidecars", folder)
    plugged.rounds()
    write_verdict(files, Tier.OUTSTANDING, "one", 1, **second)
    plugged.change(files[0], 'dt.tags.attach(dt.tags.create("seen"), image)')  # it saves all that its library holds
    until(lambda: "seen" in saved(sidecar, "subject"))
    write_verdict(files, Tier.OUTSTANDING, "one", 1)
    assert values(sidecar, "Rating") == [str(stars)] and state(files).marks == second.get("decided", Marks())

    held = plugged.look(folder, "stars")["a.jpg"]
    change(sidecar, "xmp:Rating", held)  # the same from another program is their choice
    assert held != stars and state(files).marks.stars == held


def test_going_back_to_an_old_verdict_in_darktable_is_a_choice_with_no_daemon(plugged, folder, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    files = [photo(folder / "a.jpg")]
    plugged.add(*files)
    for tier in (Tier.KEEP, Tier.OUTSTANDING):
        write_verdict(files, tier, "one", 1)
        plugged.press("apply sidecars", folder)
    plugged.change(files[0], "image.rating = 4")
    until(lambda: state(files).marks == Marks(4))
    plugged.rounds()
    write_verdict(files, Tier.LIKELY, "one", 1)
    assert values(folder / "a.jpg.xmp", "Rating") == ["4"]
    plugged.press("apply sidecars", folder)
    assert plugged.look(folder, "stars") == {"a.jpg": 4}


def test_our_marks_and_groups_are_still_ours_after_they_correct_the_cameras_clock(folder, tmp_path):
    files, place = plan_files(folder), tmp_path / "darktable"
    write_plan(files)
    install("darktable", place / "config")
    with opened(place) as editor:
        editor.add(files["a"][0], files["d"][0])
        until(lambda: editor.look(folder, "leader")["a.jpg"] == "d.jpg")
        for stem in "ad":
            editor.change(files[stem][0], 'image.exif_datetime_taken = "2024:06:01 13:00:00"')
        editor.rounds()
    write_verdict(files["a"], Tier.KEEP, "one", 3)
    with opened(place) as editor:
        editor.run('require("cb_panel").actions:apply(require("cb_darktable").within(...))', folder)
        assert editor.look(folder, "stars", "leader")["a.jpg"] == (4, "a.jpg")


def test_a_collapsed_groups_rating_goes_only_to_the_photo_on_show(plugged, folder, monkeypatch):
    def press_key(action, element, member, value):
        """A click on a collapsed group selects all of it. In darktable 5, a key that Lua presses can hang it."""
        code = """local images, action, element, member, value = ...
        for index, id in ipairs(images) do images[index] = dt.database.get_image(id) end
        dt.gui.selection(images)
        local window = require "cb_window"
        if window.can_press_keys then return dt.gui.action("views/thumbtable/" .. action, 0, element, "", 1) and nil end
        window.run(function() for _, image in ipairs(images) do image[member] = value end end)"""
        plugged.run(code, list(plugged.look(folder, "id").values()), action, element, member, value)

    def corrections():
        rows = daemon.get("corrections")["corrections"]
        return {Path(row["path"]): row["stars"] for row in rows if Path(row["path"]).parent == folder}

    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    paths = series(folder, 5)
    with serve() as daemon:
        plugged.add(*paths)
        plugged.run('require("cb_collection").show_folder(...)', folder)
        plugged.press("cull selection", folder)
        daemon.post("folders", path=folder)
        before, leader = plugged.look(folder, "stars", "label", "leader"), paths[1].name
        plugged.run("dt.gui.selection {} dt.gui.libs.global_toolbox.grouping = true")
        plugged.rounds()  # after which it has forgotten what was selected
        assert plugged.shown() == {leader}
        stars, key = (4, "four") if before[leader][0] == 5 else (5, "five")
        press_key("rating", key, "rating", stars)
        press_key("color label", "blue", "blue", True)
        first = 'local editor = require "cb_darktable" return editor.first_of(editor.ids(dt.gui.action_images))'
        assert plugged.run(first) == plugged.look(folder, "id")[leader]  # the page opens there, not at a hidden one
        expected = before | {leader: (stars, "green,blue", leader)}
        until(lambda: plugged.look(folder, "stars", "label", "leader") == expected)
        until(lambda: daemon.settle() or corrections() == {paths[1]: stars})
        assert not any(any(daemon.photo(path)["own"].values()) for path in paths[::2])
        assert plugged.look(folder, "stars", "label", "leader") == expected

        press_key("rating", "reject", "rating", -1)
        until(lambda: plugged.look(folder, "stars") == {name: row[0] for name, row in before.items()} | {leader: -1})

        plugged.run("dt.gui.libs.global_toolbox.grouping = false")  # now they see what they rate
        press_key("rating", "three", "rating", 3)
        until(lambda: corrections().get(paths[1]) == 3)
        assert set(plugged.look(folder, "stars").values()) == {3}


@pytest.mark.parametrize("mark", [5, -1], ids=["stars", "reject"])
def test_a_mark_that_the_plugin_notices_late_does_not_undo_a_later_choice(plugged, folder, monkeypatch, mark):
    def hold_plugin(held):
        code = """local catalog, held = require("cb_panel").actions.catalog, ...
        while held and catalog.busy do dt.control.sleep(10) end
        catalog.busy = held"""
        plugged.run(code, held)

    def shown():
        own = daemon.photo(path)["own"]
        return -1 if own["flag"] == -1 else own["stars"], plugged.look(folder, "stars")[path.name]

    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    path = series(folder, 3 if mark == 5 else 4)[0]
    with serve() as daemon:
        plugged.add(path)
        plugged.run('require("cb_collection").show_folder(...)', folder)
        plugged.press("cull selection", folder)
        daemon.post("folders", path=folder)
        hold_plugin(True)
        try:
            plugged.change(path, f"image.rating = {mark}")
            until(lambda: shown() == (mark, mark))  # the daemon has it from darktable's sidecar
            daemon.post("edits", action="stars", photos=[daemon.photo(path)["id"]], stars=2)
        finally:
            hold_plugin(False)
        plugged.rounds(3)
        assert shown() == (2, 2)

        plugged.change(path, f"image.rating = {mark}")  # the same again is a new choice
        plugged.rounds(3)
        until(lambda: shown() == (mark, mark))
