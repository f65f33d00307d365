import json
import shutil
import subprocess

import pytest
from PIL import Image

from bridge.culling.verdict import Tier
from bridge.errors import CullbridgeError
from bridge.photos.metadata.read import read_record
from bridge.sidecars.marks import Marks
from tests.support import needs
from tests.support.sidecars import cull, photo, state, undo, values

EMBED = {"embed": True}
PLACES = ("Offset", "Start", "XMPToolkit", "MediaData", "SourceFile")


def exiftool(*arguments):
    return subprocess.run([needs.program("exiftool"), *arguments], capture_output=True, check=True).stdout


def tags(file):
    found = json.loads(exiftool("-j", "-G1", "-a", "--System:all", "--ExifTool:all", file))[0]
    return {name: value for name, value in found.items() if not any(place in name for place in PLACES)}


@pytest.mark.parametrize("kind", ["jpg", "tif", "raw/complete-canon-6d.dng", "heif/IMG_5195.HEIC"])
def test_embedding_keeps_pixels_and_metadata_and_can_be_undone(tmp_path, kind):
    file = tmp_path / "100%d $(x) é" / f"-a %f.{kind.rpartition('.')[2]}"
    file.parent.mkdir()
    if "/" in kind:
        shutil.copyfile(needs.shared(f"camera/{kind}"), file)
    else:
        Image.effect_noise((64, 48), 50).convert("RGB").save(file)
        exiftool("-overwrite_original", "-Artist=Studio", "-IPTC:Keywords=vows", "-XMP:Title=Größe", file)
    file.chmod(0o640)
    before, digest = tags(file), read_record(file).digest
    done = cull([file], settings=EMBED)
    assert not done.problems
    after = tags(file)
    assert (after["XMP-xmp:Rating"], after["XMP-xmp:Label"]) == (4, "Green")
    assert [name for name in before if after.get(name) != before[name]] in ([], ["XMP-xmp:Rating"])
    assert read_record(file).digest == digest and file.stat().st_mode & 0o777 == 0o640
    assert not cull([file], settings=EMBED).changes and not state([file]).marks
    cull([file], Tier.REJECT, settings=EMBED)
    assert tags(file)["XMP-xmp:Rating"] == 1
    assert not undo([file]).problems
    assert tags(file) == before and list(file.parent.iterdir()) == [file]


def test_a_jpeg_without_xmp_comes_back_byte_for_byte_and_a_raw_is_never_touched(raw, tmp_path):
    needs.program("exiftool")
    files = [raw.file, photo(tmp_path / "a.JPG")]
    before = [file.read_bytes() for file in files]
    cull(files, settings=EMBED)
    assert [file.read_bytes() == data for file, data in zip(files, before, strict=True)] == [True, False]
    undo(files)
    assert [file.read_bytes() for file in files] == before


def test_xmp_too_long_for_one_jpeg_segment_is_kept(tmp_path):
    file = photo(tmp_path / "a.jpg")
    exiftool("-overwrite_original", "-XMP:Description=" + "long " * 20_000, "-XMP:Title=Vows", file)
    before, rest = tags(file), file.read_bytes().partition(b"http://ns.adobe.com/xmp/extension/")[2]
    assert not cull([file], settings=EMBED).problems
    assert tags(file).items() > before.items() and tags(file)["XMP-xmp:Rating"] == 4
    assert len(rest) > 100_000 and file.read_bytes().endswith(rest)
    assert not undo([file]).problems
    assert tags(file) == before


def test_keywords_beyond_the_first_jpeg_segment_are_not_hidden_by_ours(tmp_path):
    file = photo(tmp_path / "a.jpg")
    exiftool("-overwrite_original", *(f"-XMP:Subject={number}{'k' * 900}" for number in range(80)), file)
    before = file.read_bytes()
    [problem] = cull([file], settings=EMBED | {"keywords": True}).problems
    assert "several parts" in problem.cause and file.read_bytes() == before


@pytest.mark.parametrize("charset", ["Latin", "UTF8"])
def test_iptc_and_exif_are_not_hidden(tmp_path, charset):
    file = photo(tmp_path / "a.jpg")
    written = ["-IPTC:Keywords=Größe", "-IPTC:Keywords=vows", "-IPTC:Caption-Abstract=First dance"]
    exiftool(
        "-overwrite_original", "-charset", f"iptc={charset}", *written, "-EXIF:Copyright=S", "-EXIF:Rating=2", file
    )
    assert cull([file]).state.marks == Marks(2)
    found = [values(tmp_path / "a.jpg.xmp", name) for name in ("Rating", "subject", "description", "rights")]
    assert found == [["2"], ["Größe", "vows"], ["x-default", "First dance"], ["x-default", "S"]]


def test_embedding_without_exiftool_says_so(raw, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CullbridgeError, match="needs ExifTool"):
        cull(raw.files, settings=EMBED)
