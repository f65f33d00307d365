"""A home, a profile and sidecars that release 0.2.0 made.

In the archive, `wedding` was culled with `--keep 2`. Then coffee1 was made the best frame, astronaut2 was split off,
astronaut1 got 5 stars and chelsea1 was rejected on the page, and coffee2 got 5 stars in its sidecar. `before` holds the
sidecars from before that cull. The pictures are scikit-image's, and the cached features were left out.
"""

import json
import shutil
import sqlite3
import subprocess
import zlib
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from PIL import Image

from bridge.daemon.folders import Folders
from bridge.sidecars.marks import Marks
from bridge.store.store import Store
from tests.support import needs
from tests.support.daemon import serve, until
from tests.support.photo_files import jpeg, raf, scene, sensor, write
from tests.support.shoots import cullbridge, rows
from tests.support.sidecars import change, contents, cull, listed, packet, set_colours, values

THEIRS = {"astronaut1": 5, "chelsea1": 1, "coffee2": 5}


@pytest.fixture
def folder(tmp_path, home):
    root = tmp_path.resolve()
    shutil.unpack_archive(Path(__file__).with_name("made_by_0.2.0.zip"), root)
    with closing(sqlite3.connect((root / "home" / "cullbridge.db").replace(home / "cullbridge.db"))) as database:
        database.create_function("placed", 1, lambda at: at.replace("ROOT", str(root)))
        database.create_function("crc", 1, lambda text: zlib.crc32(text.encode()))
        for table in ("files", "match_keys", "photos"):
            database.execute(f"UPDATE {table} SET path = CAST(placed(CAST(path AS TEXT)) AS BLOB)")
        database.execute("UPDATE photos SET (capture, memo) = (placed(capture), placed(memo))")
        database.execute("UPDATE photos SET memo_checksum = crc(memo)")
        database.execute("UPDATE documents SET (body, checksum) = (placed(body), crc(placed(body)))")
        database.commit()
    return root / "wedding"


def run(*arguments):
    result = cullbridge(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def culled(folder, *options):
    found = {Path(row["path"]).stem: row for row in rows(run("cull", folder, "--json", *options))}
    assert {stem: row["own"]["stars"] for stem, row in found.items() if row["own"]["stars"]} == THEIRS
    assert found["rocket"]["own"]["label"] == "blue"
    assert all(found[stem]["corrected"] for stem in THEIRS)
    assert not holds_critique(folder)
    return found


def assert_undone(folder):
    before, left = contents(folder.with_name("before")), contents(folder)
    assert left.items() >= before.items()
    others = {name for name in left.keys() - before.keys() if not name.endswith((".jpg", ".RAF"))}
    assert {name[:-8]: int(values(folder / name, "Rating")[0]) for name in others} == THEIRS
    assert not any(b"urn:cullbridge" in data for data in left.values())


def test_it_opens_whole_and_can_be_undone_after_another_cull(folder):
    found = culled(folder, "--profile", "studio")
    assert found["coffee1"]["rank"] == 1
    assert found["astronaut2"]["stack"] != found["astronaut0"]["stack"] == found["astronaut1"]["stack"]
    assert {stem for stem, row in found.items() if row["bucket"] == "keep"} <= {"coffee1", *THEIRS}  # the quota of 2
    run("undo", folder)
    assert_undone(folder)


def holds_critique(folder):
    return any(b"Reasons" in data or b"Ledger" in data for data in contents(folder).values())


def test_the_daemon_converts_its_sidecars_unasked_and_those_of_a_copy(folder, tmp_path):
    (folder / "astronaut0.jpg.xmp").unlink()
    copy = shutil.copytree(folder, tmp_path.resolve() / "copy")

    def ratings(place):
        return {path.name: values(path, "Rating") for path in place.glob("*.xmp")}

    before = ratings(folder)
    with Store() as store:
        Folders(store).add_culled([folder])  # as that release's command did
    with serve(copy) as daemon:
        until(lambda: (copy / "cullbridge.jsonl").exists() and (folder / "cullbridge.jsonl").exists())
        daemon.settle()
    for place in (folder, copy):
        assert not holds_critique(place) and ratings(place).items() >= before.items()
        assert any(line["verdict"].get("reasons") for line in listed(place).values())
    assert not (folder / "astronaut0.jpg.xmp").exists()
    run("undo", folder)
    assert_undone(folder)


@pytest.mark.parametrize("kind", ["jpg", "png", "tif"])
def test_an_export_holds_none_of_the_critique_in_its_sidecars_or_inside_its_photos(folder, tmp_path, kind):
    file, to = folder / f"embedded.{kind}", tmp_path / "client"
    Image.fromarray(scene()).save(file)
    exiftool = [needs.program("exiftool"), "-q", "-overwrite_original"]
    subprocess.run([*exiftool, f"-XMP<={folder / 'coffee2.jpg.xmp'}", file], check=True)
    if kind == "tif":  # ExifTool rewrites attributes as elements
        subprocess.run([*exiftool, "-XMP:Title=Vows", file], check=True)
    before = contents(folder)
    assert b"Reasons" in before[file.name]
    run("export", folder, "--to", to, "--bucket", "all")
    assert "0 files copied" in run("export", folder, "--to", to, "--bucket", "all").stdout
    assert contents(folder) == before and not any(b"cullbridge:Score" in data for data in contents(to).values())
    assert not holds_critique(to) and values(to / "coffee2.jpg.xmp", "Rating") == ["5"]
    assert subprocess.check_output([*exiftool, "-s3", "-Rating", to / file.name]).strip() == b"5"
    assert Image.open(to / file.name).tobytes() == Image.open(file).tobytes()


def test_a_cull_names_the_critique_inside_photos_and_takes_it_out_only_under_embed(folder):
    file = folder / "coffee2.jpg"
    subprocess.run([needs.program("exiftool"), "-q", "-overwrite_original", f"-XMP<={file}.xmp", file], check=True)
    before = file.read_bytes()
    assert "reasons inside 1 photo" in run("cull", folder).stdout and file.read_bytes() == before
    assert "reasons inside" not in run("cull", folder, "--embed").stdout and not holds_critique(folder)


def test_a_reject_in_its_sidecar_is_not_repeated_for_a_new_photo_of_that_name(folder, tmp_path):
    file = write(tmp_path / "new" / "a.RAF", raf(jpeg(scene(5)), sensor(5)))
    change(shutil.copy(folder / "coffee1.jpg.xmp", file.with_name("a.RAF.xmp")), "xmp:Rating", -1)
    run("cull", file.parent)
    assert not values(file.with_suffix(".xmp"), "pick")


def test_it_can_be_undone_at_once(folder):
    run("undo", folder)
    assert_undone(folder)


def test_its_sidecars_alone_say_whose_each_mark_is(folder, home):
    (home / "cullbridge.db").unlink()
    culled(folder)


def as_it_wrote(path, dialect, attributes, **claims):
    ledger = quoteattr(json.dumps({"dialect": dialect, "claims": claims}))
    ours = f'xmlns:cullbridge="urn:cullbridge:xmp/" cullbridge:Version="1" cullbridge:Ledger={ledger}'
    path.write_text(packet(f"{attributes} {ours}"))


def claim(value, origin, replaced=None, **more):
    return {"value": value, "origin": origin, "wrote": str(value), "replaced": [replaced and str(replaced)], **more}


@pytest.mark.parametrize(("name", "numbers"), [("Blue", []), ("Blau", []), ("Blue", ["3"])])
def test_a_label_from_before_its_cull_does_not_become_a_correction(raw, name, numbers):
    claims = {"stars": claim(4, "verdict"), "label": {"value": "blue", "origin": "found", "wrote": numbers or None}}
    as_it_wrote(raw.darktable, "darktable", f'xmp:Rating="4" xmp:Label="{name}"', **claims)
    set_colours(raw.darktable, *numbers)
    found = cull(raw.files).state
    assert found.marks == Marks(label="blue") and not found.corrected


@pytest.mark.parametrize(
    ("beneath", "hidden", "theirs"),
    [
        (claim(-1, "found"), -1, Marks(flag=-1)),
        (claim(-1, "copy"), -1, Marks(flag=-1)),
        (claim(2, "copy"), 2, Marks(2)),
        (claim(2, "copy"), 3, Marks(3)),
        (claim(4, "verdict"), 3, Marks(3)),
        (claim(4, "verdict"), 4, Marks()),
    ],
    ids=["a reject", "a copied reject", "copied stars", "a changed copy", "a changed verdict", "our verdict"],
)
def test_a_decision_on_its_page_stands_and_reset_brings_back_what_that_hid(raw, beneath, hidden, theirs):
    as_it_wrote(raw.lightroom, "lightroom", 'xmp:Rating="5"', stars=claim(5, "decided", 4, beneath=claim(4, "verdict")))
    as_it_wrote(raw.darktable, "darktable", 'xmp:Rating="5"', stars=claim(5, "decided", hidden, beneath=beneath))
    done = cull(raw.files)
    assert done.state.marks.stars == 5 and not done.state.marks.flag
    assert values(raw.darktable, "Rating") == ["5"] and "-1" not in values(raw.lightroom, "pick")
    assert cull(raw.files, stored_journal=done.stored_journal, withdraw=True).state.marks == theirs


def test_stars_under_a_reject_from_its_page_come_back_as_stars(raw):
    as_it_wrote(raw.darktable, "darktable", 'xmp:Rating="-1"', stars=claim(-1, "decided", 3, beneath=claim(3, "found")))
    done = cull(raw.files)
    assert done.state.marks.flag == -1
    assert cull(raw.files, stored_journal=done.stored_journal, withdraw=True).state.marks == Marks(3)


@pytest.mark.parametrize(
    ("rating", "told", "attribute", "theirs"),
    [
        (1, {"stars": claim(3, "reported")}, 'xmp:Rating="3"', 3),
        (-1, {"flag": claim(1, "reported")}, 'xmpDM:pick="1"', 1),
    ],
    ids=["stars", "a pick"],
)
def test_a_plugins_report_outranks_the_earlier_mark_that_it_was_not_written_over(raw, rating, told, attribute, theirs):
    as_it_wrote(raw.darktable, "darktable", f'xmp:Rating="{rating}"', stars=claim(4, "verdict"))
    as_it_wrote(raw.lightroom, "lightroom", attribute, **told)
    assert cull(raw.files).state.marks == Marks(**dict.fromkeys(told, theirs))
