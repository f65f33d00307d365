"""A sidecar that we never wrote to, under a name that another photo now has."""

import os
from itertools import count

import pytest

from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.sidecars import change, packet, values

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


@pytest.mark.parametrize("name", [LIGHTROOMS, DARKTABLES])
def test_where_nothing_tells_a_reject_stays_in_its_own_file_until_a_new_choice(daemon, tmp_path, day, name):
    folder = tmp_path.resolve()
    mark, other = ("Rating", LIGHTROOMS) if name == DARKTABLES else ("pick", DARKTABLES)
    saved_long_ago(folder / name, 'xmp:Rating="-1"' if name == DARKTABLES else 'xmpDM:pick="-1"')
    file = frame(folder / "w-1.RAF", day, 30)
    for recull in (False, True):
        daemon.cull(folder, recull=recull)
        assert values(folder / name, mark) == ["-1"] and not any(daemon.photo(file)["own"].values())
        assert values(folder / other, "Rating") != ["-1"] and not values(folder / other, "pick")
    change(folder / other, "xmp:Rating", 0)
    daemon.cull(folder)
    assert values(folder / name, "Rating") == ["0"] and not values(folder / name, "pick")
    assert not list(folder.glob("*.bak"))


@pytest.mark.parametrize(("second", "flag"), [("30.700", -1), ("45.700", None)])
def test_the_photos_own_sidecar_counts_also_with_a_corrected_time(daemon, tmp_path, day, second, flag):
    folder = tmp_path.resolve()
    saved_long_ago(
        folder / LIGHTROOMS, f'xmp:Rating="2" xmpDM:pick="-1" exif:ExposureTime="1/250" {dated(day, second)}'
    )
    file = frame(folder / "w-1.RAF", day, 30, "70")
    daemon.cull(folder)
    row = daemon.photo(file)
    assert (row["own"]["stars"], row["own"]["flag"], f"{row['taken'] % 60:.3f}") == (2, flag, second)
    assert values(folder / LIGHTROOMS, "pick") == ["-1"] and not list(folder.glob("*.bak"))
