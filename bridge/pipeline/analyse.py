"""Have the executor measure whatever the store lacks, and read features back."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load

from bridge.culling.shot import Shot
from bridge.errors import PhotoError
from bridge.inference import weights
from bridge.photos.find import Found, scan
from bridge.photos.record import Record
from bridge.pipeline import measure
from bridge.pipeline.gather import gather
from bridge.pipeline.notes import Notes
from bridge.pipeline.session import Failure, Session, Stage
from bridge.store.photos import Capture
from bridge.store.trouble import reading_back
from bridge.submodels import registry

# One at work and one waiting keeps a worker busy, and lets another job's photo in almost at once.
TASKS_A_WORKER = 2
FEW_FILES = 16  # their metadata is read so soon that workers need no head start


class Analyser:
    """For one job. `only` names submodels to run in place of those that culling needs."""

    def __init__(self, session: Session, only: Iterable[str] | None = None) -> None:
        self._session, self._cache = session, session.store.features
        self._submodels = registry.chosen(session.settings.analysis, only)
        self.stamps = registry.stamps(self._submodels)
        self._order = measure.Order(session.settings.analysis, tuple(self.stamps.items()))
        self._has_weights = False
        self._warmed = 0

    def folders(self, roots: Sequence[Path]) -> tuple[list[Capture], list[Failure]]:
        """Find, identify and analyse. This writes nothing but caches."""
        found = scan(roots)
        captures, failures = self.files(found.files)
        return captures, [Failure(str(path), cause) for path, cause in found.unreadable] + failures

    def files(self, files: Sequence[Found]) -> tuple[list[Capture], list[Failure]]:
        captures, unread = gather(self._session, files, self._expect if len(files) > FEW_FILES else None)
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

    def shots(self, captures: Sequence[Capture], notes: dict[str, Notes] | None = None) -> list[Shot]:
        """Analysed photos with their features. Ask for a shoot at a time, not a library."""
        stored = self._cache.get({capture.digest for capture in captures}, self.stamps)
        shots = [bare_shot(capture, notes[capture.id].burst if notes else "") for capture in captures]
        with reading_back():
            for shot, capture in zip(shots, captures, strict=True):
                shot.analysis.update((name, load(stored[capture.digest][name])) for name in self.stamps)
        return shots

    def warm_up(self) -> None:
        """Start one more worker."""
        self._need_weights()
        self._session.executor.submit(measure.warm_up, self._order)
        self._warmed += 1

    def _expect(self, record: Record) -> bool:
        if self._warmed < self._session.workers and not self._cache.complete([record.digest], self.stamps):
            self.warm_up()
        return self._warmed > 1

    def _need_weights(self) -> None:
        if not self._has_weights:
            weights.ensure(name for submodel in self._submodels for name in submodel.weights)
            self._has_weights = True

    def _measure(self, photos: list[list[list[str]]], failures: list[Failure]) -> set[str]:
        """Measure the first of each photo's sources that can be read. Each result is stored as it comes."""
        self._need_weights()
        waiting = deque(photos)
        running: dict[Future[dict[str, bytes]], list[list[str]]] = {}
        measured: set[str] = set()
        try:
            while waiting or running:
                while waiting and len(running) < TASKS_A_WORKER * self._session.workers:
                    sources = waiting.popleft()
                    path, digest = sources[0]
                    known = self._cache.get([digest], self.stamps)[digest]
                    if known.keys() == self.stamps.keys():  # another run got there first
                        measured.add(digest)
                    else:
                        running[self._session.executor.submit(measure.measure, path, self._order, known)] = sources
                self._session.progress(Stage.ANALYSING, len(photos) - len(waiting) - len(running), len(photos))
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    (path, digest), *others = running.pop(future)
                    try:
                        self._cache.put(digest, future.result(), self.stamps)
                        measured.add(digest)
                    except PhotoError as error:
                        failures.append(Failure(path, str(error)))
                        if others:
                            waiting.appendleft(others)
        finally:
            for future in running:
                future.cancel()
        return measured


def bare_shot(capture: Capture, burst: str = "") -> Shot:
    """A photo as culling sees it, without features."""
    name = os.path.splitext(os.path.basename(capture.path))[0].encode(errors="replace").decode()
    return Shot(capture.id, name, {}, capture.camera, capture.taken, capture.light, capture.bias, capture.series, burst)
