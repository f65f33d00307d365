"""Have the executor measure whatever the store lacks, and read features back."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import cast

from safetensors.numpy import load

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError, PhotoError
from bridge.features import Analysis, Features
from bridge.inference import weights
from bridge.photos.scan import PhotoFile, present
from bridge.pipeline import batches
from bridge.pipeline.gather import gather, read_records
from bridge.pipeline.session import Failure, Session, Stage, unreadable
from bridge.pipeline.tasks import as_done
from bridge.store.errors import reading_back
from bridge.store.notes import Notes
from bridge.store.photos import Capture
from bridge.submodels import registry
from bridge.workers import measure

Sources = list[list[str]]  # as in a Capture


class Analyser:
    """For one job. `only` names submodels to run in place of those that culling needs."""

    def __init__(self, session: Session, only: Iterable[str] | None = None) -> None:
        self._session, self._cache = session, session.store.features
        self._submodels = session.settings.analysis.submodels(only)
        self.stamps = registry.stamps(self._submodels)
        self._order = measure.WorkOrder(tuple(self.stamps.items()), **vars(session.settings.analysis))
        self._has_weights = False

    def parts(self, roots: Sequence[Path]) -> Iterator[tuple[list[Capture], list[Failure]]]:
        """Find, identify and analyse, a few whole shoots at a time. This writes nothing but caches."""
        for part in batches.parts(self._session, roots):
            captures, failures = self.files(part.files)
            yield captures, unreadable(part) + failures

    def files(self, files: Sequence[PhotoFile]) -> tuple[list[Capture], list[Failure]]:
        captures, unread = gather(self._session, files)
        analysed, failures = self.analyse(captures)
        return analysed, unread + failures

    def analyse(self, captures: Sequence[Capture]) -> tuple[list[Capture], list[Failure]]:
        """The photos that could be analysed, each with the digest that its features are stored under."""
        complete = self._cache.complete({digest for photo in captures for _, digest in photo.sources}, self.stamps)

        def usable(capture: Capture) -> str | None:
            return next((digest for _, digest in capture.sources if digest in complete), None)

        failures: list[Failure] = []
        if lacking := [capture.sources for capture in captures if not usable(capture)]:
            complete |= self._measure(lacking, failures)
        self._session.progress(Stage.ANALYSING, len(lacking), len(lacking))
        analysed = [replace(capture, digest=digest) for capture in captures if (digest := usable(capture))]
        return analysed, sorted(failures)

    def shots(self, captures: Sequence[Capture], notes: Mapping[str, Notes] | None = None) -> list[Shot]:
        """Analysed photos with their features. Ask for a shoot at a time, not a library."""
        stored = self._cache.get({capture.digest for capture in captures}, self.stamps)
        if any(stored[capture.digest].keys() != self.stamps.keys() for capture in captures):
            raise CullbridgeError("another run has analysed these photos with other settings meanwhile; run again")
        shots = [bare_shot(capture, notes[capture.id].burst if notes else "") for capture in captures]
        packed = (cast(Analysis, _Packed(stored[capture.digest])) for capture in captures)
        return [replace(shot, analysis=analysis) for shot, analysis in zip(shots, packed, strict=True)]

    def warm_up(self) -> None:
        """Start a worker, and have it load the models."""
        self._need_weights()
        self._session.executor.submit(measure.warm_up, self._order)

    def _need_weights(self) -> None:
        if not self._has_weights:
            weights.ensure(name for submodel in self._submodels for name in submodel.weights)
            self._has_weights = True

    def _measure(self, photos: list[Sources], failures: list[Failure]) -> set[str]:
        """Measure the first of each photo's sources that can be read. Each result is stored as it comes."""
        self._need_weights()
        waiting, measured, done = deque(photos), set(), 0

        def start(sources: Sources) -> Future[dict[str, bytes]]:
            path, digest = sources[0]
            known = self._cache.get([digest], self.stamps)[digest]
            return self._session.executor.submit(measure.measure, path, self._order, known)

        def report() -> None:
            self._session.progress(Stage.ANALYSING, done, len(photos))

        for ((path, digest), *others), future in as_done(self._session, waiting, start, report):
            try:
                features = future.result()
                self._check_unchanged(path, digest)
                self._cache.put(digest, features, self.stamps)
                measured.add(digest)
            except PhotoError as error:
                failures.append(Failure(path, str(error)))
                if others:
                    waiting.appendleft(others)
                    continue
            done += 1
        return measured

    def _check_unchanged(self, path: str, digest: str) -> None:
        """Another card in the reader has the same names, and its features must not be stored as this photo's."""
        records, _ = read_records(self._session, present([Path(path)]))
        if [record.content for record in records.values()] != [digest]:
            raise PhotoError("it was replaced or moved during the run")


class _Packed(Mapping[str, Features]):
    """Features that are unpacked when first read. A step over a whole shoot reads few, and arrays take much memory."""

    def __init__(self, stored: Mapping[str, bytes]) -> None:
        self._stored, self._unpacked = stored, Analysis()

    def __getitem__(self, name: str) -> Features:
        if name not in self._unpacked:
            with reading_back():
                self._unpacked[name] = load(self._stored[name])
        return self._unpacked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def bare_shot(capture: Capture, burst: str = "") -> Shot:
    """A photo as culling sees it, without features."""
    name = os.path.splitext(os.path.basename(capture.path))[0].encode(errors="replace").decode()
    return Shot(capture.id, name, {}, capture.camera, capture.taken, capture.light, capture.bias, capture.series, burst)
