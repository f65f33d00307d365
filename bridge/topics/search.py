"""Find photos by words, for the command line and the daemon alike."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bridge.errors import CullbridgeError
from bridge.inference import siglip
from bridge.library import CullOptions, Failure, Session, analysed
from bridge.pipeline.cull import cull_shoots
from bridge.pipeline.reports.lookup import scene_features
from bridge.pipeline.shoots.membership import named_shoots
from bridge.store.photos import Capture, Photo

LONGEST_TEXT = 500  # letters; the model reads about 50 words

# Cosines. The best photo for something that a shoot does not show stays under about 0.03.
_LEAST_MATCH = 0.04
_SHARE_OF_BEST = 0.6
_ROWS_A_CHUNK = 256


class Match(NamedTuple):
    photo: Photo
    cosine: float
    likely: bool  # False for a photo that is only the closest there is


class Index:
    """Photos' scene vectors, at 1.5 KB each. One thread may add while others search."""

    def __init__(self) -> None:
        self.row_of: dict[str, int] = {}
        self._vectors = np.empty((0, siglip.WIDTH), np.float16)

    def add(self, ids: Sequence[str], vectors: np.ndarray) -> None:
        first = len(self._vectors)
        self._vectors = np.concatenate([self._vectors, vectors])
        self.row_of = self.row_of | {id: row for row, id in enumerate(ids, first)}

    def best(self, ids: Sequence[str], query: np.ndarray, count: int | None, pad: bool = False) -> dict[str, float]:
        """The cosines of those that match, best first. With `pad`, the closest others make up the `count`."""
        rows = np.array([self.row_of[id] for id in ids], int)
        parts = np.split(rows, range(_ROWS_A_CHUNK, len(rows), _ROWS_A_CHUNK))
        cosines = np.concatenate([self._vectors[part].astype(np.float32) @ query for part in parts])
        order = np.argsort(-cosines, kind="stable")
        if not pad:
            order = order[cosines[order] >= _threshold(cosines.max(initial=0))]
        return {ids[place]: float(cosines[place]) for place in order[:count]}


def checked_text(text: str) -> str:
    if not any(map(str.isalnum, text)) or len(text) > LONGEST_TEXT:
        raise CullbridgeError(f"say what to find in a few English words, of at most {LONGEST_TEXT} letters in all")
    return text.encode(errors="replace").decode()


def query_vector(text: str) -> np.ndarray:
    return siglip.text_vectors([f"a photo of {checked_text(text)}"])[0]


def scene_vectors(session: Session, captures: Sequence[Capture]) -> np.ndarray:
    """A row for each analysed photo. That of one which could not be measured is zero."""
    vectors = np.zeros((len(captures), siglip.WIDTH), np.float16)
    row_of = {capture.id: row for row, capture in enumerate(captures)}
    for capture, features in scene_features(session, captures):
        vectors[row_of[capture.id]] = features["picture"]
    return vectors


def in_order(photos: Sequence[Photo], cosines: dict[str, float]) -> list[Match]:
    """Frames of one picture share a vector, and the best of them comes first."""
    least = _threshold(max(cosines.values(), default=0))
    matches = [Match(photo, round(cosines[photo.id], 4), cosines[photo.id] >= least) for photo in photos]
    return sorted(matches, key=lambda one: (-one.cosine, one.photo.verdict.rank if one.photo.verdict else 0))


def find(session: Session, roots: Sequence[Path], text: str, count: int) -> tuple[list[Match], list[Failure]]:
    """The `count` closest photos, culled or not. It analyses what the store lacks, and writes nothing but caches."""
    checked_text(text)
    index, captures, failures = Index(), dict[str, Capture](), []
    for part, unread in analysed(session, roots):
        index.add([capture.id for capture in part], scene_vectors(session, part))
        captures |= {capture.id: capture for capture in part}
        failures += unread
    if not captures:
        return [], failures
    cosines = index.best(list(captures), query_vector(text), None, pad=True)
    last = list(cosines.values())[:count][-1]
    wanted = {id for id, cosine in cosines.items() if cosine >= last - 1e-6}  # with all frames of the last picture
    stored = session.store.photos.get(wanted)
    photos = {id: replace(photo, capture=captures[id]) for id, photo in stored.items() if photo.verdict}
    if unculled := wanted - photos.keys():
        shoots = named_shoots(session, list(captures.values()))
        shoots = {id: shoot for id, shoot in shoots.items() if any(capture.id in unculled for capture in shoot)}
        judged = (outcome.photo for outcome in cull_shoots(session, shoots, CullOptions(dry_run=True)))
        photos |= {photo.id: photo for photo in judged if photo.id in unculled}
    return in_order(sorted(photos.values(), key=lambda photo: photo.capture.path), cosines)[:count], failures


def _threshold(best: float) -> float:
    return max(_LEAST_MATCH, _SHARE_OF_BEST * best)
