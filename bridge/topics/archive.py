"""Topics of the photos in some folders, for the command line and the daemon alike."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.library import Analyser, Failure, Session, Stage
from bridge.store.photos import Capture
from bridge.topics.labels import class_names
from bridge.topics.spool import ROWS_A_CHUNK, Spool
from bridge.topics.survey import WEIGHTS, Evidence, Method, Survey
from bridge.workers.pool import WorkerPool

_SECONDS_TO_SURVEY = 86_400


class Captures:
    """A list of them, packed: as objects they take three times the memory."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self.row_of: dict[str, int] = {}  # by a photo's id

    def append(self, capture: Capture) -> None:
        self.row_of[capture.id] = len(self._packed)
        self._packed.append(pickle.dumps(tuple(vars(capture).values())))

    def __getitem__(self, row: int) -> Capture:
        return Capture(*pickle.loads(self._packed[row]))

    def __iter__(self) -> Iterator[Capture]:
        return (self[row] for row in range(len(self)))

    def __len__(self) -> int:
        return len(self._packed)


@dataclass(frozen=True)
class Archive:
    """The survey's row numbers are places in `captures`."""

    captures: Captures
    survey: Survey
    failures: list[Failure]


def read_archive(
    session: Session,
    roots: Sequence[Path],
    method: Method = Method.EMBEDDING,
    objects: bool = False,
    apart: bool = False,
) -> Archive:
    """Analyses only what the store lacks, and writes nothing but caches. `roots` are resolved folders or files.

    `apart` clusters in a process of its own, which can be cancelled, and takes its libraries and memory with it.
    """
    labeller = "objects" if objects else "inception" if method is Method.LABELS else None
    weights.ensure([*WEIGHTS, *(["object_names"] if objects else [])])
    analyser = Analyser(session, ["embedding", *([labeller] if labeller else [])])
    captures, failures, labels = Captures(), [], []
    bodies, cameras, taken = dict[str, int](), [], []
    with tempfile.TemporaryDirectory(prefix="cullbridge-") as folder:
        pooled = Spool(Path(folder, "embeddings"))
        for part, unread in analyser.parts(roots):
            failures += unread
            for capture in part:
                captures.append(capture)
                cameras.append(bodies.setdefault(capture.camera, len(bodies)))
                taken.append(capture.taken)
            for start in range(0, len(part), ROWS_A_CHUNK):
                shots = analyser.shots(part[start : start + ROWS_A_CHUNK])
                pooled.extend(np.array([shot.analysis["embedding"]["pooled"] for shot in shots]))
                labels += [_labels(shot, labeller) for shot in shots] if labeller else []
        evidence = Evidence(pooled, np.array(cameras), np.array(taken, float), labels)
        found = _survey_apart(session, evidence, method) if apart else _survey(evidence, method)
    return Archive(captures, found, failures)


def row_of_file(archive: Archive, path: Path) -> int:
    for row, capture in enumerate(archive.captures):
        if str(path) in capture.files:
            return row
    cause = dict(archive.failures).get(str(path), "it is not a kind of photo that Cullbridge reads")
    raise CullbridgeError(f"{path}: {cause}")


def _survey(evidence: Evidence, method: Method) -> Survey:
    from bridge.topics.clustering import survey  # it brings SciPy, igraph and USearch

    return survey(evidence, method)


def _survey_apart(session: Session, evidence: Evidence, method: Method) -> Survey:
    process = WorkerPool(1, _SECONDS_TO_SURVEY)
    try:
        future = process.submit(_survey, evidence, method)
        while wait([future], 0.2).not_done:
            session.progress(Stage.JUDGING, 0, len(evidence.taken))
        return future.result()
    finally:
        process.shutdown(cancel_futures=True)


def _labels(shot: Shot, labeller: str) -> list[str]:
    names = class_names("object_names" if labeller == "objects" else "imagenet_names")
    return list(dict.fromkeys(names[number] for number in shot.analysis[labeller]["classes"].tolist()))
