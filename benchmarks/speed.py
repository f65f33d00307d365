"""The speed and memory of `cullbridge cull`, as ratios measured in one run. Use an idle machine.

The floor is the CPU time to decode a JPEG at an eighth of its size, which is nearly all entropy decoding.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import cv2
import simplejpeg

from benchmarks.command import Run, cullbridge
from benchmarks.library import weddings
from bridge.features import Analysis
from bridge.inference import weights
from bridge.photos.decode import decode
from bridge.submodels import registry
from bridge.submodels.scene import backbone
from models.training.sets import SHARED, photo_set, pictures
from tests.support import derived_shoots
from tests.support.photo_files import sensor, write

SUBMODELS = [submodel for submodel in registry.chosen() if not submodel.on_demand]


def floor(photos: list[Path]) -> float:
    seconds = 0.0
    for path in photos:
        data = path.read_bytes()
        began = time.process_time()
        simplejpeg.decode_jpeg(data, min_height=1, min_width=1, min_factor=8)
        seconds += time.process_time() - began
    return seconds / len(photos)


def first_cull(photos: list[Path], cores: int, off: str = "") -> Run:
    """Of a copy, with nothing stored yet, sidecars included."""
    with tempfile.TemporaryDirectory() as work:
        derived_shoots.copied(photos, Path(work, "shoot"))
        write(Path(work, "home", "settings.toml"), f"[analysis]\noff = {off.split()}\n".encode())
        return cullbridge(Path(work, "home"), "cull", Path(work, "shoot"), "--workers", cores, cores=cores)


def cull_cost(name: str, photos: list[Path], off: str = "") -> float:
    """CPU seconds for each further photo, which leaves start-up out."""
    start, whole, least = first_cull(photos[:1], 1, off), first_cull(photos, 1, off), floor(photos)
    each, gross = (whole.cpu - start.cpu) / (len(photos) - 1), whole.cpu / len(photos)
    print(f"{name}: {each / least:.2f} floors, or {gross / least:.2f} with start-up")
    print(f"  {len(photos)} photos at {each * 1e3:.1f} ms of CPU; floor {least * 1e3:.1f} ms", end="; ")
    print(f"largest worker {max(whole.megabytes):.0f} MB of its own (target 450)", flush=True)
    return each


def engagement() -> None:
    photos = pictures(photo_set("engagement"))
    cull_cost("engagement (target 3.2)", photos)
    cull_cost("engagement with scene off (target 2.0)", photos, off="scene")


def bursts() -> None:
    with tempfile.TemporaryDirectory() as work:
        photos = derived_shoots.camera_sized(pictures(photo_set("engagement"))[:100:10], Path(work), frames=4)
        megabytes = sum(path.stat().st_size for path in photos) / len(photos) / 1e6
        cull_cost(f"24 MP of {megabytes:.0f} MB with a small copy, in bursts of four (target 1.0)", photos)


def no_copy() -> None:
    for name in ("temple", "group-blinks"):
        cull_cost(f"{name}, which has no small copies (target 4)", pictures(photo_set(name)))


def raw_bytes() -> None:
    """Counted in the system's cache, so that mapped files and the system's own reading ahead are included."""
    nef = (SHARED / "camera/raw/preview-only-nikon-d7100.NEF").read_bytes()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as work:  # which is on a disk, where /tmp may not be
        with write(Path(work, "shoot", "a.NEF"), nef + sensor(1, 32_000_000 - len(nef))).open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        cullbridge(Path(work, "home"), "cull", Path(work, "shoot"))
        cached = int(subprocess.check_output(["fincore", "--bytes", "--noheadings", "--output=RES", file.name]))
    print(f"read of a NEF of 32 MB: {cached / 1e6:.2f} MB (target 3)")


def start_up() -> None:
    photos = pictures(photo_set("engagement"))[:1]
    run = min((first_cull(photos, 2) for _ in range(3)), key=lambda one: one.seconds)
    print(f"start-up, to the end of a cull of one photo: {run.seconds:.2f} s (target 1.5), {run.cpu:.2f} s of CPU")


def two_cores() -> None:
    photos = pictures(photo_set("engagement"))
    one, two = (first_cull(photos, cores).seconds for cores in (1, 2))
    print(f"engagement: {one:.1f} s on one core and {two:.1f} s on two, {one / two:.2f} times as fast")


def submodels() -> None:
    photos = pictures(photo_set("engagement"))
    costs: Counter[str] = Counter()
    for number, path in enumerate(photos[:1] + photos):
        clock = [("", time.process_time())]
        frame, analysis = decode(path), Analysis()
        clock.append(("decode", time.process_time()))
        frame.once(backbone.run)
        clock.append(("backbone", time.process_time()))
        for submodel in SUBMODELS:
            analysis = registry.analyse(frame, [submodel], analysis)
            clock.append((submodel.name, time.process_time()))
        if number:  # the first pass loads the models
            costs.update({name: end - began for (_, began), (name, end) in pairwise(clock)})
    least = floor(photos)
    print("each submodel of the first pass on engagement, in one process:")
    for name, seconds in [*costs.items(), ("all", costs.total())]:
        print(f"  {name:16} {seconds / len(photos) * 1e3:5.1f} ms {seconds / len(photos) / least:5.2f} floors")


def photoml() -> None:
    from benchmarks.photoml import DEEP_STYLE, stage_costs

    photos = pictures(photo_set("engagement"))
    ours, costs = cull_cost("engagement", photos), stage_costs(photos[::9])
    total = sum(costs.values())
    print(f"PhotoML's recipe in torch, on every ninth photo: {total * 1e3:.0f} ms")
    for name, seconds in costs.items():
        print(f"  {name:46} {seconds * 1e3:5.0f} ms")
    print(f"  {total / ours:.1f} times our CPU (target 8); without VGG-19, {(total - costs[DEEP_STYLE]) / ours:.1f}")


def wedding() -> None:
    """It needs about 20 GB in the temporary folder."""
    with tempfile.TemporaryDirectory() as work:
        photos = derived_shoots.two_cameras(pictures(photo_set("engagement")), Path(work, "day"), 4000)
        run, least = cullbridge(Path(work, "home"), "cull", Path(work, "day")), floor(photos[::7])
    print(f"4,000 RAW+JPEG pairs from two cameras: {run.seconds:.0f} s; {run.cpu / 4000 / least:.2f} floors in all")
    early, peak = max(run.megabytes[: len(run.megabytes) // 4]), max(run.megabytes)
    print(f"  largest worker: {early:.0f} MB in the first quarter, {peak:.0f} MB in all\n{run.output}")


def analysed() -> None:
    """Jobs that decode nothing, on RAW+JPEG pairs."""
    with tempfile.TemporaryDirectory() as work, patch.dict(os.environ, CULLBRIDGE_HOME=str(Path(work, "home"))):
        home, culled, rated = Path(work, "home"), Path(work, "culled"), Path(work, "rated")
        weddings(culled, 1, 4000)
        again = [cullbridge(home, "cull", culled) for _ in range(2)][-1]
        print(f"rerun of 4,000 unchanged photos: {again.seconds:.2f} s (target 3), {again.cpu:.2f} s of CPU")
        for number, path in enumerate(weddings(rated, 1, 5000)):
            derived_shoots.rate(path, 5 if number % 107 % 4 == 0 else 1)
        cullbridge(home, "cull", rated, "--dry-run")
        learned = cullbridge(home, "learn", rated, "--profile", "new")
        print(f"`learn` on 5,000 analysed photos: {learned.seconds:.1f} s (target 10), {learned.cpu:.1f} s of CPU")


def main() -> None:
    usual = (start_up, engagement, bursts, no_copy, raw_bytes)
    parts = {part.__name__: part for part in (*usual, two_cores, submodels, photoml, wedding, analysed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=[part.__name__ for part in usual])
    chosen = parser.parse_args().only
    cv2.setNumThreads(0)
    weights.ensure(name for submodel in registry.chosen() for name in submodel.weights)
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
