"""From files to photos, opening only the files that are new or changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from bridge.errors import CullbridgeError, PhotoError
from bridge.photos import identity, record
from bridge.photos.find import Found
from bridge.photos.record import Record
from bridge.pipeline.lasting import lasting_ids
from bridge.pipeline.session import Failure, Session, Stage
from bridge.store.files import KnownFile
from bridge.store.photos import Capture
from bridge.store.store import Store
from bridge.store.trouble import reading_back

BATCH = 200

# Told of each record that had to be read. It answers whether workers are up, which then help with the reading.
OnRead = Callable[[Record], bool]


def resolved(paths: Iterable[Path]) -> list[Path]:
    """The roots of a job, by the names that the store knows them by."""
    roots = [path.expanduser().resolve() for path in paths]
    for root in roots:
        if not root.exists():
            raise CullbridgeError(f"{root} does not exist")
    return list(dict.fromkeys(roots))


def file_state(file: Found) -> str:
    return f"{file.size} {file.mtime_ns} {record.VERSION}"


def gather(
    session: Session, files: Sequence[Found], on_read: OnRead | None = None
) -> tuple[list[Capture], list[Failure]]:
    records, failures = read_records(session, files, on_read)
    return identify(session.store, records), failures


def read_records(
    session: Session, files: Sequence[Found], on_read: OnRead | None = None
) -> tuple[dict[Path, Record], list[Failure]]:
    records: dict[Path, Record] = {}
    failures: list[Failure] = []
    workers_are_up = False
    for start in range(0, len(files), BATCH):
        batch = files[start : start + BATCH]
        stored = {known.path: known for known in session.store.files.at(file.path for file in batch)}
        for file in batch:
            if (known := stored.get(str(file.path))) and known.state == file_state(file):
                with reading_back():
                    records[file.path] = Record(**known.record)
        unread, fresh = [file for file in batch if file.path not in records], []
        futures = {file: session.executor.submit(_read, file.path) for file in unread if workers_are_up}
        for done, file in enumerate(unread, start):
            session.progress(Stage.READING, done, len(files))
            try:
                read = records[file.path] = futures[file].result() if futures else _read(file.path)
            except PhotoError as error:
                failures.append(Failure(str(file.path), str(error)))
                continue
            fresh.append(
                (KnownFile(str(file.path), file_state(file), vars(read)), identity.match_keys(file.path, read))
            )
            workers_are_up = bool(on_read and on_read(read))
        session.store.files.put(fresh)
    return records, failures


def _read(path: Path) -> Record:
    from bridge.photos.metadata import read_record  # a rerun does without its libraries

    return read_record(path)


def identify(store: Store, records: Mapping[Path, Record]) -> list[Capture]:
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
    return [
        Capture(
            id=id,
            files=group,
            sources=[
                [str(path), records[path].digest]
                for path in photo.sources
                if photo.record.edited or not records[path].edited
            ],
            digest="",
            exported=photo.exported,
            camera=photo.record.camera,
            taken=photo.record.taken,
            light=photo.record.light,
            bias=photo.record.bias,
            series=photo.record.series,
        )
        for id, photo, group in zip(ids, photos, groups, strict=True)
    ]


def known_elsewhere(store: Store, records: Mapping[Path, Record]) -> dict[str, str]:
    """For files that are copies, conversions or partners of culled ones, which may have gone: the photo's id."""
    culled = {Path(known.path): known for known in relatives(store, records) if known.photo}
    if not culled:
        return {}
    together = {**{path: Record(**known.record) for path, known in culled.items()}, **records}
    ids = {}
    for photo in identity.group(together):
        id = next((culled[path].photo for path in photo.files if path in culled), None)
        ids.update({str(path): id for path in photo.files if id and path in records})
    return ids


def relatives(store: Store, records: Mapping[Path, Record]) -> list[KnownFile]:
    """The files seen so far that may hold the same captures."""
    keys = {key for path, read in records.items() for key in identity.match_keys(path, read)}
    return [known for known in store.files.sharing(keys) if known.state.endswith(f" {record.VERSION}")]
