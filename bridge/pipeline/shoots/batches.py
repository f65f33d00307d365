"""Take the files under some folders a few shoots at a time, so that a library needs no more memory than a wedding."""

import math
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from bridge.culling.grouping.clocks import given_offset
from bridge.culling.grouping.shoots import SHOOT_GAP
from bridge.photos.identity import match_keys
from bridge.photos.scan import PhotoFile, Scan, walk
from bridge.pipeline.judging import travel
from bridge.pipeline.scan import identify, read_records
from bridge.pipeline.session import Session, Stage
from bridge.store import clock_fixes
from bridge.store.shoot_edits import PINS

Shoot = TypeVar("Shoot")

FILES_A_PART = 5000  # a larger shoot is still one part
_FILES_A_READ = 2000
_TABLES = """
    CREATE TABLE files (path BLOB PRIMARY KEY, size, mtime_ns, stem) WITHOUT ROWID;
    CREATE TABLE dated (taken, path, size, mtime_ns);
    CREATE TABLE ties (key, taken);
"""


def parts(session: Session, roots: Sequence[Path], whole: bool = False) -> Iterator[Scan]:
    """What cannot be listed or read comes with the first. `whole` makes it the only one."""
    rest = Scan()

    def found() -> Iterator[PhotoFile]:
        for folder in walk(roots):
            rest.unreadable += folder.unreadable
            rest.left_out += folder.left_out
            yield from folder.files

    for number, files in enumerate(split(session, found(), whole)):
        yield Scan(files) if number else replace(rest, files=files)


def split(session: Session, files: Iterable[PhotoFile], whole: bool = False) -> Iterator[list[PhotoFile]]:
    """At least one part, oldest first. The files of a photo, and the photos of a shoot, are in the same part."""
    # A temporary file, which SQLite removes. After a cancel, any thread may be the one to close it.
    with closing(sqlite3.connect("", check_same_thread=False)) as listing:
        listing.executescript(_TABLES)
        rows = ((name := os.fsencode(path), size, time, name.rpartition(b".")[0]) for path, size, time in files)
        count = listing.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)", rows).rowcount
        (photos,) = listing.execute("SELECT count(DISTINCT stem) FROM files").fetchone()  # RAW+JPEG counts once
        if whole or photos <= FILES_A_PART:
            yield list(map(_found, listing.execute("SELECT * FROM files ORDER BY path")))
            return
        _date(session, listing, count)
        query = "SELECT path, size, mtime_ns FROM dated WHERE taken BETWEEN ? AND ? ORDER BY path"
        for spans in packed(_shoots(listing), lambda span: span[2]):
            yield list(map(_found, listing.execute(query, (spans[0][0], spans[-1][1]))))


def packed(shoots: Iterable[Shoot], size: Callable[[Shoot], int]) -> Iterator[list[Shoot]]:
    """Small shoots share a part, or the workers would run dry after each."""
    part, total = list[Shoot](), 0
    for shoot in shoots:
        if part and total + size(shoot) > FILES_A_PART:
            yield part
            part, total = [], 0
        part.append(shoot)
        total += size(shoot)
    if part:
        yield part


def _date(session: Session, listing: sqlite3.Connection, count: int) -> None:
    """A file without a time takes that of the one before it by path. Files that share a tie are not parted."""
    offset = cache(partial(given_offset, given=session.settings.chapters.clock_offsets))
    rows, store, done, taken = listing.execute("SELECT * FROM files ORDER BY path"), session.store, 0, None

    def progress(stage: Stage, within: int, _: int) -> None:
        session.progress(stage, done + within, count)

    while files := list(map(_found, rows.fetchmany(_FILES_A_READ))):
        records, _ = read_records(replace(session, progress=progress), files)
        photos = store.files.photo_ids(records)
        if travel.has_shoot_edits(path for path in records if str(path) not in photos):  # `identify` stores them
            photos |= {path: capture.id for capture in identify(store, records) for path in capture.files}
        ids, fixes = set(photos.values()), clock_fixes.read_fixes(store)
        shoots = store.photos.shoot_ids(ids) | store.documents(PINS).among(ids)
        dated, ties = [], set[tuple[str, float | None]]()
        for path, size, mtime_ns in files:
            if record := records.get(path):
                if record.taken is not None:
                    taken = clock_fixes.fixed_time(fixes, str(path), record.camera, record.taken) + (
                        offset(record.camera) or 0
                    )
                keys = (*match_keys(path, record), shoots.get(photos.get(str(path), "")))
                ties.update((key, taken) for key in keys if key)
            dated.append((taken, os.fsencode(path), size, mtime_ns))
        listing.executemany("INSERT INTO dated VALUES (?, ?, ?, ?)", dated)
        listing.executemany("INSERT INTO ties VALUES (?, ?)", ties)
        done += len(files)
    session.progress(Stage.READING, count, count)
    (first,) = listing.execute("SELECT taken FROM dated WHERE taken NOTNULL ORDER BY rowid").fetchone() or (0,)
    for table in ("dated", "ties"):
        listing.execute(f"UPDATE {table} SET taken = ? WHERE taken ISNULL", (first,))
    listing.execute("CREATE INDEX dated_by_time ON dated (taken)")


def _shoots(listing: sqlite3.Connection) -> list[tuple[float, float, int]]:
    """The first time, the last time and the number of files of each, or of several that are tied together."""
    spans = "SELECT min(taken) AS first, max(taken) AS last FROM ties GROUP BY key HAVING last - first > ?"
    tied_until = dict(listing.execute(f"SELECT first, max(last) FROM ({spans}) GROUP BY first", (SHOOT_GAP,)))
    shoots: list[tuple[float, float, int]] = []
    reach = -math.inf
    for (taken,) in listing.execute("SELECT taken FROM dated ORDER BY taken"):
        first, _, files = shoots.pop() if taken <= reach else (taken, taken, 0)
        shoots.append((first, taken, files + 1))
        reach = max(reach, taken + SHOOT_GAP, tied_until.get(taken, taken))
    return shoots


def _found(row: tuple[bytes, int, int]) -> PhotoFile:
    return PhotoFile(Path(os.fsdecode(row[0])), row[1], row[2])
