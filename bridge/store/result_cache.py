"""The last result of each pure step, so that the same input is not worked through twice."""

import zlib
from collections.abc import Iterable

from bridge.store.database import Database


class ResultCache:
    """A row that fails its checksum is a miss."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, step: str, names: Iterable[str]) -> dict[str, bytes]:
        """The results filed under these photos or shoots, by the basis that they were worked out from."""
        columns = "CAST(basis AS BLOB), CAST(result AS BLOB), checksum"
        rows = self._db.among(f"SELECT {columns} FROM drafts WHERE step = ? AND photo IN ({{}})", names, step)
        return {basis.decode("latin-1"): result for basis, result, checksum in rows if zlib.crc32(result) == checksum}

    def last(self, step: str, name: str) -> bytes | None:
        """Whatever it was worked out from."""
        return next(iter(self.get(step, [name]).values()), None)

    def put(self, step: str, results: Iterable[tuple[str, str, bytes]]) -> None:
        """File each (name, basis, result), in place of the last under that name."""
        rows = ((step, name, basis, result, zlib.crc32(result)) for name, basis, result in results)
        self._db.run_many("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", rows)
