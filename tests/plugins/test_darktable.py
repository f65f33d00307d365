import shutil
from pathlib import Path

import pytest

from bridge.catalogs import read_catalog
from bridge.cli.app import run
from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks
from tests.support import needs, people
from tests.support.daemon import serve, until
from tests.support.darktable import opened
from tests.support.editor_shoots import PLAN, frame, plan_files, saved, series, sidecar_marks, write_plan, write_verdict
from tests.support.sidecars import array, cull, packet, photo, state, values


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("plain")) as session:
        yield session


def test_darktable_imports_a_culled_folder_with_our_stars_and_labels(plain, folder):
    paths = series(folder, 0) + series(folder, 1)
    assert run(["cull", str(folder), "--workers", "1"]) == 0
    expected = sidecar_marks(paths)
    assert len(set(expected.values())) > 1
    plain.add(*paths)
    assert plain.look(folder, "stars", "label") == expected
    for path in paths:  # darktable 5 does not rewrite a sidecar that it imports
        plain.change(path, 'dt.tags.attach(dt.tags.create("seen"), image)')
    until(lambda: all("seen" in saved(Path(f"{path}.xmp"), "subject") for path in paths))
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
    until(lambda: saved(sidecar, "Rating"))
    cull([file])
    assert values(sidecar, "Rating") == ["4"]
    plain.change(file, 'dt.tags.attach(dt.tags.create("seen"), image)')
    until(lambda: "seen" in saved(sidecar, "subject"))
    assert values(sidecar, "Rating") == ["1"] and not state([file]).marks and not state([file]).settled
    plain.change(file, "image.rating = 3 image.blue = true")
    until(lambda: saved(sidecar, "Rating") == ["3"])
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


def test_marks_written_together_reach_only_their_photos_and_ctrl_z_leaves_them(plugged, folder, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))  # its notes explain darktable 5's late saves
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


@pytest.fixture(scope="module")
def running(plugged):
    """It runs from its first use on, so the tests that need none come before."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
        with serve() as daemon:
            yield daemon


@pytest.fixture
def daemon(running, plugged, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_HOME", str(plugged.folder / "home"))
    return running


def test_a_day_with_the_daemon(plugged, folder, tmp_path, daemon):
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

    assert plugged.shown() == {"soft.jpg", "sharp.jpg"}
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


def test_the_number_to_keep_and_a_recognised_name_reach_darktable(plugged, folder, daemon):
    paths = sorted(people.party(folder, start=900 * 86400).glob("*.jpg"))
    plugged.add(*paths)
    plugged.run('require("cb_collection").show_folder(...)', folder)
    panel = 'local widgets = require("cb_panel").widgets '
    until(lambda: plugged.run(panel + "return #widgets.profile > 1"))
    plugged.run(panel + 'widgets.keep.text, widgets.profile.selected = "3", #widgets.profile')
    plugged.press("cull folder", folder)
    until(lambda: plugged.run(panel + "return widgets.keep.text") == "")  # or the next shoot would be cut to three
    until(lambda: sum(stars >= 4 for stars in plugged.look(folder, "stars").values()) == 3)
    expected = people.name_someone(daemon, folder, "Bride")
    plugged.press("add names", folder)
    has_name = "for _, tag in ipairs(dt.tags.get_tags(image)) do if tag.name == 'People|Bride' then return 1 end end"
    assert {path.stem for path in paths if plugged.change(path, f"{has_name} return 0")} == expected
