"""Stage 1: from files to photos, opening only the files that are new or changed."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path

from bridge.code_digest import code_digest
from bridge.errors import CullbridgeError, PhotoError
from bridge.photos import identity
from bridge.photos.metadata.record import Metadata
from bridge.photos.scan import PhotoFile, true_path
from bridge.pipeline.changes.retouches import follow_retouches
from bridge.pipeline.judging import travel
from bridge.pipeline.session import Failure, Session, Stage
from bridge.pipeline.tasks import as_done
from bridge.sidecars.reading import Reader
from bridge.stable_ids import lasting_ids
from bridge.store.files import KnownFile
from bridge.store.photos import Capture
from bridge.store.store import Store
from bridge.workers.describe import describe

BATCH = 200
FILES_A_TASK = 10


def resolved(paths: Iterable[Path | str]) -> list[Path]:
    """The roots of a job, by the names that the store knows them by."""
    roots = [true_path(Path(path)) for path in paths]
    for root in roots:
        if not root.exists():
            raise CullbridgeError(f"{root} does not exist")
    return list(dict.fromkeys(roots))


def file_state(file: PhotoFile) -> str:
    return f"{file.size} {file.mtime_ns} {code_digest('bridge.photos.metadata.read')}"


def gather(session: Session, files: Sequence[PhotoFile]) -> tuple[list[Capture], list[Failure]]:
    records, failures = read_records(session, files)
    return identify(session.store, records), failures


def unchanged(store: Store, files: Sequence[PhotoFile]) -> Iterator[tuple[PhotoFile, KnownFile]]:
    """Those that are as they were when read, with what was read."""
    for start in range(0, len(files), BATCH):
        batch = {str(file.path): file for file in files[start : start + BATCH]}
        alike = [known for known in store.files.at(batch) if known.state == file_state(batch[known.path])]
        doubted = store.files.mistakable(alike)
        yield from ((batch[known.path], known) for known in alike if known.path not in doubted)


def read_records(session: Session, files: Sequence[PhotoFile]) -> tuple[dict[Path, Metadata], list[Failure]]:
    records = {file.path: known.record for file, known in unchanged(session.store, files)}
    unread = [file for file in files if file.path not in records]
    if moved := _moved(session.store, unread):
        _read_anew(session, [folder[0][0] for folder in moved], records)
        same = [pair for pairs in moved if records.get(pairs[0][0].path) == pairs[0][1].record for pair in pairs]
        records.update((file.path, known.record) for file, known in same)
        session.store.files.put([_row(file, known.record) for file, known in same])
        session.store.files.assign({str(file.path): known.photo for file, known in same if known.photo})
        unread = [file for file in unread if file.path not in records]
    before = list(session.store.files.at(file.path for file in unread))
    failures = _read_anew(session, unread, records) if unread else []
    follow_retouches(session, before, records)
    return records, failures


def _moved(store: Store, files: Sequence[PhotoFile]) -> list[list[tuple[PhotoFile, KnownFile]]]:
    """For each folder that seems to have a new path, its files and what was read from them at the old one.

    Names, sizes and times can also agree on two cards, so one file of each folder must be read to make sure.
    """
    wanted = {(file.path.name, file_state(file)): file for file in files}
    folders = defaultdict(list)
    for known in store.files.in_states({state for _, state in wanted}):
        old, name = os.path.split(known.path)
        if (file := wanted.get((name, known.state))) and not os.path.exists(known.path):
            folders[old, file.path.parent].append((file, known))
    return list(folders.values())


def _row(file: PhotoFile, record: Metadata) -> tuple[KnownFile, Iterable[str]]:
    return KnownFile(str(file.path), file_state(file), record), identity.match_keys(file.path, record)


def _read_anew(session: Session, files: Sequence[PhotoFile], records: dict[Path, Metadata]) -> list[Failure]:
    """Adds to `records`, and to the store."""
    waiting = deque(files[start : start + FILES_A_TASK] for start in range(0, len(files), FILES_A_TASK))
    failures: list[Failure] = []
    fresh: list[tuple[KnownFile, Iterable[str]]] = []
    known = len(records)

    def report() -> None:
        session.progress(Stage.READING, len(records) + len(failures), known + len(files))

    def start(task: Sequence[PhotoFile]) -> Future[list[Metadata | PhotoError]]:
        return session.executor.submit(describe, *(file.path for file in task))

    for task, future in as_done(session, waiting, start, report):
        try:
            results = future.result()
        except PhotoError as crash:
            if len(task) > 1:  # find the one that did it
                waiting.extend([file] for file in task)
                continue
            results = [crash]
        for file, result in zip(task, results, strict=True):
            if isinstance(result, PhotoError):
                failures.append(Failure(str(file.path), str(result)))
            else:
                records[file.path] = result
                fresh.append(_row(file, result))
        if len(fresh) >= BATCH:
            session.store.files.put(fresh)
            fresh = []
    session.store.files.put(fresh)
    report()
    return sorted(failures)


def identify(store: Store, records: Mapping[Path, Metadata]) -> list[Capture]:
    """Group files into photos, each with the id that it had before, under whatever name."""
    photos = identity.group(records)
    groups = [[str(path) for path in photo.files] for photo in photos]
    previous = store.files.photo_ids(records)
    # An export in a folder of its own is culled as itself, or it would take over its original's verdict.
    strangers = [
        photo
        for photo, group in zip(photos, groups, strict=True)
        if not photo.record.edited and previous.keys().isdisjoint(group)
    ]
    for start in range(0, len(strangers), BATCH):  # or a renamed library would be in memory several times
        batch = strangers[start : start + BATCH]
        previous |= known_elsewhere(store, {path: records[path] for photo in batch for path in photo.files})
    ids = lasting_ids(groups, previous, [photo.digests[0] for photo in photos])
    sidecars = Reader()
    captures = [
        Capture(
            id=id,
            files=group,
            sources=[
                [str(path), records[path].content]
                for path in photo.sources
                if photo.record.edited or not records[path].edited
            ],
            digest="",
            exported=photo.exported,
            camera=photo.record.camera,
            taken=sidecars.capture_time(group, photo.record.taken),
            light=photo.record.light,
            bias=photo.record.bias,
            series=photo.record.series,
        )
        for id, photo, group in zip(ids, photos, groups, strict=True)
    ]
    return travel.with_shoot_edits(store, captures)


def known_elsewhere(store: Store, records: Mapping[Path, Metadata]) -> dict[str, str]:
    """For files that are copies, conversions or partners of culled ones, which may have gone: the photo's id."""
    culled = {Path(known.path): known for known in relatives(store, records) if known.photo}
    if not culled:
        return {}
    together = {**{path: known.record for path, known in culled.items()}, **records}
    ids = {}
    for photo in identity.group(together):
        # The same image data says more than a name, which a neighbour in a burst may have had.
        images, old = {records[path].content for path in photo.files if path in records}, map(culled.get, photo.files)
        best = min(filter(None, old), key=lambda known: known.record.content not in images, default=None)
        id = best and best.photo
        ids.update({str(path): id for path in photo.files if id and path in records})
    return ids


def relatives(store: Store, records: Mapping[Path, Metadata]) -> list[KnownFile]:
    """The files seen so far that may hold the same captures."""
    keys = {key for path, read in records.items() for key in identity.match_keys(path, read)}
    return list(store.files.sharing(keys))
