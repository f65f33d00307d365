"""The speed and memory of `cullbridge cull`, as ratios measured in one run. Use an idle machine.

The floor is the CPU time to decode a JPEG at an eighth of its size, which is nearly all entropy decoding.
"""

import argparse
import os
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
from models.training.sets import photo_set, pictures
from tests.support import derived_shoots

SUBMODELS = registry.chosen()


def floor(photos: list[Path]) -> float:
    seconds = 0.0
    for path in photos:
        data = path.read_bytes()
        began = time.process_time()
        simplejpeg.decode_jpeg(data, min_height=1, min_width=1, min_factor=8)
        seconds += time.process_time() - began
    return seconds / len(photos)


def first_cull(photos: list[Path], cores: int) -> Run:
    """Of a copy, with nothing stored yet, sidecars included."""
    with tempfile.TemporaryDirectory() as work:
        derived_shoots.copied(photos, Path(work, "shoot"))
        return cullbridge(Path(work, "home"), "cull", Path(work, "shoot"), "--workers", cores, cores=cores)


def cull_cost(name: str, photos: list[Path], cores: int = 1) -> tuple[float, Run, Run]:
    """CPU seconds for each further photo, then the whole run and one that is nearly all start-up."""
    start, whole, least = first_cull(photos[:cores], cores), first_cull(photos, cores), floor(photos)
    each, gross = (whole.cpu - start.cpu) / (len(photos) - cores), whole.cpu / len(photos)
    print(f"{name}: {len(photos)} photos on {cores} core(s) in {whole.seconds:.1f} s; floor {least * 1e3:.1f} ms")
    print(f"  CPU a photo: {each * 1e3:.1f} ms, {each / least:.2f} floors; with start-up, {gross / least:.2f} floors")
    print(f"  largest worker: {max(whole.megabytes):.0f} MB (target 600)")
    return each, whole, start


def engagement() -> None:
    photos = pictures(photo_set("engagement"))
    _, one, one_start = cull_cost("engagement (target 3.5 floors)", photos)
    _, two, two_start = cull_cost("engagement", photos, cores=2)
    steady = (
        (one.seconds - one_start.seconds) / (len(photos) - 1) * (len(photos) - 2) / (two.seconds - two_start.seconds)
    )
    print(f"two cores against one: {steady:.2f} times (target 1.7); with start-up, {one.seconds / two.seconds:.2f}")
    print(f"start-up, to the end of a cull of two photos: {two_start.seconds:.2f} s (target 2)")
    print(f"  of one photo on one core: {one_start.seconds:.2f} s, {one_start.cpu:.2f} s of CPU")


def large() -> None:
    cull_cost("wedding-stages", pictures(photo_set("wedding-stages")), cores=2)
    with tempfile.TemporaryDirectory() as work:
        photos = derived_shoots.camera_sized(pictures(photo_set("engagement"))[:40], Path(work, "large"))
        cull_cost(f"24 MP, {sum(path.stat().st_size for path in photos) / len(photos) / 1e6:.1f} MB a file", photos, 2)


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
    print("each submodel on engagement, in one process:")
    for name, seconds in [*costs.items(), ("all", costs.total())]:
        print(f"  {name:16} {seconds / len(photos) * 1e3:5.1f} ms {seconds / len(photos) / least:5.2f} floors")


def photoml() -> None:
    from benchmarks.photoml import DEEP_STYLE, stage_costs

    photos = pictures(photo_set("engagement"))
    ours, costs = cull_cost("engagement", photos)[0], stage_costs(photos[::9])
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
    parts = {part.__name__: part for part in (engagement, submodels, large, photoml, wedding, analysed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    chosen = parser.parse_args().only
    cv2.setNumThreads(0)
    weights.ensure(name for submodel in SUBMODELS for name in submodel.weights)
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
