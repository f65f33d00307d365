"""The daemon's last topics in a file, so that they last through a restart. They can always be found again."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bridge.folders import state_folder
from bridge.store.photos import Capture
from bridge.topics.archive import Archive, Captures
from bridge.topics.survey import Survey, Topic

_FILE = "topics.npz"


def save(roots: Sequence[Path], archive: Archive) -> None:
    survey, draft = archive.survey, state_folder() / f"draft-{_FILE}"
    topics = [[topic.name, topic.quality, topic.photos.tolist(), topic.moments] for topic in survey.topics]
    arrays: dict[str, Any] = {name: value for name, value in vars(survey).items() if isinstance(value, np.ndarray)}
    lines = [json.dumps([list(map(str, roots)), survey.labels, topics]).encode(), *archive.captures.packed]
    np.savez(draft, lines=np.frombuffer(b"\n".join(lines), np.uint8), **arrays)
    draft.replace(state_folder() / _FILE)


def load() -> tuple[list[Path], Archive | None]:
    try:
        with np.load(state_folder() / _FILE) as stored:
            arrays = dict(stored)
        first, *lines = arrays.pop("lines").tobytes().splitlines()
        roots, labels, listed = json.loads(first)
        topics = [Topic(name, quality, np.array(photos), moments) for name, quality, photos, moments in listed]
        captures = Captures()
        for line in lines:
            captures.append(Capture(*json.loads(line)))
        return list(map(Path, roots)), Archive(captures, Survey(labels, topics, **arrays), [])
    except Exception:  # missing, damaged or of another version
        return [], None
