import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bridge.catalogs import CatalogPhoto, read_catalog
from bridge.errors import CullbridgeError
from bridge.sidecars.marks import Marks
from bridge.sidecars.settings import LabelNames
from tests.support import needs


@pytest.fixture
def lrcat(tmp_path):
    folder = tmp_path / "100% #1? é"
    folder.mkdir()
    return shutil.copyfile(needs.shared("catalogs/test_catalog_1.lrcat"), folder / "a.lrcat")


def test_a_real_lightroom_catalog(lrcat):
    entries = read_catalog(lrcat)
    assert [entry.path.name for entry in entries] == ["_MAX7667.NEF", "_MAX7674.NEF", "_MAX3047.jpg", "_MAX3065.jpg"]
    assert entries[0].path.parent.name == "12-01 (MO) Pre-party Phoelix"
    assert not any(entry.marks or entry.edited for entry in entries)


def test_an_open_locked_catalog_is_read_with_its_log_and_not_touched(lrcat):
    with closing(sqlite3.connect(lrcat, isolation_level=None)) as editor:
        editor.executescript("""
            PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
            UPDATE Adobe_images SET rating = 4.0, colorLabels = 'Grün', pick = 1.0 WHERE id_local = 21;
            UPDATE Adobe_images SET colorLabels = 'Album', pick = -1.0 WHERE id_local = 40;
            UPDATE Adobe_images SET masterImage = 21 WHERE id_local = 78;
            INSERT INTO Adobe_libraryImageDevelopHistoryStep (id_global, image, name) VALUES ('x', 63, 'Exposure');
            BEGIN; UPDATE Adobe_images SET rating = 1;
        """)
        before = {path: path.stat().st_mtime_ns for path in lrcat.parent.iterdir()}
        entries = read_catalog(lrcat, LabelNames(blue="Album"))
        assert before == {path: path.stat().st_mtime_ns for path in lrcat.parent.iterdir()}
    assert [(entry.marks, entry.edited) for entry in entries] == [
        (Marks(4, "green", 1), False),
        (Marks(None, "blue", -1), False),
        (Marks(), True),
    ]


def test_photos_that_moved_with_their_catalog_are_found(lrcat):
    with closing(sqlite3.connect(lrcat)) as database, database:
        database.execute("UPDATE AgLibraryRootFolder SET relativePathFromCatalog = '../' WHERE name = 'fb_vaasa'")
    assert read_catalog(lrcat)[-1].path == lrcat.parents[1] / "_MAX3065.jpg"


def test_darktables_flags(tmp_path):
    """tests/plugins reads a library that darktable itself made."""
    with closing(sqlite3.connect(tmp_path / "library.db")) as database:
        database.executescript("""
            CREATE TABLE film_rolls (id, folder);
            CREATE TABLE images (id, film_id, filename, flags, version, change_timestamp, export_timestamp);
            CREATE TABLE color_labels (imgid, color);
            INSERT INTO film_rolls VALUES (1, '/shoot'), (2, '/starless');
            INSERT INTO images VALUES (1, 1, 'a', 65, 0, NULL, -1), (2, 1, 'b', 68, 0, 638, -1),
                (3, 1, 'b', 69, 1, -1, -1), (4, 1, 'c', 73, 0, -1, -1), (5, 1, 'd', 6, 0, -1, 638),
                (6, 2, 'e', 64, 0, -1, -1), (7, 2, 'f', 65, 0, -1, -1);
            INSERT INTO color_labels VALUES (2, 2), (2, 4);
        """)
    assert read_catalog(tmp_path / "library.db") == [
        CatalogPhoto(Path("/shoot/a"), Marks(), False),
        CatalogPhoto(Path("/shoot/b"), Marks(4, "green"), True),
        CatalogPhoto(Path("/shoot/c"), Marks(flag=-1), False),
        CatalogPhoto(Path("/shoot/d"), Marks(flag=-1), True),
        CatalogPhoto(Path("/starless/e"), Marks(), False),
        CatalogPhoto(Path("/starless/f"), Marks(1), False),
    ]


@pytest.mark.parametrize(("data", "cause"), [(None, "cannot be read"), (b"", "neither"), (b"text" * 99, "damaged")])
def test_other_files_are_refused(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "a.lrcat").write_bytes(data)
    with pytest.raises(CullbridgeError, match=cause):
        read_catalog(tmp_path / "a.lrcat")
