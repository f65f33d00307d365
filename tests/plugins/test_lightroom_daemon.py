import json
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

from bridge.daemon import instance
from bridge.editors import presence
from bridge.sidecars.marks import Marks
from tests.support import needs, people
from tests.support.daemon import serve, until
from tests.support.editor_shoots import frame, plan_files, series, sidecar_marks, write_plan
from tests.support.photo_files import padded
from tests.support.sidecars import state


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
        lightroom.hurry()
        lightroom.start()

        # Import and cull.
        first = series(folder, 0)
        (folder / "broken.jpg").write_bytes(b"words")
        said = lightroom.menu("Import and Cull", folder, "ok")
        assert said.startswith("Imported 3.") and "broken.jpg: " in said.splitlines()[1]
        assert "\nKeep: 1 (4 stars, green)\nMaybe: 0\n" in said
        assert lightroom.marks() == sidecar_marks(first, str.title)
        assert [(stack[0], len(stack)) for stack in lightroom.stacks()] == [(first[1].name, 3)]

        # A changed rating comes back as a correction.
        lightroom.rows()[first[0].name].rating = 5
        lightroom.until(lambda: daemon.get("corrections")["corrections"])
        assert [(row["path"], row["stars"]) for row in daemon.get("corrections")["corrections"]] == [(str(first[0]), 5)]
        assert lightroom.collection("Keepers Inside Stacks") == {first[0].name}
        lightroom.app.bezels = lightroom.lua.table()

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
        lightroom.menu("Cull Folder", "ok")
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

        # One that cannot be culled is not missed, and none arrives in another catalog.
        assert not list(lightroom.app.bezels.values())
        (live / "broken.jpg").write_bytes(b"words")
        lightroom.until(lambda: lightroom.app.bezels[1])
        assert lightroom.app.bezels[1].startswith("Not imported: broken.jpg")
        lightroom.state.path = "/another.lrcat"
        lightroom.until(lambda path=frame(live / "later.jpg", 4, 0): daemon.photo(path))  # noqa: B008
        lightroom.rounds()
        assert "later.jpg" not in lightroom.rows()

        studio = tmp_path / "studio"
        studio.mkdir()
        daemon.post("folders", path=studio, live=True)
        frame(studio / "tethered.jpg", 3, 0)
        lightroom.until(lambda: lightroom.marks().get("tethered.jpg", [None])[0])

        lightroom.app.tick = str(folder)
        lightroom.menu("Watch Folders", "ok")
        assert json.dumps(str(folder)) in json.dumps(daemon.get("folders"))
        assert len(lightroom.app.bezels) == 1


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
        lightroom.hurry()
        lightroom.start()
        converted = lightroom.add(dng)
        lightroom.select(converted)
        lightroom.until(lambda: converted.rating)
        assert converted.rating == daemon.photo(raw)["stars"]


def test_keepers_are_imported_by_the_name_that_lightroom_has_for_the_folder(lightroom, tmp_path):
    share, drive = tmp_path / "share", tmp_path / "Z"
    paths = series(share / "job", 0) + series(share / "job", 1)
    drive.symlink_to(share)  # as a mapped drive does, it resolves to another path
    with serve() as daemon:
        choices = {"keep": "1", "import": "keepers", "profile": daemon.get("profiles")["active"]}
        assert "cannot keep" in lightroom.menu("Import and Cull", drive / "job", "ok", style="warning", keep="many")
        assert lightroom.menu("Import and Cull", drive / "job", "ok", **choices).startswith("Imported 1.")
        (keeper,) = (daemon.photo(path) for path in paths if daemon.photo(path)["bucket"] == "keep")
        (row,) = lightroom.rows().values()
        assert row.path == keeper["path"].replace(str(share), str(drive))

        lightroom.select(row)
        lightroom.menu("Open Review Page", style=None)
        assert lightroom.app.opened == f"{daemon.page}&photo={keeper['id']}"
        assert "has a name yet" in lightroom.menu("Add People's Names", "ok")

        lightroom.hurry()
        lightroom.start()
        lightroom.menu("Follow a Live Folder", drive / "job")
        frame(share / "job" / "new.jpg", 2, 0)
        lightroom.until(lambda: "new.jpg" in lightroom.rows())
        assert all(row.path.startswith(str(drive)) for row in lightroom.rows().values())
    assert presence.last_heard("lightroom")[1] == "14.3"


def test_a_search_fills_a_collection_and_names_become_keywords(lightroom, folder, home):
    files = plan_files(folder)
    write_plan(files)
    row, asked = lightroom.add(files["a"][0]), []
    matches = [{"path": str(files[stem][0])} for stem in "ad"]
    replies = {
        "photos": [{"photos": [{"id": "p", "shoot": "s", "bucket": "keep"}]}],
        "find": [{"state": "ready", "photos": matches}, {"state": "downloading", "done": 0.4, "photos": []}],
        "names": [{"photos": [{"path": row.path, "names": ["Zoë", "Lee, Jo|Ann"]}]}],
    }

    def http(url, *_):
        asked.append(urlsplit(url))
        return 200, json.dumps(replies.get(asked[-1].path.rpartition("/")[2], [{"api": 1}]).pop()).encode()

    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    lightroom.host.http = http
    lightroom.hurry()
    said = lightroom.menu("Find in This Shoot", "ok", words="crème & cake #1")
    assert said == "Found 1, and 1 more that you have not imported." and lightroom.collection("Found") == {"a.jpg"}
    assert parse_qs(asked[-1].query) == {"shoot": ["s"], "text": ["crème & cake #1"]}
    lightroom.menu("Add People's Names", "ok")
    assert set(row.keywords) == {"People|Zoë", "People|Lee Jo Ann"}


def test_a_recognised_name_becomes_a_keyword(lightroom, folder):
    paths = sorted(people.party(folder, start=901 * 86400).glob("*.jpg"))
    with serve() as daemon:
        daemon.cull(folder)
        expected, rows = people.name_someone(daemon, folder, "Bride"), {one.stem: lightroom.add(one) for one in paths}
        lightroom.menu("Add People's Names", "ok")
    assert {stem for stem, row in rows.items() if "People|Bride" in row.keywords} == expected


def test_a_rating_that_could_not_be_told_gives_way_only_to_a_later_choice(lightroom, folder):
    def rate_on_the_page(path):
        daemon.post("edits", action="stars", photos=[daemon.photo(path)["id"]], stars=2)

    with serve() as daemon:
        lightroom.hurry()
        lightroom.start()
        earlier, _, later = paths = series(folder, 0)
        lightroom.menu("Import and Cull", folder, "ok")
        daemon.post("folders", path=folder)
        send, lightroom.host.http = lightroom.host.http, lambda *_: (None, None)
        rate_on_the_page(earlier)
        for path in paths:
            lightroom.rows()[path.name].rating = 5
        lightroom.rounds()
        lightroom.idle(1)  # the plugin's clock counts whole seconds
        rate_on_the_page(later)
        lightroom.host.http = send
        lightroom.until(lambda: daemon.photo(earlier)["own"]["stars"] == 5)
        lightroom.rounds()
        assert [daemon.photo(path)["own"]["stars"] for path in paths] == [5, 5, 2]
        assert [lightroom.rows()[path.name].rating for path in paths] == [5, 5, 2]
