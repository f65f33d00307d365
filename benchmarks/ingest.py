"""Ingest against `cp` with a checksum, and ingest with the cull against the slower of the two alone.

python -m benchmarks.ingest [PHOTOS]     (RAW+JPEG pairs of 27 MB on two cards; 100 by default. Use an idle machine.)
python -m benchmarks.ingest kills        (50 kills and pulled cards while it copies and culls)

Each run starts with nothing of the cards in the system's cache, and with nothing stored. A ratio is the median of
three rounds.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.command import cullbridge
from bridge.folders import weights_folder
from models.training.sets import photo_set, pictures
from tests.support.cards import ordeal
from tests.support.photo_files import raf, sensor, write

SENSOR_BYTES = 23_000_000
ROUNDS = 3


def make_cards(work: Path, count: int) -> list[Path]:
    photos, noise = pictures(photo_set("engagement"))[:count], sensor(0, SENSOR_BYTES)
    for number, path in enumerate(photos):
        name = work / f"card{2 * number // len(photos)}" / "DCIM" / "100_FUJI" / f"DSCF{number:04}.JPG"
        data = write(name, path.read_bytes()).read_bytes()
        write(name.with_suffix(".RAF"), raf(data, noise[number:] + noise[:number]))
    return sorted(work.glob("card*"))


def fresh(work: Path) -> Path:
    for name in ("job", "home"):
        shutil.rmtree(work / name, ignore_errors=True)
    forget(work)
    return work / "job"


def forget(folder: Path) -> None:
    os.sync()
    for path in folder.rglob("*.*"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def copy_and_sum(cards: list[Path], to: Path) -> float:
    """As in an ingest, the copies reach the disk and are read back from it. `cksum` is the quickest common checksum."""
    to.mkdir()
    began = time.perf_counter()
    subprocess.run(["cp", "-r", "--reflink=never", *cards, to], check=True)
    forget(to)
    subprocess.run(["cksum", *to.rglob("*.*")], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main(count: int) -> None:
    copying, culling = [], []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        cards, home = make_cards(work, count), work / "home"
        files = list(work.rglob("*.*"))
        print(f"{len(files)} files, {sum(path.stat().st_size for path in files) / 1e9:.1f} GB, on two cards")
        for _ in range(ROUNDS):
            plain = copy_and_sum(cards, fresh(work))
            copy = cullbridge(home, "ingest", *cards, "--to", fresh(work), "--no-cull")
            forget(work)
            cull = cullbridge(home, "cull", work / "job")
            both = cullbridge(home, "ingest", *cards, "--to", fresh(work))
            runs = {"copying": copy, "culling": cull, "both": both}
            times = (f"{name} {run.seconds:.1f} s ({run.cpu:.1f} s of CPU)" for name, run in runs.items())
            print(f"cp, sync and cksum {plain:.1f} s", *times, sep="; ", flush=True)
            copying.append(copy.seconds / plain)
            culling.append(both.seconds / max(copy.seconds, cull.seconds))
    print(f"ingest without the cull: {median(copying):.2f} times cp, sync and cksum (target 1.3)")
    print(f"ingest with the cull: {median(culling):.2f} times the slower alone (target 1.2)")


def kills() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CULLBRIDGE_MODELS=str(weights_folder()), CULLBRIDGE_HOME=os.path.join(folder, "home"))
        landed, _ = ordeal(Path(folder).resolve(), 50)
    print(f"{landed['killed']} kills and {landed['pulled']} pulled cards: no file was lost, doubled or half-written")


if __name__ == "__main__":
    asked = sys.argv[1] if len(sys.argv) > 1 else "100"
    kills() if asked == "kills" else main(int(asked))
