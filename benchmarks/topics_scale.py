"""Time and memory of topics and of a search on large archives. Each scene vector is a blend of three real ones."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.inference import siglip, weights
from bridge.photos.decode import decode
from bridge.topics import search
from bridge.topics.clustering import survey
from bridge.topics.spool import Spool, chunks
from bridge.topics.survey import Evidence, Method
from models.training.sets import SHARED, pictures


def derive(scenes: Spool, count: int) -> None:
    """With enough noise that none is a near-copy, since those would be clustered as one and flatter the time."""
    weights.ensure(["scene"])
    photos, random = pictures(SHARED / "photos" / "historical")[::2], np.random.default_rng(0)
    real = np.array([siglip.picture_vector(decode(path).resized(siglip.SIDE, siglip.SIDE)) for path in photos])
    for part in chunks(np.arange(count)):
        blends = np.tensordot([0.6, 0.25, 0.15], real[random.integers(len(real), size=(3, len(part)))], 1)
        scenes.extend(unit_rows(blends * random.uniform(0.3, 1.7, blends.shape)))


def cluster(scenes: Spool) -> None:
    began = time.process_time()
    result = survey(Evidence(scenes, np.zeros(len(scenes)), np.full(len(scenes), np.nan), []), Method.EMBEDDING)
    seconds, megabytes = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    found = f"{result.moment_of.max() + 1:,} moments, {len(result.topics)} topics"
    print(f"clustering {len(scenes):,} photos: {seconds:.1f} s of CPU, {megabytes:.0f} MB, {found}", flush=True)


def find(scenes: Spool) -> None:
    index, ids = search.Index(), [f"{number:016x}" for number in range(len(scenes))]
    index.add(ids, scenes[np.arange(len(scenes))])
    search.query_vector("the first search loads the model")
    began = time.process_time()
    query = search.query_vector("a wooden house")
    read = time.process_time()
    index.best(ids, query, 500)
    print(f"searching them: {read - began:.2f} s of CPU for the words, {time.process_time() - read:.2f} s to rank")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=40_000)
    with tempfile.TemporaryDirectory() as folder:
        scenes = Spool(Path(folder, "scenes"))
        derive(scenes, parser.parse_args().photos)
        cluster(scenes)
        find(scenes)


if __name__ == "__main__":
    main()
