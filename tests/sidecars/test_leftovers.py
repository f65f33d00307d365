"""A sidecar that we never wrote to, under a name that another photo now has."""

import os
import shutil
import time
from itertools import count

import pytest

from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.sidecars import IMPORTED, change, listed, packet, values

_DAYS = count(1)
LIGHTROOMS, DARKTABLES = "w-1.xmp", "w-1.RAF.xmp"


@pytest.fixture
def day():
    return f"2022:03:{next(_DAYS):02}"


def frame(path, day, second, fraction=""):
    picture = jpeg(
        scene(int(day[-2:]) * 60 + second), exif=exif(f"{day} 12:00:{second:02}", fraction, ExposureTime=0.004)
    )
    return write(path, raf(picture, sensor(int(day[-2:]) * 60 + second)) if path.suffix == ".RAF" else picture)


def saved_long_ago(path, attributes):
    path.write_text(packet(attributes))
    os.utime(path, ns=(10**18 + 1, 10**18 + 1))
    return path.read_bytes()


def dated(day, second):
    return f'exif:DateTimeOriginal="{day} 12:00:{second}"'


@pytest.mark.parametrize("told_by", ["the fraction of a second", "the exposure", "the old name", "an earlier cull"])
def test_its_marks_and_its_time_do_not_pass_to_the_photo(daemon, tmp_path, day, told_by):
    folder = tmp_path.resolve()
    keeper = frame(folder / "w-2.RAF", day, 30, "70" if "fraction" in told_by else "")
    said = dated(day, "10.200") + ' exif:ExposureTime="1/60"' * ("exposure" in told_by)
    leftover = saved_long_ago(folder / DARKTABLES, f'xmp:Rating="-1" odd:history="1" {said}')
    if told_by == "the old name":
        saved_long_ago(folder / LIGHTROOMS, f'crs:RawFileName="w-2.RAF" {dated(day, 30)}')
    if told_by == "an earlier cull":
        daemon.cull(folder)
    keeper = keeper.rename(folder / "w-1.RAF")
    for _ in range(2):
        daemon.cull(folder)
        row = daemon.photo(keeper)
        assert not any(row["own"].values()) and not values(folder / LIGHTROOMS, "pick")
        assert values(folder / DARKTABLES, "Rating") == values(folder / LIGHTROOMS, "Rating") == [str(row["stars"])]
    assert int(row["taken"]) % 60 == 30 and values(folder / DARKTABLES, "history") == ["1"]
    assert [path.read_bytes() for path in folder.glob("*.bak")] == [leftover]


def test_one_that_we_only_read_for_the_earlier_photo_does_not_pass_either(daemon, tmp_path, day):
    file = frame(tmp_path.resolve() / "a.jpg", day, 10)
    leftover = saved_long_ago(file.with_suffix(".xmp"), 'xmp:Rating="1" xmp:Label="Blue"')
    daemon.cull(file.parent)
    assert daemon.photo(file)["own"]["stars"] == 1
    frame(file, day, 30)
    for _ in range(2):
        daemon.cull(file.parent)
        assert not any(daemon.photo(file)["own"].values()) and not values(file.with_suffix(".xmp"), "Rating")
    assert leftover in [path.read_bytes() for path in file.parent.glob("*.bak")]


def test_a_reject_does_not_pass_to_a_frame_of_the_same_size_and_file_time(daemon, tmp_path, day):
    rejected, keeper = (frame(tmp_path.resolve() / f"w-{number}.RAF", day, number) for number in (1, 2))
    for file in (rejected, keeper):
        file.write_bytes(file.read_bytes().ljust(10**6, b"\0"))
        os.utime(file, (10**9, 10**9))
    daemon.cull(keeper.parent)
    id = daemon.photo(keeper)["id"]
    change(tmp_path / DARKTABLES, "xmp:Rating", -1)
    (tmp_path / "w-2.xmp").replace(tmp_path / LIGHTROOMS)
    keeper = keeper.replace(rejected)
    daemon.cull(keeper.parent)
    assert daemon.photo(keeper)["id"] == id and not flagged(tmp_path)


@pytest.mark.parametrize("clock_is_fast", [False, True])
def test_one_that_was_there_before_the_photo_was_taken_is_not_its_own(daemon, tmp_path, clock_is_fast):
    (tmp_path / DARKTABLES).write_text(packet('xmp:Rating="1"'))
    time.sleep(1.1)
    now = time.gmtime(time.time() + 14 * 3600 + 86_400 * clock_is_fast)  # in the easternmost time zone
    picture = jpeg(scene(8000 + clock_is_fast), exif=exif(time.strftime("%Y:%m:%d %H:%M:%S", now), ""))
    time.sleep(0.05)
    file = write(tmp_path.resolve() / "w-1.RAF", raf(picture, sensor(8000 + clock_is_fast)))
    os.utime(file, (10**9, 10**9))
    daemon.cull(file.parent)
    assert daemon.photo(file)["own"]["stars"] == (1 if clock_is_fast else None)


def flagged(folder):
    return {path.name for path in folder.glob("*.xmp") if "-1" in values(path, "Rating") + values(path, "pick")}


def rejecting(name):
    return 'xmp:Rating="-1"' if name == DARKTABLES else 'xmpDM:pick="-1"'


@pytest.mark.parametrize("copied_without_times", [False, True])
@pytest.mark.parametrize(("name", "other"), [(LIGHTROOMS, DARKTABLES), (DARKTABLES, LIGHTROOMS)])
def test_where_nothing_tells_a_reject_shows_but_stays_in_its_own_file_until_a_new_choice(
    daemon, tmp_path, day, name, other, copied_without_times
):
    folder = tmp_path.resolve() / "shoot"
    file = frame(folder / "w-1.RAF", day, 30)
    saved_long_ago(folder / name, rejecting(name))
    if copied_without_times:
        folder = shutil.copytree(folder, folder.with_name("copy"), copy_function=shutil.copy)
        os.utime(folder / name, (time.time() + 1,) * 2)  # it was copied last
        file = folder / file.name
    for recull in (False, True):
        daemon.cull(folder, recull=recull)
        row = daemon.photo(file)
        assert (row["own"]["flag"], row["corrected"], flagged(folder)) == (-1, False, {name})
        assert not values(folder / other, "Rating") and "own" not in listed(folder)[row["id"]]
        daemon.post("corrections", photos=[{"path": file, "flag": -1}])  # its editor has imported that reject
    change(folder / other, "xmp:Rating", 5)
    daemon.cull(folder)
    assert values(folder / name, "Rating") == ["5"] and not flagged(folder) and not list(folder.glob("*.bak"))


@pytest.mark.parametrize("edit", [{"action": "bucket", "bucket": "keep"}, {"action": "withdraw"}])
def test_the_page_can_lift_such_a_reject_and_bring_it_back(daemon, tmp_path, day, edit):
    file = frame(tmp_path.resolve() / "w-1.RAF", day, 30)
    saved_long_ago(tmp_path / DARKTABLES, rejecting(DARKTABLES))
    daemon.cull(file.parent)
    done = daemon.post("edits", photos=[daemon.photo(file)["id"]], **edit)
    assert not flagged(tmp_path) and values(tmp_path / LIGHTROOMS, "Rating") == [str(done["tiles"][0]["stars"])]
    daemon.post(f"edits/{done['edit']}/undo")
    assert flagged(tmp_path) == {DARKTABLES} and daemon.photo(file)["own"]["flag"] == -1


def test_a_reject_saved_after_a_photo_arrived_with_its_own_time_goes_to_both_editors(daemon, tmp_path, day):
    file = frame(tmp_path.resolve() / "w-1.RAF", day, 30)
    os.utime(file, (10**9, 10**9))
    (tmp_path / LIGHTROOMS).write_text(packet(rejecting(LIGHTROOMS)))
    os.utime(tmp_path / LIGHTROOMS, (time.time() + 1,) * 2)
    daemon.cull(file.parent)
    assert flagged(tmp_path) == {LIGHTROOMS, DARKTABLES}


def test_a_copy_without_times_does_not_make_a_leftover_the_photos_own(daemon, tmp_path, day):
    file = frame(tmp_path.resolve() / "w-1.RAF", day, 30, "70")
    (tmp_path / LIGHTROOMS).write_text(packet(f'xmp:Rating="1" xmpDM:pick="-1" {dated(day, "10.200")}'))
    os.utime(tmp_path / LIGHTROOMS, (time.time() + 1,) * 2)
    daemon.cull(file.parent)
    assert not any(daemon.photo(file)["own"].values()) and not flagged(tmp_path)


def test_the_date_that_darktable_invents_for_a_photo_without_one_is_no_correction(daemon, tmp_path, day):
    file = write(tmp_path.resolve() / "a.jpg", jpeg(scene(7000)))
    (tmp_path / "a.jpg.xmp").write_text(packet(f"{IMPORTED} {dated(day, '10.000')}"))
    daemon.cull(file.parent)
    assert daemon.photo(file)["taken"] is None


@pytest.mark.parametrize(("second", "flags"), [("30.700", 2), ("45.700", 1)])
def test_the_photos_own_sidecar_counts_also_with_a_corrected_time(daemon, tmp_path, day, second, flags):
    folder = tmp_path.resolve()
    saved_long_ago(
        folder / LIGHTROOMS, f'xmp:Rating="2" xmpDM:pick="-1" exif:ExposureTime="1/250" {dated(day, second)}'
    )
    file = frame(folder / "w-1.RAF", day, 30, "70")
    daemon.cull(folder)
    row = daemon.photo(file)
    assert (row["own"]["stars"], row["own"]["flag"], f"{row['taken'] % 60:.3f}") == (2, -1, second)
    assert len(flagged(folder)) == flags and not list(folder.glob("*.bak"))
