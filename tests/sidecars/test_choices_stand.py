"""The photographer's choices, through the daemon's API and the command."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.support import needs, shoots
from tests.support.daemon import serve, until
from tests.support.photo_files import exif, jpeg, padded, raf, scene, sensor, write
from tests.support.review import Shoot
from tests.support.shoots import cullbridge, rows
from tests.support.sidecars import IMPORTED, array, change, contents, embed, packet, values

_DAYS = count(1)


@pytest.fixture
def folder(tmp_path):
    """Two frames each of astronaut and coffee, unlike any other test's."""
    day = next(_DAYS)
    return shoots.shoot(tmp_path.resolve() / "shoot", shoots.SCENES[:2], 2, start=day * 86400, shift=day % 18)


def culled(daemon, folder, **options):
    daemon.cull(folder, **options)
    return Shoot(daemon, folder)


def raw(path, xmp=None, with_jpeg=None):
    day = next(_DAYS)
    picture, taken = scene(day), exif(f"2023:01:01 12:{day:02}:00")
    if with_jpeg:
        write(path.with_suffix(".JPG"), jpeg(picture, exif=taken, xmp=packet(with_jpeg).encode()))
    return write(path, raf(jpeg(picture, exif=taken, **{"xmp": packet(xmp).encode()} if xmp else {}), sensor(day)))


def stars(*sidecars):
    return [int(values(sidecar, "Rating")[0]) for sidecar in sidecars]


@pytest.mark.parametrize(("place", "rating"), [("sidecar", None), ("photo", None), ("sidecar", 0), ("photo", 0)])
def test_a_return_to_an_old_value_stands_through_every_run_and_teaches_nothing(daemon, folder, place, rating):
    shoot = culled(daemon, folder, keep="100%")
    rating = shoot.stars("astronaut0") if rating is None else rating
    daemon.cull(folder, keep="0")
    assert shoot.stars("astronaut0") != rating
    if place == "sidecar":
        change(shoot.sidecar("astronaut0"), "xmp:Rating", rating)
    else:
        embed(folder / "astronaut0.jpg", f'xmp:Rating="{rating}"')
    for step in (
        lambda: daemon.cull(folder),
        lambda: daemon.cull(folder, recull=True),
        lambda: shoot.edit("best", "astronaut1"),
        lambda: shoot.edit("merge", "astronaut0", "coffee0"),
    ):
        step()
        assert shoot.stars("astronaut0") == shoot.tiles()["astronaut0"]["stars"] == rating
    assert not (rating and shoot.corrected())


def test_our_stars_set_again_after_a_reject_on_the_page_stand(daemon, folder):
    shoot = culled(daemon, folder)
    ours = shoot.stars("astronaut0")
    shoot.edit("bucket", "astronaut0", bucket="reject")
    change(shoot.sidecar("astronaut0"), "xmp:Rating", ours)
    daemon.cull(folder, recull=True)
    assert shoot.stars("astronaut0") == shoot.tiles()["astronaut0"]["stars"] == ours
    assert shoot.tiles()["astronaut0"]["bucket"] != "reject"


@pytest.mark.parametrize("to", ["first-dance.jpg", "selects/coffee1.jpg"])
def test_a_decision_follows_a_photo_that_moves_without_its_sidecar(daemon, folder, to):
    embed(folder / "coffee1.jpg", 'xmp:Rating="2"')
    shoot = culled(daemon, folder)
    shoot.edit("stars", "coffee1", stars=5)
    (folder / "selects").mkdir()
    moved = (folder / "coffee1.jpg").rename(folder / to)
    daemon.cull(folder)
    assert stars(Path(f"{moved}.xmp")) == [5] and shoot.corrected() == {str(moved): 5}


def test_a_decision_stands_in_identical_copies_in_two_watched_folders_after_a_restart(folder):
    backup = shutil.copytree(folder, folder.with_name("backup"))
    with serve(folder, backup) as daemon:
        daemon.cull(backup)
        culled(daemon, folder).edit("stars", "coffee1", stars=5)
    with serve() as daemon:
        daemon.settle()
        for place in (backup, folder):
            daemon.cull(place)
            assert stars(place / "coffee1.jpg.xmp") == [5]
        assert [one["stars"] for one in daemon.get("corrections")["corrections"]] == [5]


def test_one_star_in_darktable_is_an_opinion_where_the_camera_wrote_0(daemon, folder):
    embed(folder / "astronaut0.jpg", 'xmp:Rating="0"')
    for stem in ("astronaut0", "coffee0"):
        (folder / f"{stem}.jpg.xmp").write_text(packet(IMPORTED))
    shoot = culled(daemon, folder)
    assert shoot.stars("astronaut0") == 1 and shoot.tiles()["astronaut0"]["marked"]
    assert not shoot.tiles()["coffee0"]["marked"]


def test_a_reject_does_not_pass_to_the_photo_that_takes_its_name(daemon, tmp_path):
    folder = tmp_path.resolve()
    first, second = raw(folder / "w-1.RAF"), raw(folder / "w-2.RAF")
    daemon.cull(folder)
    ours = stars(folder / "w-2.xmp")
    change(folder / "w-1.RAF.xmp", "xmp:Rating", -1)
    daemon.cull(folder)
    rejected = (folder / "w-1.RAF.xmp").read_bytes()
    second.replace(first)
    (folder / "w-2.xmp").replace(folder / "w-1.xmp")
    daemon.cull(folder)
    assert stars(folder / "w-1.xmp") == stars(folder / "w-1.RAF.xmp") == ours
    assert not values(folder / "w-1.xmp", "pick") and not any(daemon.photo(first)["own"].values())
    assert [path.read_bytes() for path in folder.glob("*.bak")] == [rejected]


def test_marks_inside_photos_are_not_hidden(daemon, folder):
    raw(folder / "pair.RAF", 'xmp:Rating="1"', with_jpeg='xmp:Rating="5"')
    embed(folder / "astronaut0.jpg", 'xmp:Rating="-1"')
    embed(folder / "astronaut1.jpg", 'acdsee:rating="3"')
    exiftool = [needs.program("exiftool"), "-q", "-overwrite_original"]
    subprocess.run([*exiftool, "-XMP-microsoft:RatingPercent=99", folder / "coffee0.jpg"], check=True)
    subprocess.run([*exiftool, "-EXIF:RatingPercent=75", folder / "coffee1.jpg"], check=True)
    daemon.cull(folder)
    assert stars(*(folder / f"pair{ending}.xmp" for ending in ("", ".RAF", ".JPG"))) == [1, 1, 5]
    assert stars(*sorted(folder.glob("*.jpg.xmp"))) == [-1, 3, 5, 4]
    embed(folder / "astronaut0.jpg", 'xmp:Rating="5"')
    daemon.cull(folder)
    assert stars(folder / "astronaut0.jpg.xmp") == [5] and not daemon.photo(folder / "astronaut0.jpg")["own"]["flag"]


def test_marks_in_a_phones_heic_and_in_sonys_maker_note_are_not_hidden(daemon, tmp_path):
    heic = shutil.copyfile(needs.shared("camera/heif/iphone-13-gain-map.heic"), tmp_path / "a.heic")
    exiftool = [needs.program("exiftool"), "-q", "-overwrite_original"]
    subprocess.run([*exiftool, "-XMP:Rating=2", "-XMP:Subject=Zoë", heic], check=True)
    sony, entry = padded("preview-only-sony-a55.ARW", tmp_path), bytes.fromhex("0220 0400 01000000")  # tag 0x2002
    sony.write_bytes(sony.read_bytes().replace(entry + bytes(4), entry + bytes([1, 0, 0, 0]), 1))
    assert subprocess.check_output([*exiftool, "-s3", "-Sony:Rating", sony]).strip() == b"1"
    daemon.cull(tmp_path.resolve())
    assert stars(tmp_path / "a.heic.xmp", sony.with_suffix(".xmp"), Path(f"{sony}.xmp")) == [2, 1, 1]
    assert values(tmp_path / "a.heic.xmp", "subject") == ["Zoë"]


def test_pictures_without_exif_that_are_named_like_edits_stay_apart(daemon, tmp_path):
    names = ["Smith.jpg", *(f"Smith edit {number}.jpg" for number in (1, 2, 3))]
    files = [write(tmp_path.resolve() / name, jpeg(scene(900 + number))) for number, name in enumerate(names)]
    daemon.cull(tmp_path.resolve())
    assert [daemon.photo(file)["files"] for file in files] == [[str(file)] for file in files]


def test_a_quota_demotes_no_best_frame_and_outlasts_a_merge_and_a_split(daemon, tmp_path):
    day = next(_DAYS)
    folder = shoots.shoot(tmp_path.resolve() / "shoot", shoots.SCENES, 2, start=day * 86400, shift=day % 18)
    shoot = culled(daemon, folder)

    def kept():
        return {stem for stem, tile in shoot.tiles().items() if tile["bucket"] == "keep"}

    shoot.edit("best", "rocket1")
    daemon.post(f"shoots/{shoot.id}/keep", count=1)
    assert kept() == {"rocket1"}
    daemon.post(f"shoots/{shoot.id}/keep", count=3)
    for edit in (("merge", *sorted(kept() - {"rocket1"})), ("split", "astronaut1"), ("split", "coffee0")):
        shoot.edit(*edit)
        assert len(kept()) == 3 and "rocket1" in kept()


def test_a_bad_row_in_a_cache_costs_no_verdict_and_no_undo(folder, home):
    (folder / "coffee0.jpg.xmp").write_text(packet('xmp:Label="Blue"'))
    before, first = contents(folder), rows(cullbridge("cull", folder, "--json"))
    with closing(sqlite3.connect(home / "cullbridge.db")) as database, database:
        for table in ("features", "drafts"):
            assert database.execute(f"UPDATE {table} SET checksum = checksum + 1").rowcount
    assert rows(cullbridge("cull", folder, "--json")) == first and not list(home.glob("damaged*"))
    assert cullbridge("undo", folder).returncode == 0 and contents(folder) == before


def test_a_new_sidecar_hides_nothing_and_its_corrected_date_counts(daemon, folder):
    names = array("digiKam:TagsList", "People/Bride", kind="Seq") + "<odd:Faces><odd:Name>Bride</odd:Name></odd:Faces>"
    (folder / "coffee0.xmp").write_text(
        packet('exif:DateTimeOriginal="2020-01-01T00:01:00" tiff:Orientation="6"', names)
    )
    daemon.cull(folder)
    found = [
        values(folder / "coffee0.jpg.xmp", name) for name in ("DateTimeOriginal", "Orientation", "TagsList", "Faces")
    ]
    assert found == [["2020-01-01T00:01:00"], ["6"], ["People/Bride"], ["Bride"]]
    assert daemon.photo(folder / "coffee0.jpg")["taken"] == 1577836860


def test_reset_takes_back_an_outside_rating_and_can_be_undone(daemon, folder):
    shoot = culled(daemon, folder)
    ours = shoot.stars("coffee1")
    change(shoot.sidecar("coffee1"), "xmp:Rating", 0)
    reset = shoot.edit("withdraw", "coffee1")
    daemon.cull(folder)
    assert shoot.stars("coffee1") == ours and not shoot.tiles()["coffee1"]["marked"]
    shoot.undo(reset)
    assert shoot.stars("coffee1") == 0


def test_a_plugin_takes_back_stars_that_its_editor_spread_over_a_group(daemon, folder):
    shoot = culled(daemon, folder)
    ours, path = shoot.stars("coffee1"), folder / "coffee1.jpg"
    change(shoot.sidecar("coffee1"), "xmp:Rating", 5)
    daemon.cull(folder)
    assert shoot.corrected() == {str(path): 5}
    daemon.post("corrections", photos=[{"path": path, "reset": ["stars", "label"]}])
    assert shoot.stars("coffee1") == ours and not shoot.corrected()
    daemon.post("corrections", photos=[{"path": path, "stars": 4, "doubtful": True}])
    assert shoot.stars("coffee1") == 4 and not shoot.corrected()


@pytest.mark.parametrize("by", ["cull", "watching"])
def test_quota_stacks_best_frames_and_corrections_travel_with_the_folder(daemon, tmp_path, by):
    day = next(_DAYS)
    folder = shoots.shoot(tmp_path.resolve() / "shoot", shoots.SCENES, 2, start=day * 86400, shift=day % 18)
    shoot = culled(daemon, folder, keep="2")
    shoot.edit("merge", "astronaut0", "coffee0")
    shoot.edit("best", "coffee1")
    shoot.edit("stars", "rocket1", stars=5)
    daemon.cull(folder)

    def seen(shoot):
        shown = {stem: (tile["bucket"], tile["stars"], tile["rank"]) for stem, tile in shoot.tiles().items()}
        return shown, shoot.stacks(), list(shoot.corrected().values())

    copy = tmp_path.resolve() / "laptop" / "shoot"
    copy.parent.mkdir()
    if by == "cull":
        shutil.copytree(folder, copy, copy_function=shutil.copy)
        dry, real = (rows(cullbridge("cull", copy, "--json", *more)) for more in (["--dry-run"], []))
        assert [row["bucket"] for row in dry] == [row["bucket"] for row in real]
    with serve(copy.parent) as other:
        if by == "watching":
            other.settle()
            shutil.copytree(folder, tmp_path / "arriving").rename(copy)
        until(lambda: all(other.photo(path) for path in copy.glob("*.jpg")))
        other.settle()
        there = Shoot(other, copy)
        assert seen(there) == seen(shoot)
        there.edit("withdraw", "coffee1")
        there.edit("split", "astronaut1")
        there.edit("best", "chelsea1")
        other.post(f"shoots/{there.id}/keep", count=4)
        decided = seen(there)
    shutil.copytree(copy, folder, dirs_exist_ok=True)  # and back again
    daemon.cull(folder)
    assert seen(shoot) == decided


def test_an_export_from_darktable_holds_no_critique(daemon, folder, tmp_path):
    shoot = culled(daemon, folder)
    row = daemon.photo(folder / "coffee1.jpg")
    change(shoot.sidecar("coffee1"), "xmp:Rating", 5)
    options = ["--core", "--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache"]
    command = [needs.program("darktable-cli"), folder / "coffee1.jpg", tmp_path / "out.jpg", *options]
    subprocess.run(command, check=True, capture_output=True)
    exported = contents(tmp_path)["out.jpg"].partition(b"</x:xmpmeta>")[0].decode("latin-1")
    assert 'xmp:Rating="5"' in exported and row["reasons"]
    for critique in (*row["reasons"], row["bucket"], row["tier"], row["stack"], "core", "value"):
        assert critique not in exported


def test_stars_that_an_editor_gave_to_a_whole_stack_teach_only_of_its_best_frame(folder):
    ranks = {Path(row["path"]).stem: row["rank"] for row in rows(cullbridge("cull", folder, "--keep", "0", "--json"))}
    assert (ranks["coffee0"], ranks["coffee1"]) == (1, 2)
    for stem in ("coffee0", "coffee1"):
        change(folder / f"{stem}.jpg.xmp", "xmp:Rating", 5)
    assert "corrected to 5 stars (1)" in cullbridge("learn", folder).stdout


@pytest.mark.parametrize(("software", "kept"), [("GIMP 3.0", True), (None, False)])
def test_other_pixels_of_the_same_second_keep_the_marks_only_if_an_editor_made_them(daemon, tmp_path, software, kept):
    day = next(_DAYS)
    taken, file = f"2023:02:01 12:{day:02}:00", tmp_path.resolve() / "a.jpg"
    write(file, jpeg(scene(day), exif=exif(taken, "")))
    culled(daemon, file.parent).edit("stars", "a", stars=0)
    write(file, jpeg(scene(day + 100), exif=exif(taken, "", software=software)))
    daemon.cull(file.parent)
    assert (stars(file.with_name("a.jpg.xmp")) == [0]) is kept


@pytest.mark.parametrize(("given", "retouched", "kept"), [(2, True, 2), (2, False, None), (1, True, None)])
@pytest.mark.parametrize("was_dated", [False, True])
def test_a_photo_that_is_saved_undated_keeps_its_marks_when_retouched_unless_it_is_a_reject(
    daemon, tmp_path, was_dated, given, retouched, kept
):
    number = 300 + next(_DAYS)
    tags = {"exif": exif(f"{1700 + number}:06:01 12:00:00")} if was_dated else {}
    file = write(tmp_path.resolve() / "a.jpg", jpeg(scene(number), **tags))
    culled(daemon, file.parent).edit("stars", "a", stars=given)
    write(file, jpeg(scene(number if retouched else number + 100) // 4 * 3))
    daemon.cull(file.parent)
    assert daemon.photo(file)["own"]["stars"] == kept
