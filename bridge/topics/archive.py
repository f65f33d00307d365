"""Topics of the photos in some folders, for the command line and the daemon alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.session import Failure, Session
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


def _labels(shot: Shot, labeller: str) -> list[str]:
    names = class_names("object_names" if labeller == "objects" else "imagenet_names")
    return list(dict.fromkeys(names[number] for number in shot.analysis[labeller]["classes"].tolist()))
