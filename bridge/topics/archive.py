"""Topics of the photos in some folders, for the command line and the daemon alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.notes import set_notes
from bridge.pipeline.session import Failure, Session
from bridge.pipeline.write import write_sidecars
from bridge.store.photos import Capture
from bridge.topics import content
from bridge.topics.labels import class_names
from bridge.topics.survey import Evidence, Method, Survey, survey

_CHUNK = 2000


@dataclass(frozen=True)
class Archive:
    """The survey's row numbers are places in `captures`."""

    captures: list[Capture]
    survey: Survey
    pooled: np.ndarray
    failures: list[Failure]

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By a photo's id, and by the path of each of its files."""
        return {key: row for row, capture in enumerate(self.captures) for key in (capture.id, *capture.files)}


class Keyworded(NamedTuple):
    changed: int  # sidecars
    unculled: int  # photos that have no sidecar of ours to hold a keyword yet
    failures: list[Failure]


def read_archive(
    session: Session, roots: Sequence[Path], method: Method = Method.EMBEDDING, objects: bool = False
) -> Archive:
    """Analyses only what the store lacks, and writes nothing but caches. `roots` are resolved folders or files."""
    labeller = "objects" if objects else "inception" if method is Method.LABELS else None
    weights.ensure([*content.WEIGHTS, *(["object_names"] if objects else [])])
    analyser = Analyser(session, ["embedding", *([labeller] if labeller else [])])
    captures, failures = analyser.folders(roots)
    pooled = np.empty((len(captures), content.EMBEDDING_LENGTH), np.float16)
    labels = []
    for start in range(0, len(captures), _CHUNK):
        for row, shot in enumerate(analyser.shots(captures[start : start + _CHUNK]), start):
            pooled[row] = shot.analysis["embedding"]["pooled"]
            if labeller:
                labels.append(_labels(shot, labeller))
    cameras = np.unique([capture.camera for capture in captures], return_inverse=True)[1]
    taken = np.array([capture.taken for capture in captures], float)
    return Archive(captures, survey(Evidence(pooled, cameras, taken, labels), method), pooled, failures)


def row_of_file(archive: Archive, path: Path) -> int:
    if str(path) not in archive.row_of:
        cause = dict(archive.failures).get(str(path), "it is not a kind of photo that Cullbridge reads")
        raise CullbridgeError(f"{path}: {cause}")
    return archive.row_of[str(path)]


def write_keywords(session: Session, archive: Archive, wanted: bool = True) -> Keyworded:
    """Give each photo its topic as a keyword under Topics, or take ours away again."""
    ids = defaultdict(list)
    for capture, topic in zip(archive.captures, archive.survey.topic_of, strict=True):
        ids[archive.survey.topics[topic].name].append(capture.id)
    with session.store.transaction():
        for name, members in ids.items():
            # Lightroom and darktable both split a keyword at a comma.
            set_notes(session.store, members, keywords=[f"Topics|{name.replace(', ', ' + ')}"] if wanted else [])
    changed, unculled, failures = 0, 0, []
    for start in range(0, len(archive.captures), _CHUNK):
        captures = archive.captures[start : start + _CHUNK]
        stored = session.store.photos.get(capture.id for capture in captures)
        entries = [
            replace(entry, capture=replace(entry.capture, files=capture.files))
            for capture in captures
            if (entry := stored.get(capture.id)) and entry.verdict
        ]
        unculled += len(captures) - len(entries)
        for outcome in write_sidecars(session, entries):
            changed += len(outcome.changes)
            failures += outcome.failures
    return Keyworded(changed, unculled, failures)


def _labels(shot: Shot, labeller: str) -> list[str]:
    names = class_names("object_names" if labeller == "objects" else "imagenet_names")
    return list(dict.fromkeys(names[number] for number in shot.analysis[labeller]["classes"].tolist()))
