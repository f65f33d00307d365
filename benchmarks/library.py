"""Weddings of any size, derived from `engagement` and already analysed.

Each frame is a tiny RAW+JPEG pair of its own, from one of two cameras, at the pace of the real shoot. Its stored
features are a real frame's, so all that follows analysis meets real numbers, stacks and faces.
"""

import argparse
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from bridge import library
from bridge.folders import weights_folder
from bridge.photos.metadata.read import read_record
from bridge.settings import Settings
from bridge.submodels import registry
from models.training.sets import photo_set
from tests.support.photo_files import raf

FRAMES = 4000
WEEK = 7 * 86_400
FIRST_DAY = 1_750_000_000
LONGEST_PAUSE = 60


def add_keep_in(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep-in", type=Path, metavar="DIR", help="keep the libraries here, for the next run")


@contextmanager
def wedding_library(count: int, keep_in: Path | None) -> Iterator[Path]:
    """A folder of this many weddings. The home beside it becomes the present one."""
    with tempfile.TemporaryDirectory() as spare:
        work = Path(keep_in or spare, str(count)).resolve()
        os.environ.update(CULLBRIDGE_MODELS=str(weights_folder()), CULLBRIDGE_HOME=str(work / "home"))
        folder = next(work.glob("library*"), work / "library")  # a benchmark may have renamed it
        weddings(folder, count, FRAMES, faces=True)
        yield folder


def weddings(folder: Path, count: int, frames: int, first: int = 0, faces: bool = False) -> list[Path]:
    """Make them in `folder`, a week apart from week `first` on, with their features in the present home.

    With `faces`, those include what recognition needs. Gives every RAW. Files that are there already stay as they are,
    and get their features again only if a submodel has changed or the faces were forgotten.
    """
    raws = []
    with library.open_session(Settings()) as session:
        every = [submodel.name for submodel in session.settings.analysis.submodels()]  # the on-demand ones too
        every += ["recognition"] * faces
        cache, stamps = session.store.features, registry.stamps(session.settings.analysis.submodels(every))
        results = library.cull(session, [photo_set("engagement")], library.CullOptions(dry_run=True))
        photos = [result.photo for result in results if isinstance(result, library.Outcome)]
        library.analyse(session, photos, every)
        real = sorted((photo.capture for photo in photos), key=lambda capture: capture.taken or 0)
        features = cache.get([capture.digest for capture in real], stamps)
        pauses = np.diff([capture.taken or 0 for capture in real], prepend=0).clip(0.1, LONGEST_PAUSE)
        for wedding in range(first, first + count):
            random, there = np.random.default_rng(wedding), sorted(folder.glob(f"wedding {wedding}/*/*/*.RAF"))
            if len(there) == frames and cache.complete([read_record(there[-1]).digest], stamps):
                raws += there
                continue
            for camera, half in enumerate(np.array_split(range(frames), 2)):
                taken = FIRST_DAY + wedding * WEEK
                with session.store.transaction():
                    for number in range(len(half)):
                        like = (number + 50 * camera) % len(real)
                        taken += pauses[like]
                        card = folder / f"wedding {wedding}" / f"camera {camera}" / f"{100 + number // 1000}_FUJI"
                        jpeg = _pair(card / f"DSCF{number:04}.JPG", taken, f"Body {camera}", random)
                        raws.append(jpeg.with_suffix(".RAF"))
                        cache.put(read_record(raws[-1]).digest, features[real[like].digest], stamps)
    return raws


def _pair(path: Path, taken: float, camera: str, random: np.random.Generator) -> Path:
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "FUJIFILM", camera
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.DateTimeOriginal] = f"{datetime.fromtimestamp(taken, UTC):%Y:%m:%d %H:%M:%S}"
    tags[ExifTags.Base.SubsecTimeOriginal] = f"{int(taken % 1 * 100):02}"
    data = io.BytesIO()
    Image.fromarray(random.integers(0, 256, (16, 24, 3), np.uint8)).save(data, "JPEG", exif=exif)
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = raf(jpeg := data.getvalue(), random.bytes(1000))
    for file, content in ((path, jpeg), (path.with_suffix(".RAF"), raw)):
        if not file.exists():
            file.write_bytes(content)
    return path
