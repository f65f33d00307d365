import json
import shutil
import subprocess

import exiv2
import psutil
import pytest
from PIL import Image
from PIL.ExifTags import Base

from bridge.photos.metadata.read import read_record
from bridge.photos.metadata.record import Metadata
from bridge.photos.metadata.tags import Tags, opened, xmp_packet
from tests.support import needs
from tests.support.photo_files import exif, fuji_sensor, jpeg, padded, raf, scene, sensor, write

NOON = 1_717_243_200


def record_of(folder, **tags):
    return read_record(write(folder / "a.jpg", jpeg(scene(size=(90, 60)), exif=exif(**tags))))


def test_a_real_raw(tmp_path):
    record = read_record(padded("preview-only-nikon-d7100.NEF", tmp_path))
    assert (record.kind, record.camera, record.series, record.edited) == ("raw", "NIKON D7100 7302381", "", False)
    assert record.taken % 1 == pytest.approx(0.4)
    assert Metadata(**json.loads(json.dumps(vars(record)))) == record


def test_kind_comes_from_content():
    assert read_record(needs.shared("camera/raw/jpeg-named-as-raw.nef")).kind == "jpeg"
    assert read_record(needs.shared("camera/raw/complete-canon-6d.dng")).kind == "dng"


@pytest.mark.parametrize(
    ("time", "fraction", "taken"),
    [
        ("2024:06:01 12:00:00", "5", NOON + 0.5),
        ("2024:06:01 12:00:00", "050", NOON + 0.05),
        ("2024:06:01 12:00:00", "50  ", NOON + 0.5),
        ("2024:06:01 12:00:00", "   ", NOON),
        ("2024-06-01T12:00:00.25+02:00", None, NOON + 0.25),
        ("2024/06/01 12:00:00", None, NOON),
        ("2024:06:01 24:10:00", None, NOON - 12 * 3600 + 600),
        ("2024:06:01 11:59:60", None, NOON - 1),
        ("2024: 6: 1 12: 0: 0", None, NOON),
        ("2024-06-01T12:00+02:00", None, NOON),
        ("0000:00:00 00:00:00", "00", None),
        ("    :  :     :  :  ", None, None),
        (None, None, None),
    ],
)
def test_capture_time_as_cameras_spell_it(tmp_path, time, fraction, taken):
    assert record_of(tmp_path, time=time, fraction=fraction).taken == taken


@pytest.mark.parametrize(
    ("make", "model", "key", "value"),
    [
        ("FUJIFILM", "X-T3", "Fujifilm.SerialNumber", "FF02B%d     5935373131"),
        ("SONY", "ILCE-9", "Sony1.SerialNumber", "1234560%d"),
        ("SONY", "ILCE-7M3", "Sony1.0x9050", bytes(0x88) + b"%d"),
        ("Panasonic", "DC-G9", "Panasonic.InternalSerialNumber", b"XEL190101000%d\0\0\0"),
        ("Canon", "EOS", "Canon.InternalSerialNumber", "AD000%d"),
    ],
)
def test_two_bodies_differ_by_their_maker_notes(tmp_path, make, model, key, value):
    def camera(number):
        path = write(tmp_path / "a.jpg", jpeg(scene(size=(90, 60)), exif=exif(model=model, serial="0000")))
        image = exiv2.ImageFactory.open(str(path))
        image.readMetadata()
        image.exifData()["Exif.Image.Make"] = make
        kind = exiv2.DataValue if isinstance(value, bytes) else exiv2.AsciiValue
        image.exifData()[f"Exif.{key}"] = kind(value % number)
        image.writeMetadata()
        return read_record(path).camera

    assert camera(1) == camera(1) != camera(2)


def test_a_phones_heic_gives_the_xmp_of_its_main_picture(tmp_path):
    path = shutil.copyfile(needs.shared("camera/heif/iphone-13-gain-map.heic"), tmp_path / "a.heic")
    subprocess.run([needs.program("exiftool"), "-q", "-XMP:Rating=2", "-XMP:Subject=Zoë", path], check=True)
    with opened(path) as image:
        assert Tags(image).text("Xmp.xmp.Rating") == "2"
        assert "Zoë" in xmp_packet(image) and "depthData" not in xmp_packet(image)


def test_exposure_is_in_stops(tmp_path):
    base = {"ExposureTime": 0.005, "FNumber": 4.0, "ISOSpeedRatings": 400}
    light = record_of(tmp_path, **base).light
    for change, stops in (("ExposureTime", 1), ("FNumber", -2), ("ISOSpeedRatings", 1)):
        assert record_of(tmp_path, **base | {change: base[change] * 2}).light == pytest.approx(light + stops)
    assert record_of(tmp_path, ExposureBiasValue=-1.5).bias == -1.5
    assert record_of(tmp_path).light is None


@pytest.mark.parametrize(
    ("make", "key", "value", "series"),
    [
        ("Any", "Photo.ExposureMode", "2", "bracket"),
        ("NIKON CORPORATION", "Nikon3.ShootingMode", "17", "bracket"),
        ("NIKON CORPORATION", "Nikon3.ShootingMode", "80", ""),
        ("Canon", "CanonFi.BracketMode", "1", "bracket"),
        ("Canon", "CanonCs.0x0032", "1", "focus"),
        ("Canon", "CanonPa.PanoramaFrame", "2", "panorama"),
        ("SONY", "Sony1.ReleaseMode", "5", "bracket"),
        ("SONY", "Sony1.ReleaseMode", "2", ""),
        ("Panasonic", "Panasonic.BurstMode", "3", "focus"),
        ("OLYMPUS CORPORATION", "OlympusCs.DriveMode", "5 2 64", "focus"),
        ("OLYMPUS CORPORATION", "OlympusCs.DriveMode", "1 2 0", ""),
    ],
)
def test_series_from_maker_notes(tmp_path, make, key, value, series):
    path = write(tmp_path / "a.jpg", jpeg(scene(size=(90, 60))))
    image = exiv2.ImageFactory.open(str(path))
    image.exifData()["Exif.Image.Make"] = make
    image.exifData()[f"Exif.{key}"] = exiv2.UShortValue([int(word) for word in value.split()])
    image.writeMetadata()
    assert read_record(path).series == series


@pytest.mark.parametrize(
    ("software", "edited"), [("Nikon Transfer 2.3 M", False), ("Ver.1.02", False), ("darktable 4.2.1", True)]
)
def test_only_an_editor_marks_a_file_as_edited(tmp_path, software, edited):
    assert record_of(tmp_path, software=software).edited == edited


def test_the_digest_outlasts_metadata_edits(tmp_path):
    for suffix in (".jpg", ".tif", ".png"):
        Image.fromarray(scene()).save(tmp_path / f"small{suffix}")
    Image.fromarray(scene(size=(3000, 2000))).save(tmp_path / "large.jpg", quality=100, subsampling=0)
    for name in ("heif/IMG_5195.HEIC", "heif/sony_1_top_left.HIF", "raw/complete-canon-6d.dng"):
        shutil.copyfile(needs.shared(f"camera/{name}"), tmp_path / name.partition("/")[2])
    padded("preview-only-nikon-d7100.NEF", tmp_path)
    paths = list(tmp_path.iterdir())
    before = [(read_record(path).digest, path.stat().st_size) for path in paths]
    edits = ["-XMP:Rating=4", f"-XMP:Description={'long ' * 2000}", "-Artist=Studio", "-AllDates+=1"]
    subprocess.run([needs.program("exiftool"), "-q", "-m", "-overwrite_original", *edits, *paths], check=True)
    for path, (digest, size) in zip(paths, before, strict=True):
        assert path.stat().st_size != size
        assert read_record(path).digest == digest, path.name
    assert len({digest for digest, _ in before}) == len(paths)


def test_the_digest_ignores_a_trailer(tmp_path):
    data = jpeg(scene())
    tagged = write(tmp_path / "b.jpg", data + bytes(2000) + b"cbipcbbl")
    assert read_record(tagged).digest == read_record(write(tmp_path / "a.jpg", data)).digest


@pytest.mark.parametrize("size", [(960, 640), (3000, 2000)])
def test_the_digest_sees_a_small_change(tmp_path, size):
    pixels = scene(size=size)
    first = read_record(write(tmp_path / "a.jpg", jpeg(pixels, quality=100, subsampling=0)))
    pixels[300:310, 400:410] = 0
    assert read_record(write(tmp_path / "a.jpg", jpeg(pixels, quality=100, subsampling=0))).digest != first.digest


def test_raws_differ_by_their_sensor_data_or_else_their_previews(tmp_path):
    files = [raf(jpeg(scene(seed)), data) for seed in (1, 2) for data in (sensor(seed), bytes(100_000))]
    assert len({read_record(write(tmp_path / "a.raf", data)).digest for data in files}) == 4


@pytest.mark.skipif(not hasattr(psutil.Process, "io_counters"), reason="this system does not count the bytes read")
def test_a_raf_is_not_read_whole_for_its_tags(tmp_path):
    tags = exif()
    tags[Base.Make] = "FUJIFILM"
    path = write(tmp_path / "a.raf", raf(jpeg(scene(), exif=tags), fuji_sensor(sensor(1, 20_000_000))))

    def bytes_read():
        counters = psutil.Process().io_counters()
        return getattr(counters, "read_chars", counters.read_bytes)

    before, record = bytes_read(), read_record(path)
    assert bytes_read() - before < 2_000_000
    assert (record.width, record.height, record.model) == (6384, 4182, "Body")


def test_stored_digests_never_change(tmp_path):
    """Features, decisions and embedded ledgers are found by them."""
    Image.frombytes("L", (3000, 2000), bytes(range(250)) * 24_000).save(tmp_path / "large.tif")
    files = [tmp_path / "large.tif", padded("preview-only-nikon-d7100.NEF", tmp_path)]
    files += [needs.shared(f"camera/{name}") for name in ("heif/xiaomi.heic", "raw/complete-canon-6d.dng")]
    files += [needs.shared(f"camera/{name}") for name in ("orientation/Portrait_1.jpg", "colour/p3.png")]
    digests = ["32fc8384", "33cdf5da", "a11e8459", "e326af4f", "f7e01914", "5110ae55"]
    assert [read_record(file).digest[:8] for file in files] == digests
