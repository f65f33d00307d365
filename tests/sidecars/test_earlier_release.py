"""A home, a profile and sidecars that release 0.2.0 made.

In the archive, `wedding` was culled with `--keep 2`. Then coffee1 was made the best frame, astronaut2 was split off,
astronaut1 got 5 stars and chelsea1 was rejected on the page, and coffee2 got 5 stars in its sidecar. `before` holds the
sidecars from before that cull. The pictures are scikit-image's, and the cached features were left out.
"""

import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.shoots import cullbridge, rows
from tests.support.sidecars import contents, values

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
    assert not any(b"Reasons" in data or b"Ledger" in data for data in contents(folder).values())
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


def test_it_can_be_undone_at_once(folder):
    run("undo", folder)
    assert_undone(folder)


def test_its_sidecars_alone_say_whose_each_mark_is(folder, home):
    (home / "cullbridge.db").unlink()
    culled(folder)
