"""Each stated limit is refused from a header or a count, in a process that has little memory to spare."""

import io
import json
import os
import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image

from bridge.photos.formats import MAX_JPEG_BYTES
from bridge.sidecars.xmp.parsing import MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, MAX_NODES
from tests.support import needs
from tests.support.photo_files import jpeg, scene, write
from tests.support.sidecars import packet, photo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

CAPPED = """
import json, resource, sys
from pathlib import Path
import pi_heif, psutil
from bridge.errors import PhotoError
from bridge.photos.decode import decode
from bridge.photos.metadata.read import read_record
from tests.support.sidecars import cull

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 150_000_000,) * 2)

def causes(path):
    if path.suffix == ".xmp":
        yield from (problem.cause for problem in cull([path.with_suffix(".CR2")]).problems)
        return
    for read in (read_record, decode):
        try:
            read(path)
        except PhotoError as error:
            yield str(error)

print(json.dumps({Path(name).name: list(causes(Path(name))) for name in sys.argv[1:]}))
"""


def refusals(paths):
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, *paths], timeout=120))


def saved(kind, **options):
    Image.new("RGB", (1234, 1234)).save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def test_pictures(tmp_path):
    def sized(data, marker, edge):
        frame = data.index(marker)
        return data[: frame + 5] + struct.pack(">HH", edge, edge) + data[frame + 9 :]

    png, heic = saved("png"), needs.shared("camera/heif/xiaomi.heic").read_bytes()
    header = b"IHDR" + struct.pack(">II", 16_000, 16_000) + png[24:29]
    before, *sizes = heic.split(b"ispe")
    files = {
        "baseline.jpg": sized(jpeg(scene()), b"\xff\xc0", 23_000),
        "progressive.jpg": sized(jpeg(scene(), progressive=True), b"\xff\xc2", 16_000),
        "a.jxl": b"\xff\x0a" + (2 << 1 | 15_999 << 3 | 1 << 21).to_bytes(40, "little"),  # a square of 16,000
        "long.jpg": jpeg(scene()),
        "a.png": png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:],
        "a.heic": b"ispe".join([before, *(struct.pack(">III", 0, 16_000, 16_000) + rest[12:] for rest in sizes)]),
    }
    for name, big in (("a.tif", False), ("big.tif", True)):
        files[name] = saved("tiff", big_tiff=big).replace(struct.pack("<I", 1234), struct.pack("<I", 16_000))
    paths = [write(tmp_path / name, data) for name, data in files.items()]
    os.truncate(tmp_path / "long.jpg", MAX_JPEG_BYTES + 1)
    found = refusals(paths)
    for name in files:
        assert found[name] and all("too large" in cause for cause in found[name]), (name, found)


def test_sidecars(tmp_path):
    secret = write(tmp_path / "secret.txt", b"5")
    tenfold = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    laughs = f'<!DOCTYPE x [<!ENTITY e0 "ha">{tenfold}]>' + packet('xmp:Label="&e10;"')
    deep = "<odd:a>" * MAX_DEPTH + "</odd:a>" * MAX_DEPTH
    outside = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + packet(body="<xmp:Rating>&e;</xmp:Rating>")
    disguise = '<?xml version="1.0" encoding="UTF-7"?>'
    cases = {
        "large": (packet(), "larger than 32 MB"),
        "nodes": (packet(body="<a/>" * MAX_NODES), "tags and attributes"),
        "spaced": (packet(" ".join(f'a{number} = ""' for number in range(MAX_NODES))), "tags and attributes"),
        "wide": (packet(" ".join(f'a{number}=""' for number in range(MAX_ATTRIBUTES))), "2,000 attributes"),
        "deep": (packet(body=deep), "256 levels"),
        "deep and long": (packet(body=deep + " " * 11_000_000), "256 levels"),
        "laughs": (laughs, "entities"),
        "disguised laughs": (disguise + laughs.replace("<!", "+ADwAIQ-"), "left alone"),
        "outside": (outside, "entities"),
        "disguised outside": (disguise + outside.replace("<!", "+ADwAIQ-"), "left alone"),
    }
    paths = [write(photo(tmp_path / f"{name}.CR2").with_suffix(".xmp"), cases[name][0].encode()) for name in cases]
    os.truncate(tmp_path / "large.xmp", 30 * MAX_BYTES)
    found = refusals(paths)
    for name, (_, said) in cases.items():
        assert [said in cause for cause in found[f"{name}.xmp"]] == [True], (name, found)
