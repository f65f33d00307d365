import json
import shutil
import subprocess
from pathlib import Path

import pytest

from bridge.culling.verdict import Tier
from bridge.daemon import instance
from bridge.sidecars.marks import Marks
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests import needs
from tests.daemon.harness import serve, until
from tests.photos.builders import padded
from tests.plugins.fake_lightroom import Lightroom
from tests.plugins.shoots import AWKWARD, frame, plan_files, series, write_plan, write_verdict
from tests.sidecars.kit import photo, state, values

APPLY = "Apply Verdicts from Sidecars"


@pytest.fixture
def lightroom(tmp_path):
    return Lightroom(tmp_path / "Modules")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / AWKWARD


@pytest.fixture
def files(folder, lightroom):
    files = plan_files(folder)
    for first, *_ in files.values():
        lightroom.add(first)
    return files


def sidecar_marks(paths):
    colours = ["Red", "Yellow", "Green"]
    sidecars = {path.name: Path(f"{path}.xmp") for path in paths}
    return {n: (int(values(s, "Rating")[0]), colours[int(values(s, "colorlabels")[0])]) for n, s in sidecars.items()}


def test_sidecars_are_applied_with_no_daemon(lightroom, files):
    copy, video = lightroom.add(files["a"][0], isVirtualCopy=True), lightroom.add("a.mov", isVideo=True)
    write_plan(files, {"flags": True}, keywords=["Topics|beach"])
    assert lightroom.menu(APPLY) == "5 of 5 photos have a verdict."
    rows = lightroom.rows()
    assert [(row.rating, row.label, row.pickStatus) for row in list(rows.values())[:5]] == [
        (3, "Yellow", 0),
        (5, "Green", 1),
        (1, "Red", -1),
        (4, "Green", 1),
        (1, "Red", -1),
    ]
    assert (copy.rating, video.rating, list(rows["a.jpg"].keywords)) == (None, None, ["Topics|beach"])
    shown = [rows["a.jpg"].fields[name] for name in ("bucket", "score", "rank", "reasons")]
    assert shown == ["maybe", "0.80", "3 of 4", "eyes closed, second from left; softer than <b>"]
    assert [lightroom.collection(name) for name in ("Keep", "Maybe", "Reject", "Best of Each Stack")] == [
        {"b.dng", "d.jpg"},
        {"a.jpg"},
        {"c.jpg", "e.jpg"},
        {"b.dng", "d.jpg", "e.jpg"},
    ]
    steps = lightroom.state.undo_steps
    lightroom.menu(APPLY)
    assert lightroom.state.undo_steps == steps
    write_verdict(files["c"], Tier.LIKELY, "one", 4, keywords=["Topics|cake"])
    lightroom.menu(APPLY)
    assert (rows["c.jpg"].rating, rows["c.jpg"].pickStatus, list(rows["c.jpg"].keywords)) == (3, 0, ["Topics|cake"])
    assert lightroom.collection("Reject") == {"e.jpg"}


def test_keywords_arrive_without_a_verdict(lightroom, files):
    with Writer(SidecarSettings()) as writer:
        writer.apply(writer.plan(files["a"], None, None, ["Topics|coast + mountain"]))
    lightroom.menu(APPLY)
    row = lightroom.rows()["a.jpg"]
    assert (row.rating, row.fields.bucket, list(row.keywords)) == (None, None, ["Topics|coast + mountain"])


def test_the_photographers_marks_stay(lightroom, files):
    rows = lightroom.rows()
    rows["a.jpg"].label, rows["c.jpg"].rating, rows["d.jpg"].rating = "To print", 5, 4
    write_plan(files)
    lightroom.menu(APPLY)
    rows["b.dng"].rating = None
    for stem in files:
        write_verdict(files[stem], Tier.UNLIKELY, "one", 1)
    assert "c.jpg" in lightroom.collection("Keep") - lightroom.collection("Reject")
    lightroom.menu(APPLY)
    assert [rating for rating, _ in lightroom.marks().values()] == [2, None, 5, 4, 2]
    assert rows["a.jpg"].label == "To print"
    write_verdict(files["c"], Tier.UNLIKELY, "one", 1, decided=Marks(3))
    lightroom.menu(APPLY)
    assert rows["c.jpg"].rating == 5  # the page has not heard of their five stars, so it cannot overrule them


def test_marks_that_lightroom_read_from_a_raws_sidecar_are_still_ours(lightroom, folder):
    files = [photo(folder / "a.CR2")]
    write_verdict(files, Tier.KEEP, "one", 1)
    row = lightroom.add(files[0], rating=4, label="Green")
    write_verdict(files, Tier.LIKELY, "one", 2)
    lightroom.menu(APPLY)
    assert (row.rating, row.label) == (3, "Yellow")
    write_verdict(files, Tier.LIKELY, "one", 2, decided=Marks(5))
    lightroom.menu(APPLY)
    assert row.rating == 5
    write_verdict(files, Tier.LIKELY, "one", 2, withdraw=True)
    lightroom.menu(APPLY)
    assert row.rating == 3


def test_a_stack_can_be_selected_with_its_best_frame_active(lightroom, files):
    write_plan(files)
    lightroom.menu(APPLY)
    rows = lightroom.rows()
    lightroom.select(rows["c.jpg"])
    lightroom.menu("Select This Photo's Stack", style=None)
    same = lightroom.lua.eval("rawequal")
    assert len(lightroom.state.selected) == 4 and same(lightroom.state.selected[1], rows["b.dng"].photo)


def test_importing_stacks_with_each_keeper_on_top_of_its_own(lightroom, folder):
    files = plan_files(folder)
    write_plan(files)
    editor = lightroom.lua.eval("function(app) return app.run('cb_lightroom.lua') end")(lightroom.app)
    paths = lightroom.lua.table(*sorted(map(str, folder.iterdir())))
    start = lightroom.lua.eval("function(t, e, p) return t.start(function() e.import(p) e.import(p) end) end")
    task = start(lightroom.app.tasks, editor, paths)
    lightroom.until(lambda: task.done)
    assert lightroom.stacks() == [("b.dng", "a.jpg", "c.jpg"), ("d.jpg",), ("e.jpg",)]


def test_faults_are_explained(lightroom, files):
    assert "cullbridge serve" in lightroom.menu("Cull Selection", style="warning")
    write_plan(files)
    lightroom.state.busy = True
    assert "busy" in lightroom.menu(APPLY, style="warning")
    lightroom.state.busy = False
    sidecar = Path(f"{files['a'][0]}.xmp")
    sidecar.write_text(sidecar.read_text("utf-8").replace('Version="1"', 'Version="2"'), "utf-8")
    assert "cullbridge plugin install lightroom" in lightroom.menu(APPLY, style="warning")


@pytest.mark.parametrize(
    ("status", "reply", "advice"),
    [
        (200, b'{"api": 0}', "running Cullbridge is too old"),
        (200, b'{"api": 2}', "plugin is too old"),
        (401, b"", "accept"),
    ],
)
def test_a_daemon_of_another_version_is_explained(lightroom, files, home, status, reply, advice):
    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    lightroom.host.http = lambda *_: (status, reply)
    assert advice in lightroom.menu("Cull Selection", style="warning")


def test_the_plugin_starts_the_daemon_from_its_manager_section(lightroom, home):
    (home / "settings.toml").write_text("[daemon]\nport = 0\n")
    lightroom.host.may_execute = True
    properties = lightroom.lua.table()
    section = lightroom.app.run("Manager.lua").sectionsForTopOfDialog(lightroom.app.factory, properties)[1]
    lightroom.finish()
    assert properties.status == "Cullbridge is not running."
    try:
        for button in (1, 2):
            section[2][button].action()
            lightroom.finish()
        assert properties.status.endswith("is running.") and lightroom.app.opened == instance.running().page
    finally:
        if address := instance.running():
            address.call("stop", {})
            until(lambda: not instance.running())


def test_a_day_with_the_daemon(lightroom, folder, tmp_path):
    with serve() as daemon:
        lightroom.start()

        # Import and cull.
        first = series(folder, 0)
        lightroom.menu("Import and Cull", folder)
        assert lightroom.marks() == sidecar_marks(first)
        assert [(stack[0], len(stack)) for stack in lightroom.stacks()] == [(first[1].name, 3)]

        # A changed rating comes back as a correction.
        lightroom.rows()[first[0].name].rating = 5
        lightroom.until(lambda: daemon.get("corrections")["corrections"])
        assert [(row["path"], row["stars"]) for row in daemon.get("corrections")["corrections"]] == [(str(first[0]), 5)]

        # A rating that only the catalog has is told before the cull, and outlives undo.
        second = series(tmp_path / "older", 1)
        rows = [lightroom.add(path) for path in second]
        rows[2].rating = 5
        lightroom.select(*rows)
        send, sent = lightroom.host.http, []

        def cancel_once_started(url, body, headers):
            sent.append(url.rpartition("/")[2])
            lightroom.host.cancel = lightroom.host.cancel or '"cull"' in (body or "")
            return send(url, body, headers)

        lightroom.host.http = cancel_once_started
        assert "Cancelled" in lightroom.menu("Cull Selection", style="warning") and "cancel" in sent
        lightroom.host.http, lightroom.host.cancel = send, False
        lightroom.menu("Cull Folder")
        assert state([second[2]]).marks == Marks(5) and rows[2].rating == 5 and rows[1].rating > rows[0].rating
        assert lightroom.menu("Teach My Taste from Selection", style="warning")  # too few to learn from
        lightroom.menu("Undo Cull", "ok")
        assert [(row.rating, row.label, row.fields.bucket) for row in rows] == [(None, "", None)] * 2 + [(5, "", None)]

        # A copy under another name takes its verdict along.
        (tmp_path / "library").mkdir()
        copy = lightroom.add(shutil.copy(first[1], tmp_path / "library" / "renamed.jpg"))
        lightroom.select(copy)
        lightroom.until(lambda: copy.rating)
        assert copy.rating == lightroom.rows()[first[1].name].rating

        # Frames that arrive in a followed folder are imported, and the better one goes on top.
        live = tmp_path / "live"
        live.mkdir()
        lightroom.menu("Follow a Live Folder", live)
        for name, second, blur in (("soft.jpg", 0, 5), ("sharp.jpg", 1, 0)):
            frame(live / name, 2, second, blur)
            lightroom.until(lambda name=name: name in lightroom.rows() and lightroom.rows()[name].rating)
        assert ("sharp.jpg", "soft.jpg") in lightroom.stacks()

        studio = tmp_path / "studio"
        studio.mkdir()
        daemon.post("folders", path=studio, live=True)
        frame(studio / "tethered.jpg", 3, 0)
        lightroom.until(lambda: lightroom.marks().get("tethered.jpg", [None])[0])

        lightroom.app.tick = str(folder)
        lightroom.menu("Watch Folders", "ok")
        assert json.dumps(str(folder)) in json.dumps(daemon.get("folders"))
        assert not list(lightroom.app.bezels.values())


def test_a_verdict_follows_a_raw_that_is_converted_to_dng_and_renamed(lightroom, tmp_path):
    (tmp_path / "card").mkdir()
    raw = padded("preview-only-nikon-d7100.NEF", tmp_path / "card")
    # A stand-in for the converter: other image data, with the capture's EXIF.
    dng = shutil.copyfile(needs.shared("camera/raw/complete-canon-6d.dng"), tmp_path / "wedding-001.dng")
    tags = ["-Make", "-Model", "-ExifIFD:all", "-ExifIFD:SerialNumber<SerialNumber", "-XMP:all="]
    subprocess.run(
        [needs.program("exiftool"), "-q", "-overwrite_original", "-TagsFromFile", raw, *tags, dng], check=True
    )
    with serve() as daemon:
        daemon.cull(raw.parent)
        lightroom.start()
        converted = lightroom.add(dng)
        lightroom.select(converted)
        lightroom.until(lambda: converted.rating, seconds=30)
        assert converted.rating == daemon.photo(raw)["stars"]
