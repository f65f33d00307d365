"""The photos that have been culled, each with its verdict and the number of its last change."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from bridge.culling.grouping.shoots import SHOOT_GAP
from bridge.culling.verdict import Verdict
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import Placement, placement
from bridge.sidecars.ownership.journal import Stored, state_of
from bridge.sidecars.settings import SidecarSettings
from bridge.store.database import WITHIN, Database, within
from bridge.store.errors import checked, reading_back

VERDICT = TypeAdapter(Verdict)
_SELECT = "SELECT capture, shoot, verdict, CAST(memo AS BLOB), memo_checksum, gone, change FROM photos"
_PRESENT = "NOT gone AND bucket IS NOT NULL"


@dataclass(frozen=True)
class Capture:
    """One press of the shutter, and the files that hold it."""

    id: str
    files: list[str]  # the leading file first
    sources: list[list[str]]  # the path and digest of each file worth decoding, best first
    digest: str  # of the source whose features are stored
    exported: bool
    camera: str
    taken: float | None
    light: float | None
    bias: float | None
    series: str

    @property
    def path(self) -> str:
        return self.files[0]


@dataclass(frozen=True)
class Photo:
    capture: Capture
    shoot: str
    verdict: Verdict | None  # None after undo
    stored_journal: Stored = field(default_factory=Stored)  # of its sidecars
    gone: bool = False
    change: int = field(default=0, compare=False)

    @property
    def id(self) -> str:
        return self.capture.id

    @property
    def own_marks(self) -> Marks:
        """The photographer's, as of the last look at its sidecars."""
        return state_of(self.stored_journal).marks

    def placement(self, settings: SidecarSettings) -> Placement:
        """Where a culled photo is shown. The photographer's own marks count first."""
        assert self.verdict
        return placement(self.verdict, self.own_marks, settings)


class ShootSummary(NamedTuple):
    id: str
    folder: str  # the deepest one that holds all its photos
    start: float | None
    end: float | None
    keep: int
    maybe: int
    reject: int


class Photos:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, ids: Iterable[str]) -> dict[str, Photo]:
        return {photo.id: photo for photo in self.each(ids)}

    def refreshed(self, ids: Iterable[str], known: Mapping[str, Photo]) -> dict[str, Photo]:
        """As `get`, but quicker for those `known` that have not changed since."""
        changes = self.changes(ids)
        same = {id: known[id] for id, change in changes.items() if id in known and known[id].change == change}
        return same | self.get(changes.keys() - same.keys())

    def each(self, ids: Iterable[str]) -> Iterator[Photo]:
        """For more photos than should be held at once."""
        return map(_photo, self._db.among(_SELECT + " WHERE id IN ({})", ids))

    def shoot_ids(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(self._db.among("SELECT id, shoot FROM photos WHERE id IN ({})", ids))

    def stack_ids(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(self._db.among("SELECT id, stack FROM photos WHERE id IN ({}) AND stack IS NOT NULL", ids))

    def stacked_elsewhere(self, stacks: Iterable[str], shoot: str) -> dict[str, str]:
        """By id, the stack of each photo that is in one of these and in another shoot."""
        query = f"SELECT id, stack FROM photos WHERE +shoot != ? AND stack IN ({{}}) AND {_PRESENT}"
        return dict(self._db.among(query, stacks, shoot))

    def changes(self, ids: Iterable[str]) -> dict[str, int]:
        return dict(self._db.among("SELECT id, change FROM photos WHERE id IN ({})", ids))

    def in_shoot(self, shoot: str) -> list[Photo]:
        return self._where(f"shoot = ? AND {_PRESENT} ORDER BY taken, path", shoot)

    def captures_in(self, shoot: str) -> list[Capture]:
        """Of `in_shoot`, in a sixth of its time."""
        query = f"SELECT capture FROM photos WHERE shoot = ? AND {_PRESENT} ORDER BY taken, path"
        return [_capture(text) for (text,) in self._db.run(query, shoot).fetchall()]

    def ids_in_shoot(self, shoot: str) -> list[str]:
        return [id for (id,) in self._db.run(f"SELECT id FROM photos WHERE shoot = ? AND {_PRESENT}", shoot)]

    def folders_of(self, shoot: str) -> set[str]:
        rows = self._db.run(f"SELECT path FROM photos WHERE shoot = ? AND {_PRESENT}", shoot)
        return set(map(os.fsdecode, {path.rpartition(os.sep.encode())[0] + os.sep.encode() for (path,) in rows}))

    def cameras(self, shoots: Iterable[str]) -> list[tuple[str, str, int, float | None, float | None]]:
        """Of each camera in each of these shoots: the shoot, the camera, its photos, and its first and last time."""
        columns = "shoot, camera, count(*), min(taken), max(taken)"
        query = f"SELECT {columns} FROM photos WHERE shoot IN ({{}}) AND {_PRESENT} GROUP BY shoot, camera"
        return list(self._db.among(query, shoots))

    def any_under(self, root: Path) -> bool:
        return bool(self._db.run(f"SELECT 1 FROM photos WHERE {WITHIN} AND {_PRESENT}", *within(root)).fetchone())

    def in_stacks(self, stacks: Iterable[str]) -> list[Photo]:
        return list(map(_photo, self._db.among(f"{_SELECT} WHERE stack IN ({{}}) AND {_PRESENT}", set(stacks))))

    def ids_under(self, root: Path | str) -> list[str]:
        return [id for (id,) in self._db.run(f"SELECT id FROM photos WHERE {WITHIN} AND {_PRESENT}", *within(root))]

    def around(self, capture: Capture, root: Path, count: int) -> list[str]:
        """The ids of the frames that its camera took just before and after it, under this folder."""
        first, last, _ = within(root)
        if capture.taken is None:
            here = os.fsencode(capture.path)
            sides: list[tuple[str, str, tuple]] = [
                ("taken IS NULL", "path DESC", (first, here)),
                ("taken IS NULL", "path", (here, last)),
            ]
        else:
            sides = [(span, order, (*times, first, last)) for span, order, times in _either_side(capture.taken)]
        return [
            id
            for span, order, values in sides
            for (id,) in self._db.run(
                f"""SELECT id FROM photos INDEXED BY photos_by_camera
                WHERE camera = ? AND {span} AND path > ? AND path < ? AND {_PRESENT} ORDER BY {order} LIMIT ?""",
                *(capture.camera, *values, count),
            )
        ]

    def closest(self, taken: float, root: Path) -> list[Photo]:
        """The photos under this folder that any camera took just before and just after this time."""
        return [
            photo
            for span, order, times in _either_side(taken)
            for photo in self._where(
                f"{span} AND +{WITHIN} AND {_PRESENT} ORDER BY {order} LIMIT 1", *times, *within(root)
            )
        ]

    def latest(self, root: Path, limit: int) -> list[Photo]:
        """The photos under this folder that were culled last, newest first, whatever their cameras' clocks say."""
        newest = f"SELECT rowid FROM photos WHERE {WITHIN} AND {_PRESENT} ORDER BY +rowid DESC LIMIT ?"
        return self._where(f"rowid IN ({newest}) ORDER BY rowid DESC", *within(root), limit)

    def since(self, cursor: int, limit: int) -> list[Photo]:
        """The photos that changed after this number, oldest change first."""
        return self._where("change > ? ORDER BY change LIMIT ?", cursor, limit)

    def last_changed(self, limit: int) -> list[str]:
        query = f"SELECT id FROM photos WHERE {_PRESENT} ORDER BY change DESC LIMIT ?"
        return [id for (id,) in self._db.run(query, limit)]

    def cursor(self) -> int:
        return self._db.run("SELECT change FROM counter").fetchone()[0]

    def shoots(self, roots: Iterable[Path]) -> list[ShootSummary]:
        """Those that have photos under these folders."""
        rows = self._db.run(
            f"""SELECT shoot, min(path), max(path), min(taken), max(taken),
                sum(bucket = 'keep'), sum(bucket = 'maybe'), sum(bucket = 'reject')
            FROM photos INDEXED BY photos_by_shoot WHERE {_PRESENT} GROUP BY shoot"""
        ).fetchall()
        under = "SELECT DISTINCT shoot FROM photos INDEXED BY photos_by_path WHERE path > ? AND path < ?"
        wanted = {id for root in roots for (id,) in self._db.run(f"{under} AND {_PRESENT}", *within(root)[:2])}
        return [
            ShootSummary(id, _common_folder(os.fsdecode(first), os.fsdecode(last)), *rest)
            for id, first, last, *rest in rows
            if id in wanted
        ]

    def keepers(self, shoot: str) -> set[str]:
        """Those whose files have gone count too: they were probably moved to a folder of selects."""
        return {id for (id,) in self._db.run("SELECT id FROM photos WHERE shoot = ? AND bucket = 'keep'", shoot)}

    def in_use(self, column: str, value: str) -> bool:
        """Whether some photo has this `id`, `stack` or `shoot`."""
        return self._db.run(f"SELECT 1 FROM photos WHERE {column} = ? LIMIT 1", value).fetchone() is not None

    def put(self, photos: Sequence[Photo]) -> None:
        """Store each photo as present, with a new change number. Its journal stays as it is."""
        self._numbered(
            """INSERT INTO photos (change, id, path, camera, taken, shoot, capture, stack, bucket, verdict)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
            ON CONFLICT (id) DO UPDATE SET (change, path, camera, taken, shoot, capture, stack, bucket, verdict, gone)
                = (?1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0)""",
            list(map(_row, photos)),
        )

    def put_journals(self, journals: Mapping[str, Stored]) -> None:
        rows = ((text := json.dumps(journal), zlib.crc32(text.encode()), id) for id, journal in journals.items())
        self._db.run_many("UPDATE photos SET memo = ?, memo_checksum = ? WHERE id = ?", rows)

    def touch(self, ids: Iterable[str]) -> None:
        self._numbered("UPDATE photos SET change = ? WHERE id = ?", [(id,) for id in ids])

    def mark_gone(self, ids: Iterable[str]) -> None:
        self._numbered("UPDATE photos SET change = ?, gone = 1 WHERE id = ?", [(id,) for id in ids])

    def _numbered(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            with self._db.transaction():
                first = self.cursor() + 1
                self._db.run("UPDATE counter SET change = change + ?", len(rows))
                self._db.run_many(sql, ((number, *row) for number, row in enumerate(rows, first)))

    def _where(self, condition: str, *values: Any) -> list[Photo]:
        return list(map(_photo, self._db.run(f"{_SELECT} WHERE {condition}", *values).fetchall()))


@reading_back()
def check_row(row: Mapping[str, Any]) -> None:
    journal = str.encode(row["memo"]), row.get("memo_checksum")
    _photo((row["capture"], row["shoot"], row["verdict"], *journal, row["gone"], row["change"]))


def _row(photo: Photo) -> tuple[Any, ...]:
    capture, verdict = photo.capture, photo.verdict
    judged = (verdict.stack, verdict.bucket.value, VERDICT.dump_json(verdict).decode()) if verdict else [None] * 3
    place = os.fsencode(capture.path), capture.camera, capture.taken, photo.shoot
    return photo.id, *place, json.dumps(vars(capture)), *judged


@reading_back()
def _capture(text: str) -> Capture:
    return Capture(**json.loads(text))


@reading_back()
def _photo(row: Sequence[Any]) -> Photo:
    capture, shoot, verdict, stored_journal, checksum, gone, change = row
    judged = VERDICT.validate_json(verdict) if verdict else None
    return Photo(_capture(capture), shoot, judged, json.loads(checked(stored_journal, checksum)), bool(gone), change)


def _either_side(taken: float) -> list[tuple[str, str, tuple[float, float]]]:
    """A condition, an order and values that look backwards from a time, and those that look forwards."""
    span = "taken BETWEEN ? AND ?"
    return [(span, "taken DESC", (taken - SHOOT_GAP, taken)), (span, "taken", (taken, taken + SHOOT_GAP))]


def _common_folder(first: str, last: str) -> str:
    """On Windows, two drives have none."""
    return str(
        next((folder for folder in Path(first).parents if Path(last).is_relative_to(folder)), Path(first).parent)
    )
