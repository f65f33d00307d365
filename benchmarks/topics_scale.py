"""Time and memory of topics on large archives. The embeddings are derived: each is a blend of three real ones."""

import argparse
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from benchmarks.command import cullbridge
from bridge.folders import weights_folder
from bridge.inference import weights
from bridge.library import file_state
from bridge.photos.decode import decode
from bridge.photos.metadata.record import Metadata
from bridge.photos.scan import scan
from bridge.store.files import KnownFile
from bridge.store.store import Store
from bridge.submodels import registry
from bridge.submodels.scene import backbone
from bridge.topics.clustering import survey
from bridge.topics.spool import Spool, chunks
from bridge.topics.survey import WEIGHTS, Evidence, Method
from models.training.sets import SHARED, photo_set, pictures

STORED = 60_000


def derive(pooled: Spool, count: int) -> None:
    """With enough noise that none is a near-copy, since those would be clustered as one and flatter the time."""
    photos = pictures(photo_set("scenes")) + pictures(SHARED / "photos" / "historical")
    real, random = np.array([backbone.run(decode(path)).pooled for path in photos]), np.random.default_rng(0)
    for part in chunks(np.arange(count)):
        blends = np.tensordot([0.6, 0.25, 0.15], real[random.integers(len(real), size=(3, len(part)))], 1)
        pooled.extend(blends * random.uniform(0.3, 1.7, blends.shape))


def store_archive(pooled: Spool, archive: Path) -> None:
    """The files are empty: the store knows them, so the command does not open them."""
    for number in range(STORED):
        path = archive / str(number // 1000) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    stamps = registry.stamps(registry.chosen(["embedding"]))
    with Store() as store, store.transaction():
        for number, (file, row) in enumerate(zip(scan([archive]).files, pooled[np.arange(STORED)], strict=True)):
            record = Metadata(f"{number:032x}", "jpeg", 6000, 4000, model="Body", taken=60.0 * number)
            store.files.put([(KnownFile(str(file.path), file_state(file), record), [])])
            store.features.put(record.digest, {"embedding": save({"pooled": row})}, stamps)


def through_the_command(home: Path, archive: Path) -> None:
    run = cullbridge(home, "topics", "--json", archive)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    rows = len(run.output.splitlines())
    print(f"command, {rows:,} stored photos: {run.seconds:.1f} s, {run.cpu:.1f} s of CPU, {megabytes:.0f} MB")


def cluster(pooled: Spool) -> None:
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
    # Another process prepares, so that its memory is not measured.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as other:
        folder = Path(name).resolve()
        os.environ.update(CULLBRIDGE_MODELS=str(weights_folder()), CULLBRIDGE_HOME=str(folder / "home"))
        pooled = Spool(folder / "embeddings")
        other.submit(derive, pooled, STORED).result()
        other.submit(store_archive, pooled, folder / "archive").result()
        through_the_command(folder / "home", folder / "archive")
        if growth:
            cluster(pooled)
            pooled.path.unlink()
            other.submit(derive, pooled, 10 * STORED).result()
            cluster(pooled)


if __name__ == "__main__":
    main()
