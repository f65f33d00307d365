"""Topics of the photos in some folders, for the command line and the daemon alike."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.inference.manifest import manifest
from bridge.library import Failure, Session, Stage, analysed
from bridge.pipeline.analyse import Analyser
from bridge.store.photos import Capture
from bridge.store.store import Store
from bridge.topics.naming import distinct
from bridge.topics.renames import own_names
from bridge.topics.search import scene_vectors
from bridge.topics.spool import Spool
from bridge.topics.survey import Evidence, Method, Survey
from bridge.workers.pool import WorkerPool

_SECONDS_TO_SURVEY = 86_400
_CLASS_NAMES = {"objects": "object_names", "inception": "imagenet_names"}


class Captures:
    """A list of them, packed: as objects they take three times the memory."""

    def __init__(self) -> None:
        self.packed: list[bytes] = []
        self.ids: list[str] = []
        self.row_of: dict[str, int] = {}  # by a photo's id

    def append(self, capture: Capture) -> None:
        self.row_of[capture.id] = len(self.packed)
        self.ids.append(capture.id)
        self.packed.append(json.dumps(list(vars(capture).values())).encode())

    def __getitem__(self, row: int) -> Capture:
        return Capture(*json.loads(self.packed[row]))

    def __iter__(self) -> Iterator[Capture]:
        return (self[row] for row in range(len(self)))

    def __len__(self) -> int:
        return len(self.packed)


@dataclass(frozen=True)
class Archive:
    """The survey's row numbers are places in `captures`."""

    captures: Captures
    survey: Survey
    failures: list[Failure]

    def groups(self) -> list[list[str]]:
        """Each topic's photo ids."""
        return [[self.captures.ids[row] for row in topic.photos.tolist()] for topic in self.survey.topics]

    def with_own_names(self, store: Store) -> "Archive":
        own, topics = own_names(store, "topic", self.groups()), self.survey.topics
        names = distinct(own.get(number, topic.name) for number, topic in enumerate(topics))
        named = [replace(topic, name=name) for topic, name in zip(topics, names, strict=True)]
        return replace(self, survey=replace(self.survey, topics=named))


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
    names = _class_names(_CLASS_NAMES[labeller]) if labeller else {}
    captures, failures, labels = Captures(), [], []
    bodies, cameras, taken = dict[str, int](), [], []
    with tempfile.TemporaryDirectory(prefix="cullbridge-") as folder:
        scenes = Spool(Path(folder, "scenes"))
        for part, unread in analysed(session, roots):
            if labeller:
                part, unlabelled = (analyser := Analyser(session, [labeller])).analyse(part)
                unread += unlabelled
                classes = (shot.features.classes(labeller) for shot in analyser.shots(part))
                labels += [list(dict.fromkeys(names[number] for number in own)) for own in classes]
            scenes.extend(scene_vectors(session, part))
            failures += unread
            for capture in part:
                captures.append(capture)
                cameras.append(bodies.setdefault(capture.camera, len(bodies)))
                taken.append(capture.taken)
        evidence = Evidence(scenes, np.array(cameras), np.array(taken, float), labels)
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


def _class_names(name: str) -> dict[int, str]:
    """A model's own name for each class, from this entry of the manifest."""
    weights.ensure([name])
    listed = json.loads(manifest()[name].path.read_bytes())["id2label"]
    return {int(number): names.partition(",")[0] for number, names in listed.items()}
