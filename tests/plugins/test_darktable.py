import shutil
from pathlib import Path

import pytest

from bridge.catalogs import read_catalog
from bridge.cli.app import run
from bridge.culling.verdict import Tier
from bridge.editors.install import install
from bridge.sidecars.marks import Marks
from tests.support import needs, people
from tests.support.daemon import serve, until
from tests.support.darktable import opened
from tests.support.editor_shoots import PLAN, frame, plan_files, series, sidecar_marks, write_plan, write_verdict
from tests.support.sidecars import array, change, cull, packet, photo, state, values


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("plain")) as session:
        yield session


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged") / "it's $(here) 100% é"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(folder / "home"))
        install("darktable", folder / "config")
    with opened(folder) as session:
        until(lambda: session.run("return (pcall(function() return dt.gui.libs.cullbridge.visible end))"))
        yield session
        assert "LUA ERROR" not in session.log()


def test_darktable_imports_a_culled_folder_with_our_stars_and_labels(plain, folder):
    paths = series(folder, 0) + series(folder, 1)
    assert run(["cull", str(folder), "--workers", "1"]) == 0
    expected = sidecar_marks(paths)
    assert len(set(expected.values())) > 1
    plain.add(*paths)
    assert plain.look(folder, "stars", "label") == expected
    for path in paths:  # darktable 5 does not rewrite a sidecar that it imports
        plain.change(path, 'dt.tags.attach(dt.tags.create("seen"), image)')
    until(lambda: all("seen" in values(Path(f"{path}.xmp"), "subject") for path in paths))
    assert not any(state([path]).marks for path in paths)  # although darktable has rewritten every sidecar
    assert run(["undo", str(folder)]) == 0
    assert not any(values(Path(f"{path}.xmp"), "Rating") for path in paths)


def test_darktable_still_imports_keywords_and_rights_that_our_sidecar_could_hide(plain, folder):
    theirs = packet('xmp:Rating="2"', array("dc:subject", "vows") + array("dc:rights", "Studio", kind="Alt"))
    file = photo(folder / "a.jpg", xmp=theirs.encode())
    cull([file], keywords=["Topics|beach"])
    plain.add(file)
    assert plain.look(folder, "stars", "label", "tags", "rights") == {
        "a.jpg": (2, "green", "Topics|beach,vows", "Studio")
    }


def test_darktable_skips_the_sidecar_that_is_for_lightroom(plain, folder):
    folder.mkdir()
    file = shutil.copyfile(needs.shared("camera/raw/complete-canon-s40.CRW"), folder / "a.CRW")
    cull([file], settings={"editor": "lightroom"})
    plain.add(file)
    assert plain.look(folder, "stars", "label") == {"a.CRW": (1, "")}  # reading it would shift the RAW's colours


def test_an_open_darktables_rewrites_are_not_corrections_but_a_new_rating_is(plain, folder):
    file = photo(folder / "a.jpg")
    sidecar = folder / "a.jpg.xmp"
    plain.add(file)
    until(sidecar.exists)
    cull([file])
    assert values(sidecar, "Rating") == ["4"]
    plain.change(file, 'dt.tags.attach(dt.tags.create("seen"), image)')
    until(lambda: "seen" in values(sidecar, "subject"))
    assert values(sidecar, "Rating") == ["1"] and not state([file]).marks and not state([file]).settled
    plain.change(file, "image.rating = 3 image.blue = true")
    until(lambda: values(sidecar, "Rating") == ["3"])
    assert state([file]).marks.stars == 3 and state([file]).corrected
    entries = read_catalog(plain.folder / "config" / "library.db")
    assert [entry.marks for entry in entries if entry.path == file] == [Marks(3, "blue")]


def test_verdicts_are_applied_on_import_with_no_daemon(plugged, folder):
    files = plan_files(folder)
    write_plan(files, keywords=["Topics|beach"])
    plugged.add(*sorted(folder.glob("*.jpg")), files["b"][0])
    expected = {
        "a.jpg": (3, "yellow", "b.dng"),
        "b.dng": (5, "green", "b.dng"),
        "b.jpg": (5, "green", "b.dng"),
        "c.jpg": (1, "red", "b.dng"),
        "d.jpg": (4, "green", "d.jpg"),
        "e.jpg": (1, "red", "e.jpg"),
    }
    until(lambda: plugged.look(folder, "stars", "label", "leader") == expected)
    assert not any(state(paths).marks for paths in files.values())

    write_verdict(files["a"], Tier.OUTSTANDING, "one", 1, keywords=["Topics|cake"])
    write_verdict(files["b"], Tier.UNLIKELY, "one", 3)
    assert plugged.press("apply sidecars", folder) == "6 of 6 photos have a verdict."
    now = plugged.look(folder, "stars", "tags", "leader")
    assert (now["a.jpg"], now["b.jpg"], now["b.dng"]) == ((5, "Topics|cake", "a.jpg"), *[(2, "", "a.jpg")] * 2)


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


def test_a_large_collection_is_put_aside_while_many_marks_are_written(plugged, folder):
    files = [photo(folder / f"{number}.jpg") for number in range(3)]
    plugged.add(*files)
    plugged.select(folder)
    look = """local libs = dt.gui.libs
    return { #dt.collection, #dt.gui.selection(), libs.collect.filter()[1].data, libs.timeline.visible }"""
    before = plugged.run(look)
    assert before[1] == 3 and before[3]
    assert plugged.run(f'require("cb_collection").expect(10) {look}') == before
    work = 'while at_work do require("cb_collection").expect(10 ^ 6) dt.control.sleep(20) end'
    plugged.run(f"at_work = true dt.control.dispatch(function() {work} end)")
    until(lambda: plugged.run(look) == [0, 0, "Cullbridge is at work", False])
    assert plugged.run(f'require("cb_collection").restore() {look}')[0] == 0
    plugged.run("at_work = false")
    until(lambda: plugged.run(look) == before)


def test_marks_written_together_reach_only_their_photos_and_ctrl_z_leaves_them(plugged, folder):
    files = plan_files(folder)
    plugged.add(*(path for paths in files.values() for path in paths))
    plugged.change(files["c"][0], "image.rating = 3 image.blue = true")
    code = """local editor, collection = require "cb_darktable", require "cb_collection"
    repeat collection.expect(10 ^ 6) dt.control.sleep(10) until collection.is_aside()
    require("cb_panel").actions:apply(editor.within(...))
    if require("cb_window").can_press_keys then dt.gui.action("views/lighttable/undo", 0, "", "", 1) end
    return dt.gui.current_view().id"""
    for tier, expected in ((Tier.OUTSTANDING, (5, "green")), (Tier.REJECT, (1, "red")), (Tier.UNLIKELY, (2, ""))):
        for paths in files.values():
            write_verdict(paths, tier, "one", 1)
        assert plugged.run(code, folder) == "lighttable"
        now = plugged.look(folder, "stars", "label")
        assert now.pop("c.jpg") == (3, "blue") and set(now.values()) == {expected}
    until(plugged.shown)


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
    until(lambda: (folder / "a.jpg.xmp").exists() and b'Rating="2"' in (folder / "a.jpg.xmp").read_bytes())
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
    until(lambda: b"seen" in sidecar.read_bytes() and b"</x:xmpmeta>" in sidecar.read_bytes())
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


def test_a_moment_is_a_filter_and_no_export_holds_our_critique(plugged, folder):
    files = plan_files(folder)
    write_plan(files)
    for stem in "ac":
        write_verdict(files[stem], *PLAN[stem], moments=["kiss"])
    plugged.add(*sorted(folder.glob("*.jpg")))
    plugged.press("apply sidecars", folder)
    before = plugged.shown()
    until(lambda: plugged.run('return require("cb_panel").widgets.moment.value') == "kiss")
    plugged.run('require("cb_panel").press("show moment")')
    until(lambda: plugged.shown() == {"a.jpg"})  # c is a reject

    exported = plugged.export(files["a"][0])
    data = until(lambda: exported.exists() and b"darktable:history" in (data := exported.read_bytes()) and data)
    assert b'Rating="3"' in data
    assert not [
        word for word in (b"kiss", b"eyes closed", b"softer", b"maybe", b"likely", b"score", b"Score") if word in data
    ]
    plugged.run('require("cb_panel").press("show all")')
    until(lambda: plugged.shown() == before)


def test_a_killed_daemon_is_asked_once_and_leaves_no_request_behind(plugged):
    home = plugged.folder / "home"
    (home / "mailbox").mkdir(parents=True, exist_ok=True)
    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    code = """local mailbox, asked = require "cb_mailbox", 0
    local function request(...) asked = asked + 1 return mailbox.request(...) end
    local client = require("cb_client").new { read = mailbox.read, request = request }
    return not client:try("status") and not client:try("status") and asked"""
    assert plugged.run(code) == 1
    (home / "daemon.json").unlink()
    until(lambda: not list((home / "mailbox").iterdir()))


def test_the_script_manager_can_stop_and_restart_it(plugged):
    code = """local script = require "cullbridge/cullbridge"
    script.destroy()
    local hidden = not dt.gui.libs.cullbridge.visible
    script.restart()
    return hidden"""
    assert plugged.run(code)
    until(lambda: plugged.run("return dt.gui.libs.cullbridge.visible"))


def test_a_day_with_the_daemon(plugged, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    with serve() as daemon:
        paths = series(folder, 0)
        plugged.add(*paths)
        plugged.press("cull selection", folder)
        assert plugged.look(folder, "stars", "label") == sidecar_marks(paths)
        assert set(plugged.look(folder, "leader").values()) == {paths[1].name}

        def corrections():
            rows = daemon.get("corrections")["corrections"]
            return [(Path(row["path"]), row["stars"]) for row in rows if Path(row["path"]).parent == folder]

        assert not corrections()
        plugged.change(paths[0], "image.rating = 3")
        assert until(corrections) == [(paths[0], 3)]

        (tmp_path / "library").mkdir()
        plugged.add(shutil.copy(paths[1], tmp_path / "library" / "renamed.jpg"))
        until(lambda: plugged.look(tmp_path / "library", "label")["renamed.jpg"])

        plugged.press("undo cull", folder)
        assert [plugged.look(folder, "stars", "label", "leader")[path.name] for path in paths] == [
            (stars, "", path.name) for stars, path in zip((3, 1, 1), paths, strict=True)
        ]

        live = tmp_path / "live"
        live.mkdir()
        plugged.run('require("cb_panel").actions:watch({ ... }, true)', live)
        arrived = [frame(live / "soft.jpg", 2, 0, 5)]
        until(lambda: plugged.look(live, "label"))
        arrived.append(frame(live / "sharp.jpg", 2, 1))
        until(lambda: plugged.look(live, "leader") == {"soft.jpg": "sharp.jpg", "sharp.jpg": "sharp.jpg"})
        until(lambda: plugged.look(live, "stars", "label") == sidecar_marks(arrived))
        assert not any(state([path]).marks for path in arrived)

        plugged.run('require("cb_collection").show_folder(...)', live)
        exported = plugged.export(arrived[1])
        until(exported.exists)
        frame(live / "later.jpg", 4, 0)
        until(lambda: plugged.look(live, "label").get("later.jpg"))
        daemon.settle()
        assert not plugged.look(exported.parent, "id") and list(exported.parent.iterdir()) == [exported]
        plugged.press("stop following")

        studio = tmp_path / "studio"
        studio.mkdir()
        daemon.post("folders", path=studio, live=True)
        frame(studio / "tethered.jpg", 3, 0)
        until(lambda: plugged.look(studio, "label").get("tethered.jpg"))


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


def test_the_number_to_keep_and_a_recognised_name_reach_darktable(plugged, folder, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    paths = sorted(people.party(folder, start=900 * 86400).glob("*.jpg"))
    with serve() as daemon:
        plugged.add(*paths)
        plugged.run('require("cb_collection").show_folder(...)', folder)
        plugged.run('require("cb_panel").actions:cull_folder(..., { keep = "3", profile = "built-in" })', folder)
        until(lambda: sum(stars >= 4 for stars in plugged.look(folder, "stars").values()) == 3)
        expected = people.name_someone(daemon, folder, "Bride")
        plugged.press("add names", folder)
        has_name = (
            "for _, tag in ipairs(dt.tags.get_tags(image)) do if tag.name == 'People|Bride' then return 1 end end"
        )
        assert {path.stem for path in paths if plugged.change(path, f"{has_name} return 0")} == expected
