"""Photo files made for tests: JPEGs with chosen metadata, and RAW containers around a JPEG."""

import io
import shutil
import struct

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from tests.support import needs


def scene(seed=0, size=(960, 640)):
    """A smooth picture of its own for each seed, with grain."""
    random = np.random.default_rng(seed)
    smooth = cv2.resize(random.integers(30, 220, (6, 9, 3), np.uint8), size, interpolation=cv2.INTER_CUBIC)
    return cv2.add(smooth, random.integers(0, 12, smooth.shape, np.uint8))


def exif(time="2024:06:01 12:00:00", fraction="25", model="Body", serial="1", software=None, orientation=None, **more):
    data = Image.Exif()
    for tag, value in ((Base.Model, model), (Base.Software, software), (Base.Orientation, orientation)):
        if value:
            data[tag] = value
    photo = {"DateTimeOriginal": time, "SubsecTimeOriginal": fraction, "BodySerialNumber": serial, **more}
    data[IFD.Exif] = {Base[name]: value for name, value in photo.items() if value is not None}
    return data


def jpeg(pixels, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", **{"quality": 90, **options})
    return buffer.getvalue()


def with_copy(picture, copy, kind=0x010002):
    """Two JPEGs as one file of the multi-picture format. This `kind` is a camera's small copy."""

    def index(length):
        entries = struct.pack("<III4xIII4x", 0x030000, length, 0, kind, len(copy), max(0, length - 10))
        body = b"MPF\0II*\0\x08\0\0\0" + _directory(8, {0xB001: 2, 0xB002: entries})
        return b"\xff\xe2" + (len(body) + 2).to_bytes(2) + body

    return picture[:2] + index(len(picture) + len(index(0))) + picture[2:] + copy


def nef(previews, data):
    """As Nikon lays it out: a directory for each preview, then the previews, then the sensor data."""
    directories, at = [], 4096
    for preview in previews:
        directories.append({0xFE: 1, 0x103: 6, 0x201: at, 0x202: len(preview)})
        at += len(preview)
    width, height = Image.open(io.BytesIO(previews[-1])).size
    directories.append({0xFE: 0, 0x100: width, 0x101: height, 0x111: at, 0x117: len(data)})
    places = [512 + 128 * number for number in range(len(directories))]
    head = b"II*\0\x08\0\0\0" + _directory(8, {0xFE: 1, 0x14A: places, 0x9003: "2024:06:01 12:00:00"})
    for place, directory in zip(places, directories, strict=True):
        head = head.ljust(place, b"\0") + _directory(place, directory)
    return head.ljust(4096, b"\0") + b"".join(previews) + data


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def padded(name, folder):
    """A copy of a `preview-only` sample, with zeros in place of its sensor data."""
    copy = shutil.copyfile(needs.shared(f"camera/raw/{name}"), folder / name)
    with copy.open("ab") as file:
        file.truncate(32_000_000)
    return copy


def sensor(seed, size=100_000):
    return np.random.default_rng(seed).bytes(size)


def raf(preview, data):
    head = b"FUJIFILMCCD-RAW 0201FF000000".ljust(84, b"\0")
    head += struct.pack(">6I", 148, len(preview), 0, 0, 148 + len(preview), len(data))
    return head.ljust(148, b"\0") + preview + data


def fuji_sensor(data):
    """As newer bodies store it: behind a small TIFF directory with the sensor's size."""
    tags = _directory(26, {0xF001: 6384, 0xF002: 4182, 0xF007: 2048, 0xF008: len(data)})
    return (b"II*\0\x08\0\0\0" + struct.pack("<HHHIII", 1, 0xF000, 13, 1, 26, 0) + tags).ljust(2048, b"\0") + data


def rw2(preview, data, stripes=False, xmp=None):
    """With `stripes` it is of the eighth format, which lists where each begins and how many bits it has."""

    def directory(start):
        entries = {2: 300, 3: 200, 0x2E: preview, 0x112: 1, 0x118: start} | ({0x2BC: xmp} if xmp else {})
        if stripes:
            half, listed = len(data) // 2, struct.Struct("<H2I40x").pack
            entries |= {0x2D: 8, 0x44: listed(2, start, start + half), 0x46: listed(2, 8 * half, 8 * half)}
        return b"IIU\0\x18\0\0\0".ljust(24, b"\0") + _directory(24, dict(sorted(entries.items())))

    return directory(len(directory(0))) + data


def orf(preview, data, orientation=1, om_system=False):
    # The maker note counts its offsets from its own start.
    head = b"OM SYSTEM\0\0\0II\4\0" if om_system else b"OLYMPUS\0II\3\0"
    note = head + struct.pack("<HHHIII", 1, 0x2020, 13, 1, len(head) + 18, 0)
    note = (note + _directory(len(note), {0x101: 70, 0x102: len(preview)})).ljust(70, b"\0") + preview
    make = "OM Digital Solutions" if om_system else "OLYMPUS CORPORATION"
    photo = _directory(200, {0x9003: "2024:06:01 12:00:00", 0x927C: note})
    main = {0x100: 300, 0x101: 200, 0x10F: make, 0x110: "E-M1 body", 0x111: 200 + len(photo)}
    main |= {0x112: orientation, 0x117: len(data), 0x8769: 200}
    return (b"IIRO\x08\0\0\0" + _directory(8, main)).ljust(200, b"\0") + photo + data


def _directory(start, entries):
    """A TIFF directory that will stand at `start`, followed by its long values."""
    table, values = struct.pack("<H", len(entries)), b""
    for tag, value in entries.items():
        if isinstance(value, int):
            table += struct.pack("<HHII", tag, 4, 1, value)
        elif isinstance(value, list):
            table += struct.pack("<HHII", tag, 4, len(value), start + 6 + 12 * len(entries) + len(values))
            values += struct.pack(f"<{len(value)}I", *value)
        else:
            kind, data = (2, value.encode() + b"\0") if isinstance(value, str) else (7, value)
            table += struct.pack("<HHII", tag, kind, len(data), start + 6 + 12 * len(entries) + len(values))
            values += data
    return table + bytes(4) + values
