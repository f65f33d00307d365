"""Stage 2: have the workers measure whatever the store lacks, and read features back."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from safetensors.numpy import load

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError, PhotoError
from bridge.features import Analysis, Features
from bridge.inference import weights
from bridge.photos.read_ahead import read_ahead
from bridge.photos.scan import PhotoFile, present
from bridge.pipeline.scan import gather, read_records
from bridge.pipeline.session import Failure, Session, Stage, unreadable
from bridge.pipeline.shoots import batches
from bridge.pipeline.tasks import as_done
from bridge.store.notes import Notes
from bridge.store.photos import Capture
from bridge.store.pictures import thumbnail_key
from bridge.submodels import registry
from bridge.workers import measure


class _Task(NamedTuple):
    analyser: "Analyser"
    sources: list[list[str]]  # as in a Capture; the first that can be read is measured


class Analyser:
    """For one job. It runs the submodels that every photo of a cull needs, or else `only` those named."""

    def __init__(self, session: Session, only: Iterable[str] | None = None) -> None:
        self._session, self._cache = session, session.store.features
        chosen = session.settings.analysis.submodels(only)
        self._submodels = [submodel for submodel in chosen if only is not None or not submodel.on_demand]
        self.on_demand = {submodel.name for submodel in chosen if submodel.on_demand}
        self.stamps = registry.stamps(self._submodels)
        self._all_stamps = registry.stamps(chosen)
        self._order = measure.WorkOrder(tuple(self.stamps.items()), **vars(session.settings.analysis))
        self._weights = [name for submodel in chosen for name in submodel.weights]  # one download, before the work

    def parts(self, roots: Sequence[Path]) -> Iterator[tuple[list[Capture], list[Failure]]]:
        """Find, identify and analyse, a few whole shoots at a time. This writes nothing but caches."""
        for part in batches.parts(self._session, roots):
            captures, failures = self.files(part.files)
            yield captures, unreadable(part) + failures

    def files(self, files: Sequence[PhotoFile]) -> tuple[list[Capture], list[Failure]]:
        captures, unread = gather(self._session, files)
        analysed, failures = self.analyse(captures, files)
        return analysed, unread + failures

    def analyse(
        self, captures: Sequence[Capture], files: Collection[PhotoFile] = ()
    ) -> tuple[list[Capture], list[Failure]]:
        """The photos that could be analysed, each with the digest that its features are stored under.

        `files` are their files as they were when read, if the caller has them.
        """
        complete = self._cache.complete({digest for photo in captures for _, digest in photo.sources}, self.stamps)

        def usable(capture: Capture) -> str | None:
            return next((digest for _, digest in capture.sources if digest in complete), None)

        lacking = [_Task(self, capture.sources) for capture in captures if not usable(capture)]
        measured, failures = _measure(self._session, lacking, Stage.ANALYSING, files)
        complete |= measured
        return [replace(capture, digest=digest) for capture in captures if (digest := usable(capture))], failures

    def shots(self, captures: Sequence[Capture], notes: Mapping[str, Notes] | None = None) -> list[Shot]:
        """Analysed photos with their features. Ask for a shoot at a time, not a library."""
        stored = self.stored(captures)
        return [
            with_features(bare_shot(capture, notes[capture.id].burst if notes else ""), stored[capture.digest])
            for capture in captures
        ]

    def stored(self, captures: Sequence[Capture]) -> dict[str, dict[str, bytes]]:
        """By digest, the packed features of analysed photos. Any that the cache has lost are measured again."""
        stored = self._cache.get({capture.digest for capture in captures}, self.stamps)
        if lost := [capture for capture in captures if len(stored[capture.digest]) < len(self.stamps)]:
            _, failures = _measure(self._session, [_Task(self, _analysed_source(one)) for one in lost], Stage.ANALYSING)
            stored |= self._cache.get({capture.digest for capture in lost}, self.stamps)
            if any(len(stored[capture.digest]) < len(self.stamps) for capture in lost):
                raise CullbridgeError(": ".join(failures[0]) if failures else "another run came between; run again")
        return stored

    def stamp_of(self, submodel: str) -> str:
        """Also of one that this analyser does not run."""
        if submodel not in self._all_stamps:
            self._all_stamps |= Analyser(self._session, [submodel]).stamps
        return self._all_stamps[submodel]

    def warm_up(self) -> None:
        """Start a worker, and have it load the models."""
        self._need_weights()
        self._session.executor.submit(measure.warm_up, self._order)
        if self.on_demand:
            self._session.executor.submit(measure.warm_up, Analyser(self._session, self.on_demand)._order)

    def _need_weights(self) -> None:
        weights.ensure(self._weights)
        self._weights = []

    def _start(self, path: str, digest: str) -> Future[measure.Measured]:
        if self._weights:
            self._need_weights()
        known = self._cache.get([digest], self.stamps)[digest]
        views = {submodel.view for submodel in self._submodels if submodel.name not in known}
        thumbnail = self._session.store.thumbnails.get(thumbnail_key(digest)) if "thumbnail" in views else None
        return self._session.executor.submit(measure.measure, path, self._order, known, thumbnail)


def look_closer(session: Session, wanted: Sequence[tuple[Capture, Collection[str]]]) -> list[Failure]:
    """Run these on-demand submodels on these analysed photos. All that one photo lacks is one task."""
    lacking: dict[str, set[str]] = {capture.digest: set() for capture, _ in wanted}
    failures = []
    for name in {name for _, names in wanted for name in names}:
        analyser, paths = Analyser(session, [name]), {one.digest: one.path for one, names in wanted if name in names}
        if digests := paths.keys() - session.store.features.complete(paths, {name: analyser.stamps[name]}):
            try:
                analyser._need_weights()
            except CullbridgeError as error:  # as when offline; the rest of the cull is still worth having
                failures.append(Failure(paths[min(digests)], str(error)))
                continue
        for digest in digests:
            lacking[digest].add(name)
    analysers = {names: Analyser(session, names) for names in set(map(frozenset, lacking.values())) if names}
    tasks = [
        _Task(analysers[frozenset(names)], _analysed_source(capture))
        for capture, _ in wanted
        if (names := lacking.pop(capture.digest, None))
    ]
    return failures + _measure(session, tasks, Stage.COMPARING)[1]


def saved_thumbnail(session: Session, capture: Capture) -> bytes | None:
    """The small upright JPEG that was made as the photo was analysed, unless newer ones have pushed it out."""
    return session.store.thumbnails.get(thumbnail_key(capture.digest))


def bare_shot(capture: Capture, burst: str = "") -> Shot:
    """A photo as culling sees it, without features."""
    name = os.path.splitext(os.path.basename(capture.path))[0].encode(errors="replace").decode()
    return Shot(capture.id, name, {}, capture.camera, capture.taken, capture.light, capture.bias, capture.series, burst)


def with_features(shot: Shot, stored: Mapping[str, bytes]) -> Shot:
    return replace(shot, analysis=cast(Analysis, _Packed(stored)))


def _measure(
    session: Session, tasks: Sequence[_Task], stage: Stage, files: Collection[PhotoFile] = ()
) -> tuple[set[str], list[Failure]]:
    """The digests that were measured. Each result is stored as it comes."""
    waiting, as_read, measured, failures, done = deque(tasks), set(files if tasks else ()), set(), [], 0

    def report() -> None:
        session.progress(stage, done, len(tasks))

    def start(task: _Task) -> Future[measure.Measured]:
        if stage is Stage.ANALYSING and waiting:  # a slow card reads the next photo while this one is measured
            read_ahead(Path(waiting[0].sources[0][0]))
        return task.analyser._start(*task.sources[0])

    for task, future in as_done(session, waiting, start, report):
        (path, digest), *others = task.sources
        try:
            result = future.result()
            if result.opened:
                _check_unchanged(session, path, digest, as_read)
            if result.thumbnail:
                session.store.thumbnails.put(thumbnail_key(digest), result.thumbnail)
            session.store.features.put(digest, result.features, task.analyser.stamps)
            measured.add(digest)
        except PhotoError as error:
            failures.append(Failure(path, str(error)))
            if others:
                waiting.appendleft(task._replace(sources=others))
                continue
        done += 1
    report()
    return measured, sorted(failures)


def _check_unchanged(session: Session, path: str, digest: str, as_read: set[PhotoFile]) -> None:
    """Another card in the reader has the same names, and its features must not be stored as this photo's."""
    now = present([Path(path)])
    if as_read.isdisjoint(now) and [record.content for record in read_records(session, now)[0].values()] != [digest]:
        raise PhotoError("it was replaced or moved during the run")


def _analysed_source(capture: Capture) -> list[list[str]]:
    return [source for source in capture.sources if source[1] == capture.digest] or [[capture.path, capture.digest]]


class _Packed(Mapping[str, Features]):
    """Features that are unpacked when first read. A step over a whole shoot reads few, and arrays take much memory."""

    def __init__(self, stored: Mapping[str, bytes]) -> None:
        self._stored, self._unpacked = stored, Analysis()

    def __getitem__(self, name: str) -> Features:
        if name not in self._unpacked:
            self._unpacked[name] = load(self._stored[name])
        return self._unpacked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)
