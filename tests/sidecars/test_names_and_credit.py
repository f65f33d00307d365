import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bridge import library
from bridge.people.regions import read_names, write_names
from bridge.photos.scan import present
from bridge.pipeline.scan import gather
from bridge.settings import Settings
from bridge.sidecars.xmp.editing import for_export
from bridge.store.store import Store
from bridge.transfer.credit import write_credit
from tests.support import needs
from tests.support.photo_files import exif, jpeg, scene, write
from tests.support.sidecars import contents, cull, facts, values

BOX = [0.1, 0.2, 0.3, 0.6]
OTHERS = "-XMP-mwg-rs:RegionInfo={RegionList=[{Name=Groom,Type=Face,Area={X=0.7,Y=0.2,W=0.2,H=0.1,Unit=normalized}}]}"


@pytest.fixture
def session():
    with Store() as store, ThreadPoolExecutor(1) as executor:
        yield library.Session(Settings(), store, executor, 1)


def exiftool(*arguments):
    return subprocess.run([needs.program("exiftool"), *arguments], capture_output=True, check=True).stdout


def shot(session, path, **tags):
    write(path, jpeg(scene(), exif=exif(**tags)))
    return gather(session, present([path]))[0][0]


def regions(sidecar):
    return json.loads(exiftool("-j", "-struct", "-RegionInfo", sidecar))[0]["RegionInfo"]["RegionList"]


@pytest.mark.parametrize(
    ("orientation", "area"),
    [(1, [0.2, 0.4, 0.2, 0.4]), (3, [0.8, 0.6, 0.2, 0.4]), (6, [0.4, 0.8, 0.4, 0.2]), (8, [0.6, 0.2, 0.4, 0.2])],
)
def test_a_region_lies_on_the_picture_as_stored(session, tmp_path, orientation, area):
    capture, sidecar = shot(session, tmp_path / "a.jpg", orientation=orientation), tmp_path / "a.jpg.xmp"
    assert not write_names(session, [(capture, [("Bride <&>", BOX)])])
    (region,) = regions(sidecar)
    assert (region["Name"], [region["Area"][part] for part in "XYWH"]) == ("Bride <&>", area)
    assert next(read_names(session, [capture]))[1] == [("Bride <&>", pytest.approx(BOX))]


def test_others_names_stay_and_undo_removes_ours(session, tmp_path):
    capture, sidecar = shot(session, tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    exiftool(OTHERS, sidecar)
    before = contents(tmp_path)
    for name in ("Bryde", "Bride"):
        write_names(session, [(capture, [(name, BOX), ("Guest", [0.6, 0.15, 0.8, 0.25])])])
    written = contents(tmp_path)
    write_names(session, [(capture, [("Bride", BOX), ("Guest", [0.6, 0.15, 0.8, 0.25])])])
    assert contents(tmp_path) == written
    cull(capture.files)
    assert [region["Name"] for region in regions(sidecar)] == ["Groom", "Bride"]
    assert sorted(values(sidecar, "hierarchicalSubject")) == ["People|Bride", "People|Guest"]
    assert [name for name, _ in next(read_names(session, [capture]))[1]] == ["Groom", "Bride", "Guest"]
    list(library.undo(session, [tmp_path]))
    assert facts(sidecar.read_bytes()) == facts(before[sidecar.name])


def test_creator_and_copyright_outlast_culls_and_undo(session, tmp_path):
    capture, sidecar = shot(session, tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    for year in (2024, 2025):
        assert not write_credit(session, [tmp_path / "a.jpg"], "Größe & Co", f"© {year}")
    cull(capture.files)
    list(library.undo(session, [tmp_path]))
    assert [values(sidecar, name) for name in ("creator", "rights")] == [["Größe & Co"], ["x-default", "© 2025"]]
    assert not values(sidecar, "Rating")


def test_a_sidecar_for_export_keeps_the_marks_and_nothing_of_ours(raw):
    cull(raw.files, keywords=["Topics|vows"], settings={"keywords": True})
    raw.lightroom.write_bytes(data := for_export(raw.lightroom.read_bytes()))
    assert b"urn:cullbridge" not in data and b"Keep" not in data
    assert (values(raw.lightroom, "Rating"), values(raw.lightroom, "subject")) == (["4"], ["Topics", "vows"])
