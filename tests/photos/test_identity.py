from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bridge.photos.identity import group, match_keys
from bridge.photos.metadata.read import read_record
from bridge.photos.metadata.record import Metadata
from bridge.photos.scan import scan
from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write

KINDS = {".nef": "raw", ".cr2": "raw", ".dng": "dng", ".jpg": "jpeg", ".tif": "tiff", ".png": "png", ".hif": "heif"}
EXPORT = {"edited": True}
SMALL = {"width": 2048, "height": 1365}
WHOLE_SECOND = {"taken": 100.0, "subsecond": False}
STRIPPED = {"taken": None, "subsecond": False, "model": "", "serial": ""}
COPY = {"digest": "same"}


def records(files):
    """Unless told otherwise, every file has its own pixels and the same camera, size and instant."""
    base = Metadata("", "", 6000, 4000, model="Body", serial="1", taken=100.25, subsecond=True)
    return {
        Path(name): replace(base, **{"digest": name, "kind": KINDS[Path(name).suffix.lower()], **changes})
        for name, changes in files.items()
    }


# The first file of each case must lead.
ONE_PHOTO = {
    "RAW+JPEG": {"a.NEF": {}, "a.JPG": {}},
    "two cards": {"slot1/DSC_0001.NEF": WHOLE_SECOND, "slot2/dsc_0001.jpg": WHOLE_SECOND},
    "JPEG+HEIF": {"a.JPG": {}, "a.HIF": {}},
    "a JPEG without EXIF": {"a.NEF": {}, "a.jpg": STRIPPED},
    "a renamed RAW": {"smith-1.NEF": {}, "DSC_0001.JPG": {}},
    "backups": {"z/shoot/a.jpg": COPY, "Backup/a.jpg": COPY, "z/shoot/a copy.jpg": COPY, "z/shoot/a (1).jpg": COPY},
    "a backup with the clock corrected": {"a.jpg": COPY, "b/a.jpg": COPY | {"taken": 3700.25}},
    "edits": {"a.NEF": WHOLE_SECOND, "a-Edit.tif": WHOLE_SECOND, "a-Edit-2.jpg": WHOLE_SECOND},
    "an edit without EXIF": {"DSC_0001.jpg": STRIPPED, "DSC_0001-edited.jpg": STRIPPED},
    "an export that spells the serial number otherwise": {
        "a.NEF": {"serial": "", "internal_serial": "9f"},
        "a.jpg": EXPORT,
    },
    "an export of the same name": {"z/a.jpg": {}, "out/a.jpg": EXPORT},
    "an enlarged export": {"z.jpg": {}, "print.tif": EXPORT | {"width": 12000}},
    "a renamed export": {"DSC_0001.NEF": {}, "DSC_0001.JPG": {}, "client/best.jpg": EXPORT},
    "a resized copy": {"z.jpg": {}, "web/001.jpg": SMALL},
    "a name within a name": {"DSC_0001.NEF": WHOLE_SECOND, "2024-DSC_0001-web.jpg": WHOLE_SECOND | EXPORT},
    "an export that names its source": {
        "a.NEF": {},
        "10.jpg": EXPORT | {"made_from": "a.NEF", "model": "", "serial": ""},
    },
    "two sizes of one export": {"print/a.jpg": EXPORT, "web/a.jpg": EXPORT | SMALL},
    "a DNG conversion": {"a.NEF": {}, "dng/a.dng": {}, "a-Enhanced-NR.dng": {}},
    "a renamed DNG conversion": {"z.NEF": {}, "z.JPG": {}, "smith-1.dng": {}},
    "accents as macOS spells them": {"é.NEF": WHOLE_SECOND, "e\u0301.jpg": WHOLE_SECOND},
}
SEPARATE = {
    "a burst within a second": {"DSC_0001.JPG": WHOLE_SECOND, "DSC_0002.JPG": WHOLE_SECOND},
    "a burst within an instant": {"DSC_0001.NEF": {}, "DSC_0002.NEF": {}, "DSC_0003.JPG": {}},
    "a RAW and the next frame's JPEG": {"DSC_0001.NEF": {}, "DSC_0002.JPG": {}},
    "a phone's burst": {"IMG_20240601_120000.jpg": {}, "IMG_20240601_120000_1.jpg": {}},
    "variants with copied EXIF": {"DSC_0001.JPG": {}, "DSC_0001_blur.JPG": {}, "dark.jpg": {}, "x/DSC_0001.JPG": {}},
    "two cameras": {"a/DSC_0001.NEF": {}, "b/DSC_0001.JPG": {"serial": "2"}},
    "two cameras known by their maker notes": {
        "a/DSC_0001.NEF": {"serial": "", "internal_serial": "1"},
        "b/DSC_0001.JPG": {"serial": "", "internal_serial": "2"},
    },
    "two makes in one folder": {"a.NEF": {}, "a.CR2": {"model": "Other"}, "a.jpg": STRIPPED},
    "the counter wrapped": {"DSC_0001.NEF": {}, "DSC_0001.JPG": {"taken": 90_000.25}},
    "one name, two instants": {"a.NEF": {}, "a.JPG": {"taken": 100.5}},
    "no timestamps": {"a.jpg": STRIPPED, "a.png": STRIPPED, "b/a.jpg": STRIPPED | SMALL},
    "an export of either frame": {"a.jpg": {}, "b.jpg": {}, "best.jpg": EXPORT},
    "an export from somewhere in that second": {"a.jpg": WHOLE_SECOND, "best.jpg": WHOLE_SECOND | EXPORT},
    "an export of a deleted frame": {"DSC_0001.NEF": {}, "best.jpg": EXPORT | {"made_from": "DSC_0002.NEF"}},
    "another exposure": {"a.jpg": {"light": -8}, "best.jpg": EXPORT | {"light": -6}},
    "a stitched panorama": {"DSC_0001.NEF": {}, "DSC_0001-Pano.dng": {}},
}


@pytest.mark.parametrize("case", ONE_PHOTO)
def test_one_photo_led_by_its_original(case):
    files = records(ONE_PHOTO[case])
    [photo] = group(files)
    assert photo.path == next(iter(files))
    assert set(photo.files) == set(photo.sources) == set(files)


@pytest.mark.parametrize("case", SEPARATE)
def test_separate_photos(case):
    assert len(group(records(SEPARATE[case]))) == len(SEPARATE[case])


def test_each_frame_of_a_burst_finds_its_own_files():
    files = {}
    for number in range(40):
        name = f"DSC_{number:04}"
        files |= {f"1/{name}.NEF": {}, f"2/{name}.JPG": {}, f"{number}.jpg": EXPORT | {"made_from": f"{name}.NEF"}}
    assert [[int(path.stem[-4:]) for path in photo.files] for photo in group(records(files))] == [
        [number] * 3 for number in range(40)
    ]


def test_the_cameras_jpeg_is_decoded_first_and_exports_last():
    [photo] = group(records({"a.NEF": {}, "a.JPG": {}, "a-Edit.jpg": {}}))
    assert photo.digests == ("a.JPG", "a.NEF", "a-Edit.jpg")
    assert photo.exported
    [photo] = group(records({"a.NEF": {}, "a.JPG": {"width": 640, "height": 424}}))
    assert photo.digests == ("a.NEF", "a.JPG")
    assert not photo.exported


def test_real_files(tmp_path):
    for number in (1, 2):
        tags = exif(fraction=str(number))
        write(tmp_path / f"slot1/DSCF000{number}.RAF", raf(jpeg(scene(number), exif=tags), sensor(number)))
        data = write(tmp_path / f"slot2/DSCF000{number}.JPG", jpeg(scene(number), exif=tags)).read_bytes()
        write(tmp_path / f"backup/{number}.jpg", data)
        Image.fromarray(scene(number)).save(
            tmp_path / f"{number}.png", exif=exif(fraction=str(number), software="GIMP")
        )
    photos = group({found.path: read_record(found.path) for found in scan([tmp_path]).files})
    assert [[path.name for path in photo.files] for photo in photos] == [
        [f"DSCF000{number}.RAF", f"DSCF000{number}.JPG", f"{number}.jpg", f"{number}.png"] for number in (1, 2)
    ]


def test_without_exif_an_edits_name_joins_only_the_same_picture(tmp_path):
    write(tmp_path / "Smith.jpg", jpeg(scene()))
    for number in (1, 2, 3):
        write(tmp_path / f"Smith edit {number}.jpg", jpeg(scene(number)))
    Image.fromarray(scene()).point(lambda level: 0.8 * level).reduce(2).save(tmp_path / "smith-Edit.png")
    photos = group({found.path: read_record(found.path) for found in scan([tmp_path]).files})
    assert [len(photo.files) for photo in photos] == [1, 1, 1, 2]
    assert [path.name for path in photos[-1].files] == ["Smith.jpg", "smith-Edit.png"]


def test_a_small_retouch_of_a_large_uncompressed_tiff_is_no_copy(tmp_path):
    pixels, paths = scene(size=(3000, 2000)), [tmp_path / name for name in ("a.tif", "a copy.tif", "b.tif")]
    for path in paths:
        if path.name == "b.tif":
            pixels[1003:1008, 400:410] = 0
        Image.fromarray(pixels).save(path)
    files = {path: read_record(path) for path in paths}
    assert len({record.digest for record in files.values()}) == 1  # the samples miss it
    assert files[paths[0]].content == files[paths[1]].content != files[paths[2]].content
    assert [photo.files for photo in group(files)] == [tuple(paths[:2]), (paths[2],)]
    stored_earlier = {paths[0]: replace(files[paths[0]], whole=""), paths[1]: files[paths[1]]}
    assert len(group(stored_earlier)) == 1


names = st.builds(
    "{}/{}{}{}".format,
    st.sampled_from("ab"),
    st.sampled_from(["DSC_0001", "DSC_0002", "best"]),
    st.sampled_from(["", "", "-Edit"]),
    st.sampled_from([".NEF", ".dng", ".jpg"]),
)
changes = st.sampled_from(
    [{}, EXPORT, SMALL, WHOLE_SECOND, STRIPPED, {"taken": 100.5}, {"taken": 7.0}, {"serial": "2"}]
)
shoots = st.dictionaries(names, changes, max_size=12).map(records)


@given(shoots)
def test_every_file_is_in_one_photo_whatever_the_order(files):
    photos = group(files)
    assert sorted(path for photo in photos for path in photo.files) == sorted(files)
    assert group(dict(reversed(files.items()))) == photos
    for photo in photos:
        assert len({files[path].serial for path in photo.files} - {""}) <= 1
        assert len({files[path].taken for path in photo.files if files[path].subsecond}) <= 1


@given(shoots)
def test_the_files_linked_by_keys_are_enough_to_find_a_photo(files):
    keys = {path: set(match_keys(path, record)) for path, record in files.items()}
    for photo in group(files):
        linked = {photo.path}
        for _ in files:
            linked = {path for path in files if any(keys[path] & keys[other] for other in linked)}
        assert photo in group({path: files[path] for path in linked})
