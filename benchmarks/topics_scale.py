"""Time and memory of topics on large archives. The embeddings are derived: each is a blend of three real ones."""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from benchmarks.command import cullbridge
from bridge.folders import weights_folder
from bridge.inference import weights
from bridge.photos.decode import decode
from bridge.photos.find import scan
from bridge.photos.record import Record
from bridge.pipeline.gather import file_state
from bridge.store.files import KnownFile
from bridge.store.store import Store
from bridge.submodels import backbone, registry
from bridge.topics.clustering import survey
from bridge.topics.survey import WEIGHTS, Evidence, Method
from models.training.sets import SHARED, photo_set, pictures

STORED = 60_000


def derived(real: np.ndarray, count: int) -> np.ndarray:
    """With enough noise that none is a near-copy, since those would be clustered as one and flatter the time."""
    random = np.random.default_rng(0)
    blends = np.empty((count, real.shape[1]), np.float16)
    for part in np.array_split(blends, 1 + count // 5000):
        sources = real[random.integers(len(real), size=(3, len(part)))]
        part[:] = np.tensordot([0.6, 0.25, 0.15], sources, 1) * random.uniform(0.3, 1.7, part.shape)
    return blends


def through_the_command(pooled: np.ndarray) -> None:
    """The files are empty: the store knows them, so the command does not open them."""
    with tempfile.TemporaryDirectory() as temporary:
        home, archive = Path(temporary, "home"), Path(temporary, "archive").resolve()
        for number in range(len(pooled)):
            path = archive / str(number // 1000) / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        os.environ["CULLBRIDGE_HOME"] = str(home)
        stamps = registry.stamps(registry.chosen(["embedding"]))
        with Store() as store, store.transaction():
            for number, file in enumerate(scan([archive]).files):
                record = Record(f"{number:032x}", "jpeg", 6000, 4000, model="Body", taken=60.0 * number)
                store.files.put([(KnownFile(str(file.path), file_state(file), record), [])])
                store.features.put(record.digest, {"embedding": save({"pooled": pooled[number]})}, stamps)
        run = cullbridge(home, "topics", "--json", archive)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    rows = len(run.output.splitlines())
    print(f"command, {rows:,} stored photos: {run.seconds:.1f} s, {run.cpu:.1f} s of CPU, {megabytes:.0f} MB")


def in_memory(pooled: np.ndarray) -> None:
    began = time.process_time()
    result = survey(Evidence(pooled, np.zeros(len(pooled)), np.full(len(pooled), np.nan), []), Method.EMBEDDING)
    seconds, megabytes = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    found = f"{result.moment_of.max() + 1:,} moments, {len(result.topics)} topics"
    print(f"clustering alone, {len(pooled):,} photos: {seconds:.1f} s of CPU, {megabytes:.0f} MB, {found}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--growth", action="store_true", help="also cluster ten times as many, which takes minutes")
    growth = parser.parse_args().growth
    weights.ensure(WEIGHTS)
    os.environ["CULLBRIDGE_MODELS"] = str(weights_folder())
    photos = pictures(photo_set("scenes")) + pictures(SHARED / "photos" / "historical")
    real = np.array([backbone.run(decode(path)).pooled for path in photos])
    through_the_command(derived(real, STORED))
    for count in (STORED, 10 * STORED) if growth else ():
        in_memory(derived(real, count))


if __name__ == "__main__":
    main()
