"""A photographer who keeps black-and-white pictures teaches that, in each way that they can."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest
from PIL import ExifTags, Image

from bridge.pipeline.session import open_session
from bridge.pipeline.shoots import batches
from bridge.settings import Settings
from bridge.sidecars.marks import PICK, REJECT, Marks
from bridge.taste import ratings
from bridge.taste.learn import learn
from tests.support import needs
from tests.support.daemon import serve
from tests.support.derived_shoots import rate as rate_anew
from tests.support.fake_lightroom import Lightroom
from tests.support.shoots import SCENES, START, cullbridge, rate, rows, snapshot

LIKES = "You prefer black-and-white to colour."


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """48 pictures, each on a day of its own, and a home that holds their features."""
    folder, random = tmp_path_factory.mktemp("analysed"), np.random.default_rng(0)
    (folder / "shoot").mkdir()
    for number in range(48):
        whole = Image.fromarray(getattr(needs.module("skimage.data"), SCENES[number // 2 % 4])())
        left, top = random.integers(0, 60, 2).tolist()
        picture = whole.crop((left, top, left + 380, top + 240))
        exif = Image.Exif()
        taken = f"{START + timedelta(days=number):%Y:%m:%d %H:%M:%S}"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        name = f"{'grey' if number % 2 else 'colour'}{number}.jpg"
        picture.convert("L" if number % 2 else "RGB").save(folder / "shoot" / name, quality=92, exif=exif)
    environment = {**os.environ, "CULLBRIDGE_HOME": str(folder / "home")}
    assert cullbridge("cull", folder / "shoot", "--dry-run", env=environment).returncode == 0
    return folder


@pytest.fixture
def shoot(analysed, home, tmp_path):
    shutil.copytree(analysed / "home", home, dirs_exist_ok=True)
    return shutil.copytree(analysed / "shoot", tmp_path / "shoot")


def rate_all(shoot, grey, colour):
    for path in shoot.glob("*.jpg"):
        if stars := grey if path.name.startswith("grey") else colour:
            rate_anew(path, stars)


def learned(*arguments):
    result = cullbridge("learn", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_rated_folder_gives_a_profile_that_cull_uses(shoot):
    rate_all(shoot, grey=5, colour=2)
    before = snapshot(shoot)
    said = learned(shoot, "--profile", "Noir")
    assert "Kept: 5 stars (24)" in said and "Passed over: 2 stars (24)" in said
    assert LIKES in said and "50% of your stacks" in said
    assert snapshot(shoot) == before
    verdicts = rows(cullbridge("cull", shoot, "--dry-run", "--json", "--profile", "noir"))
    kept = [os.path.basename(row["path"]) for row in verdicts if row["bucket"] == "keep"]
    assert sum(name.startswith("grey") for name in kept) >= max(18, len(kept) - 3)


def test_one_star_can_mean_keep_and_is_said_only_once(shoot):
    rate_all(shoot, grey=1, colour=None)
    refused = cullbridge("learn", shoot)
    assert refused.returncode == 2
    assert "Passed over: 1 star (24)" in refused.stdout and "--keep" in refused.stdout
    assert LIKES in learned(shoot, "--keep", "1+")
    again = learned()
    assert "Kept: 1 star (24)" in again and "Passed over: unrated (24)" in again


def test_our_own_stars_teach_nothing_until_they_are_corrected(shoot):
    cullbridge("cull", shoot)
    refused = cullbridge("learn", shoot)
    assert refused.returncode == 2
    assert "too few ratings to learn from: 0 kept and 0 passed over" in refused.stderr
    for sidecar in shoot.glob("*.xmp"):
        ours = sidecar.read_text("utf-8")
        choices = (5, 4) if sidecar.name.startswith("grey") else (1, 2)
        rate(sidecar, next(stars for stars in choices if f'xmp:Rating="{stars}"' not in ours))
    said = learned()
    assert "corrected to 5 stars" in said and LIKES in said


def test_a_catalog_that_its_editor_has_open(shoot, tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db", isolation_level=None)) as library:
        library.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA locking_mode = EXCLUSIVE;
            CREATE TABLE film_rolls (id, folder); CREATE TABLE color_labels (imgid, color);
            CREATE TABLE images (id INTEGER PRIMARY KEY, film_id, filename, flags, version,
                                 change_timestamp, export_timestamp);""")
        library.execute("INSERT INTO film_rolls VALUES (1, ?)", [str(shoot)])
        names = [*(path.name for path in shoot.iterdir()), "grey on another drive.jpg"]
        images = [(name, 4 if name.startswith("grey") else 1) for name in names]
        library.executemany("INSERT INTO images (film_id, filename, flags) VALUES (1, ?, ?)", images)
        said = learned(tmp_path / "library.db")
    assert "Passed over: unrated (24)" in said and LIKES in said
    assert "not where the catalog says: 1." in said


def test_ratings_that_show_no_taste_leave_the_profile_as_it_was(shoot):
    for path in shoot.glob("*.jpg"):
        rate_anew(path, 5 if int(path.stem.lstrip("greycolu")) // 8 % 2 else 1)
    assert "no profile was saved" in learned(shoot, "--profile", "coin")
    assert "there is no profile 'coin'" in cullbridge("cull", shoot, "--dry-run", "--profile", "coin").stderr


def test_a_broken_file_costs_only_itself(shoot):
    rate_all(shoot, grey=5, colour=1)
    (shoot / "broken.jpg").write_bytes(b"not a picture")
    result = cullbridge("learn", shoot)
    assert result.returncode == 1
    assert "broken.jpg" in result.stderr and "Saved the profile" in result.stdout


def test_marks_that_a_plugin_reports(shoot):
    marked = {path: Marks(flag=PICK if path.name.startswith("grey") else REJECT) for path in shoot.iterdir()}
    with open_session(Settings()) as session:
        lesson = learn(session, "default", marked=marked)
    assert lesson.lines[-1].startswith("Saved the profile")
    assert f"  {LIKES}" in lesson.lines


def test_a_lightroom_catalog(shoot, tmp_path):
    catalog = shutil.copyfile(needs.shared("catalogs/test_catalog_1.lrcat"), tmp_path / "weddings.lrcat")
    with closing(sqlite3.connect(catalog)) as database, database:
        root = "INSERT INTO AgLibraryRootFolder (id_local, id_global, absolutePath) VALUES (900, 'r', ?)"
        database.execute(root, [f"{shoot.as_posix()}/"])
        database.execute("INSERT INTO AgLibraryFolder (id_local, id_global, rootFolder) VALUES (900, 'f', 900)")
        file = "INSERT INTO AgLibraryFile (id_local, id_global, folder, baseName, extension, lc_idx_filename)"
        image = "INSERT INTO Adobe_images (id_local, id_global, rootFile, pick)"
        for id, path in enumerate(shoot.iterdir(), 1000):
            database.execute(f"{file} VALUES (?, ?, 900, ?, 'jpg', ?)", [id, id, path.stem, path.name])
            database.execute(f"{image} VALUES (?, ?, ?, ?)", [id, id, id, 1.0 if "grey" in path.name else -1.0])
    assert LIKES in learned(catalog)


def test_teaching_from_a_selection_in_lightroom(shoot, tmp_path):
    lightroom = Lightroom(tmp_path / "Modules")
    lightroom.select(*(lightroom.add(path, rating=5 if "grey" in path.name else 2) for path in shoot.iterdir()))
    with serve() as daemon:
        assert LIKES in lightroom.menu("Teach My Taste from Selection")
        assert daemon.get("profiles")["profiles"][0] == {"name": "default", "learned": True}


def test_later_shoots_without_marks_do_not_push_out_a_rated_one(shoot, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_PHOTOS", 10)
    monkeypatch.setattr(batches, "FILES_A_PART", 8)
    rate_anew(shoot / "grey1.jpg", 5)
    with open_session() as session:
        found = ratings.from_sources(session, [shoot], {}).photos.values()
    assert (len(found), [one.marks.stars for one in found if one.marks]) == (10, [5])
