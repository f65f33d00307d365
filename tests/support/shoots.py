"""Small shoots made from scikit-image's public-domain pictures."""

import json
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image, ImageFilter

from bridge.library import CullOptions, cull
from bridge.pipeline.session import Failure
from tests.support import needs

SCENES = ("astronaut", "coffee", "chelsea", "rocket")
START = datetime(2024, 6, 1, 12)


def frame(path, scene="coffee", second=0, shift=0, blur=0, camera="Test One"):
    """Frames of one scene with a different `shift` are near-duplicates."""
    whole = Image.fromarray(getattr(needs.module("skimage.data"), scene)())
    picture = whole.crop((shift, 0, whole.width - 20 + shift, whole.height)).filter(ImageFilter.GaussianBlur(blur))
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Test", camera
    if second is not None:
        details = exif.get_ifd(ExifTags.IFD.Exif)
        details[ExifTags.Base.DateTimeOriginal] = f"{START + timedelta(seconds=second):%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, "JPEG", quality=92, exif=exif)
    return path


def shoot(folder, scenes=SCENES[:3], frames=3, start=0, shift=0):
    """SCENE0.jpg, SCENE1.jpg and so on: a stack for each scene, each frame softer than the last."""
    for number, scene in enumerate(scenes):
        for index in range(frames):
            frame(folder / f"{scene}{index}.jpg", scene, start + 120 * number + index, shift + index, blur=index * 0.7)
    return folder


def snapshot(folder):
    return {
        str(p.relative_to(folder)): (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()
    }


def rate(sidecar, stars):
    """As an editor would."""
    text, count = re.subn(r'xmp:Rating="[^"]*"', f'xmp:Rating="{stars}"', sidecar.read_text("utf-8"))
    assert count == 1
    sidecar.write_text(text, "utf-8")


def command(*arguments):
    return [sys.executable, "-m", "bridge.cli", *map(str, arguments)]


def cullbridge(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", timeout=300, **options)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def culled(session, *roots, **request):
    """The verdicts by file stem."""
    results = list(cull(session, roots, CullOptions(**request)))
    assert not [result for result in results if isinstance(result, Failure) or result.failures]
    return {Path(result.photo.capture.path).stem: result.photo.verdict for result in results}


def keepers(verdicts):
    return {name for name, verdict in verdicts.items() if verdict.bucket == "keep"}
