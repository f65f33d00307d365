import contextlib
import io
import os
import subprocess
import sys

import cv2
import numpy as np
import pillow_jxl  # noqa: F401 - lets Pillow save JPEG XL
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import IFD

from bridge.errors import PhotoError
from bridge.photos.decode import colour, decode
from bridge.photos.frame import Frame
from bridge.photos.metadata.read import read_record
from tests.support import needs
from tests.support.photo_files import exif, jpeg, orf, padded, raf, rw2, scene, sensor, write

GOOD = jpeg(scene())
SCAN = GOOD.index(b"\xff\xda")
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(2000) + sensor(1, 300_000) + b"SEFT"


def difference(path, expected):
    expected = np.asarray(expected)
    frame = decode(path)
    assert frame.width / frame.height == pytest.approx(expected.shape[1] / expected.shape[0], rel=0.01)
    return cv2.absdiff(frame.resized(48, 48), Frame(expected).resized(48, 48)).mean()


@pytest.mark.parametrize(
    ("stored", "decoded"), [(1000, 1000), (2879, 2879), (3680, 1840), (6000, 1500), (8256, 2064), (13001, 1626)]
)
def test_the_smallest_scale_that_keeps_1440_pixels(tmp_path, stored, decoded):
    assert decode(write(tmp_path / "a.jpg", jpeg(scene(size=(stored, 64))))).width == decoded


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_upright_once(tmp_path, suffix, orientation):
    image = Image.fromarray(scene(size=(300, 200)))
    image.getexif()[0x112] = orientation
    image.save(tmp_path / f"a{suffix}", exif=image.getexif())
    assert difference(tmp_path / f"a{suffix}", ImageOps.exif_transpose(image)) < 3


@pytest.mark.parametrize("suffix", [".webp", ".avif", ".jxl"])
@pytest.mark.parametrize("orientation", [None, 1, 6])
def test_newer_formats(tmp_path, suffix, orientation):
    pixels, path = scene(size=(301, 200)), tmp_path / f"a{suffix}"
    Image.fromarray(pixels).save(path, **{"exif": exif(orientation=orientation).tobytes()} if orientation else {})
    record = read_record(path)
    assert (record.kind, record.width, record.height, bool(record.taken)) == (suffix[1:], 301, 200, bool(orientation))
    # In JPEG XL only the stream says which way is up, and Pillow's encoder leaves that alone.
    assert difference(path, np.rot90(pixels, -1).copy() if orientation == 6 and suffix != ".jxl" else pixels) < 3
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(PhotoError, match=r"ends early|damaged"):
        decode(path)


def test_the_orientation_samples_look_alike():
    first, *others = sorted(needs.shared("camera/orientation").iterdir())
    assert max(difference(path, decode(first).fitted(1800)) for path in others) < 5


def test_heif_samples_are_upright():
    frames = {path.name[:6]: decode(path) for path in needs.shared("camera/heif").iterdir()}
    assert {name for name, frame in frames.items() if frame.height > frame.width} == {"IMG_51", "sony_6", "sony_8"}
    for name in ("sony_1", "sony_3", "sony_6", "sony_8"):
        top, bottom = frames[name].resized(1, 2).mean((1, 2))
        assert bottom > top  # a pale table before a dark curtain


def test_colour_samples_match_imagemagick(tmp_path):
    srgb = write(tmp_path / "srgb.icc", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for path in needs.shared("camera/colour").iterdir():
        convert = ["-colorspace", "sRGB"] if "lab" in path.name or "no_profile" in path.name else ["-profile", srgb]
        command = [needs.program("convert"), path, *convert, "-background", "white", "-alpha", "remove", "ppm:-"]
        expected = Image.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
        assert difference(path, expected) < (12 if "lab" in path.name else 5), path.name


def test_grey_in_a_deep_lab_tiff_is_neutral(tmp_path):
    lab = np.zeros((64, 64, 3), np.uint16)
    lab[..., 0] = 40_000
    tifffile.imwrite(tmp_path / "a.tif", lab, photometric="cielab")
    assert np.ptp(decode(tmp_path / "a.tif").fitted(8)) <= 3


def test_an_srgb_profile_costs_no_conversion():
    assert colour.from_profile(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()) is None
    assert colour.from_profile(b"damaged") is None


@pytest.mark.parametrize("name", ["colour/p3.png", "colour/prophoto.png"])
def test_a_wide_profile_gives_littlecms_colours(name):
    with Image.open(needs.shared(f"camera/{name}")) as image:
        profile = image.info["icc_profile"]
    pixels = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    expected = ImageCms.profileToProfile(Image.fromarray(pixels), io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    gaps = cv2.absdiff(colour.from_profile(profile)(pixels), np.asarray(expected))
    assert gaps.max() <= 4 and gaps.mean() < 0.3


def test_adobe_rgb_flagged_only_in_exif(tmp_path):
    flagged = exif(ColorSpace=0xFFFF)
    flagged[IFD.Exif][IFD.Interop] = {1: "R03"}
    # sRGB's pure red is 219 in Adobe RGB.
    path = write(tmp_path / "_DSC0001.JPG", jpeg(np.full((16, 16, 3), (219, 0, 0), np.uint8), exif=flagged))
    assert decode(path).resized(1, 1)[0, 0].tolist() == pytest.approx([255, 0, 0], abs=4)


@pytest.mark.parametrize(("curve", "middle_grey", "paper_white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_heif_levels_land_where_an_ordinary_picture_has_them(curve, middle_grey, paper_white):
    levels = np.repeat(np.array([[[0], [middle_grey], [paper_white], [1]]]) * 255, 3, axis=2).astype(np.uint8)
    black, grey, white, peak = colour.from_code_points(9, curve)(levels)[0, :, 1]
    assert black == 0 and 90 < grey < 125 and 215 < white < peak


def test_deep_and_transparent_pictures(tmp_path):
    pixels = scene(size=(300, 200))
    grey = pixels[..., 1]
    cv2.imwrite(str(tmp_path / "grey.png"), grey.astype(np.uint16) * 257)
    cv2.imwrite(str(tmp_path / "grey.tif"), grey.astype(np.uint16) * 257)
    cv2.imwrite(str(tmp_path / "deep.tif"), pixels[..., ::-1].astype(np.uint16) * 257)
    needs.module("tifffile").imwrite(tmp_path / "float.tif", np.float32(pixels / 255) ** 2.2, photometric="rgb")
    Image.new("RGBA", (300, 200)).save(tmp_path / "clear.png")
    for name in ("grey.png", "grey.tif"):
        assert difference(tmp_path / name, np.dstack([grey] * 3)) < 2
    for name in ("deep.tif", "float.tif"):
        assert difference(tmp_path / name, pixels) < 2
    assert difference(tmp_path / "clear.png", np.full_like(pixels, 255)) == 0


QUIRKS = {
    "trailer": lambda data: data + b"a motion photo's video" * 9,
    "stray bytes in the header": lambda data: data[:SCAN] + b"ab" + data[SCAN:],
    "stray bytes at the end": lambda data: data[:-2] + b"0123456789ab" + data[-2:],
    "padding": lambda data: data[:-2] + bytes(3000) + data[-2:],
    "zeros for the scan's range": lambda data: data[: SCAN + 12] + b"\0" + data[SCAN + 13 :],
    "unknown JFIF version": lambda data: data[:11] + b"\3" + data[12:],
    "no end marker": lambda data: data[:-2],
    "a video in place of the end marker": lambda data: data[:-2] + VIDEO,
    "a second picture in place of the end marker": lambda data: data[:-2] + b"Image_UTC_Data" + GOOD,
    "words in place of the end marker": lambda data: data[:-2] + b"no marker at all" * 99,
    "damaged profile": lambda data: data[:2] + b"\xff\xe2\0\x1aICC_PROFILE\0\1\1" + bytes(10) + data[2:],
}
DAMAGE = {
    "halved": lambda data: data[: len(data) // 2],
    "nearly whole": lambda data: data[:-200],
    "zero-filled": lambda data: data[:30_000].ljust(len(data), b"\0"),
    "zero-filled up to the end marker": lambda data: data[:30_000].ljust(len(data) - 2, b"\0") + data[-2:],
    "halved before a video": lambda data: data[: len(data) // 2] + VIDEO,
    "holed": lambda data: data[:30_000] + bytes(8192) + data[38_192:],
    "a piece missing": lambda data: data[:30_000] + data[38_192:],
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_harmless_quirk_is_no_error(tmp_path, quirk):
    path = write(tmp_path / "a.jpg", QUIRKS[quirk](GOOD))
    assert read_record(path).width == 960
    assert difference(path, scene()) < 2


@pytest.mark.parametrize("quirk", [None, "zeros for the scan's range", "stray bytes in the header"])
@pytest.mark.parametrize("quality", [60, 100])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_an_error_even_behind_a_quirk(tmp_path, damage, quality, quirk):
    data = jpeg(scene(size=(1500, 1000)), quality=quality)
    with pytest.raises(PhotoError, match=r"ends early|damaged"):
        decode(write(tmp_path / "a.jpg", DAMAGE[damage](QUIRKS[quirk](data) if quirk else data)))


def test_a_progressive_jpeg_needs_all_its_scans(tmp_path):
    data = jpeg(scene(), progressive=True)
    assert difference(write(tmp_path / "a.jpg", data[:-2] + VIDEO), scene()) < 2
    with pytest.raises(PhotoError, match="ends early"):
        decode(write(tmp_path / "a.jpg", data[: data.rindex(b"\xff\xc4")]))


def test_unusual_subsampling(tmp_path):
    source = write(tmp_path / "a.jpg", GOOD)
    subprocess.run([needs.program("convert"), source, "-sampling-factor", "4x2", tmp_path / "b.jpg"], check=True)
    assert difference(tmp_path / "b.jpg", scene()) < 3


@pytest.mark.parametrize("options", [{}, {"tile": (64, 64)}, {"compression": "zlib", "rowsperstrip": 16}])
def test_bigtiff_is_the_same_picture_as_its_tiff(tmp_path, options):
    packet = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
    tags = [(272, "s", 0, "Body"), (274, "H", 1, 6), (36867, "s", 0, "2024:06:01 12:00:00"), (700, 1, None, packet)]
    small, big = tmp_path / "small.tif", tmp_path / "big.tif"
    for path in (small, big):
        needs.module("tifffile").imwrite(path, scene(), bigtiff=path == big, extratags=tags, **options)
    assert read_record(big) == read_record(small) and read_record(big).taken
    assert difference(big, np.ascontiguousarray(np.rot90(scene(), -1))) < 1
    for length in (10, 300, big.stat().st_size // 2):
        with pytest.raises(PhotoError, match="ends early"):
            read_record(write(tmp_path / "cut.tif", big.read_bytes()[:length]))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".heic"])
def test_other_formats_cut_short(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    if suffix == ".heic":
        write(path, needs.shared("camera/heif/xiaomi.heic").read_bytes())
    else:
        Image.fromarray(scene()).save(path)
    os.truncate(path, path.stat().st_size // 2)
    for read in (read_record, decode):
        with pytest.raises(PhotoError, match="ends early"):
            read(path)


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"words" * 99, "not a picture"), (None, "No such file")])
def test_what_is_no_picture(tmp_path, data, cause):
    path = tmp_path / "a.jpg" if data is None else write(tmp_path / "a.jpg", data)
    for read in (read_record, decode):
        with pytest.raises(PhotoError, match=cause):
            read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse names that are not Unicode")
def test_a_name_that_is_not_unicode(tmp_path):
    path = write(tmp_path / os.fsdecode(b"caf\xe9.jpg"), jpeg(scene(), exif=exif()))
    assert (read_record(path).model, decode(path).width) == ("Body", 960)


RAWS = {
    "complete-canon-6d.dng": 1024,
    "complete-canon-s40.CRW": 640,
    "complete-no-preview-kodak.KDC": 1301,
    "jpeg-named-as-raw.nef": 1000,
    "preview-only-canon-1ds3.CR2": 2784,
    "preview-only-canon-r6.cr3": 1620,
    "preview-only-nikon-d7100.NEF": 1620,
    "preview-only-pentax-k3-ø.pef": 720,
    "preview-only-sony-a55.ARW": 1616,
}


@pytest.mark.parametrize("name", RAWS)
def test_raw_samples(tmp_path, name):
    path = padded(name, tmp_path) if "preview-only" in name else needs.shared(f"camera/raw/{name}")
    frame = decode(path)
    assert frame.width == RAWS[name]
    assert frame.fitted(100).std() > 15
    assert read_record(path).taken


def test_other_sizes_for_the_screen(tmp_path):
    nef, arw = padded("preview-only-nikon-d7100.NEF", tmp_path), padded("preview-only-sony-a55.ARW", tmp_path)
    assert [decode(nef, edge).width for edge in (400, 2000, 100_000)] == [405, 3000, 6000]
    assert decode(arw, 100_000).width == 1616  # its sensor data is blank
    assert decode(write(tmp_path / "a.jpg", GOOD), 400).width == 480


def test_a_raw_cut_short_is_an_error_even_with_a_good_preview():
    folder = needs.shared("camera/raw")
    paths = [*folder.glob("cut-short-*"), *folder.glob("preview-only-*")]
    assert len(paths) == 8
    for path in paths:
        with pytest.raises(PhotoError, match="ends early"):
            decode(path)


def test_a_raw_of_zeros_without_a_preview_is_not_a_black_photo(tmp_path):
    data = needs.shared("camera/raw/complete-no-preview-kodak.KDC").read_bytes()
    with pytest.raises(PhotoError, match="blank"):
        decode(write(tmp_path / "a.kdc", data[:15_680].ljust(len(data), b"\0")))


@pytest.mark.parametrize(
    ("build", "options"), [(raf, {}), (rw2, {}), (rw2, {"stripes": True}), (orf, {}), (orf, {"om_system": True})]
)
def test_raw_that_libraw_cannot_read_is_taken_from_its_preview(tmp_path, build, options):
    data = build(jpeg(scene(), exif=exif()), sensor(1), **options)
    path = write(tmp_path / f"a.{build.__name__}", data)
    assert difference(path, scene()) < 2
    assert read_record(path).kind == "raw" and read_record(path).taken
    with pytest.raises(PhotoError, match="ends early"):
        read_record(write(path, data[:-60_000]))


@pytest.mark.parametrize("preview_is_upright", [False, True])
def test_a_portrait_raw_is_upright_once(tmp_path, preview_is_upright):
    upright = np.ascontiguousarray(np.rot90(scene(), -1))
    preview = jpeg(upright if preview_is_upright else scene())
    assert difference(write(tmp_path / "a.orf", orf(preview, sensor(1), orientation=6)), upright) < 2


@pytest.fixture(scope="module")
def small_files():
    pixels = scene(size=(660, 40))
    files = {"jpg": jpeg(pixels, exif=exif())}
    files |= {build.__name__: build(files["jpg"], sensor(1)) for build in (raf, rw2, orf)}
    for name in ("png", "tiff"):
        buffer = io.BytesIO()
        Image.fromarray(pixels).save(buffer, name)
        files[name] = buffer.getvalue()
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "tiff", big_tiff=True)
    files["tif"] = buffer.getvalue()
    return files


@given(changes=st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=6))
def test_a_damaged_header_gives_a_picture_or_a_photo_error(small_files, tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("damaged")
    for suffix, data in small_files.items():
        damaged = bytearray(data)
        for at, value in changes.items():
            damaged[at] = value
        path = write(folder / f"a.{suffix}", damaged)
        with contextlib.suppress(PhotoError):
            assert read_record(path).digest
        with contextlib.suppress(PhotoError):
            assert decode(path).resized(8, 8).shape == (8, 8, 3)
