"""The recogniser's weights, and a small shoot with people who come back."""

import importlib.util
import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageEnhance, ImageOps

from bridge.inference.manifest import manifest
from tests.support import needs
from tests.support.portraits import portraits
from tests.support.shoots import START

# Who is in each photo, from the left.
CAST = ("ab", "ba", "a", "abc", "b", "ab", "c", "d")
_PORTRAITS = {"a": 0, "b": 1, "c": 2, "d": 3, "e": 4}


def dlib_file(name):
    """From the package face-recognition-models, which cannot be imported without pkg_resources."""
    found = importlib.util.find_spec("face_recognition_models") or needs.missing("the package face-recognition-models")
    return Path(found.origin).parent / "models" / name


def install_recogniser():
    """As a user without the internet does."""
    weights = manifest()["recogniser"]
    if not weights.path.exists():
        weights.path.parent.mkdir(parents=True, exist_ok=True)
        Path(shutil.copy(dlib_file(weights.file), weights.path.with_suffix(".part"))).replace(weights.path)


def photo(folder, number, who, start=0):
    """Each has its own backdrop, light, size and tilt, and is taken ten minutes after the last."""
    random = np.random.default_rng([start, number])
    backdrop = Image.fromarray(random.integers(40, 215, (3, 4, 3), np.uint8)).resize((900, 600), Image.BICUBIC)
    for place, person in enumerate(who):
        face = Image.fromarray(portraits(smiling=1)[_PORTRAITS[person]])
        face = ImageOps.contain(ImageOps.mirror(face) if number % 2 else face, (int(random.integers(230, 280)),) * 2)
        face = ImageEnhance.Brightness(face).enhance(random.uniform(0.85, 1.1)).rotate(random.uniform(-4, 4))
        backdrop.paste(face, (450 - 145 * len(who) + 290 * place, int(random.integers(60, 260))))
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Test", "One"
    taken = START + timedelta(seconds=start + 600 * number)
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    folder.mkdir(parents=True, exist_ok=True)
    backdrop.save(path := folder / f"{number}{who}.jpg", quality=92, exif=exif)
    return path


def party(folder, start=0):
    """0ab.jpg, 1ba.jpg and so on."""
    install_recogniser()
    for number, who in enumerate(CAST):
        photo(folder, number, who, start)
    return folder


def name_someone(daemon, folder, name):
    """Recognise the party, name the person of 2a.jpg, and give the stems of the photos that they are in."""
    row = daemon.photo(folder / "2a.jpg")
    daemon.finish(daemon.post(f"shoots/{row['shoot']}/people"))
    (face,) = daemon.photo(folder / "2a.jpg")["faces"]
    daemon.post(f"shoots/{row['shoot']}/people/edits", action="name", people=[face["identity"]], name=name)
    return {f"{number}{who}" for number, who in enumerate(CAST) if "a" in who}
