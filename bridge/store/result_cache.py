"""The last result of each pure step, so that the same input is not worked through twice."""

import zlib
from collections.abc import Iterable

from bridge.store.database import Database
from bridge.store.errors import checked


class ResultCache:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, step: str, photos: Iterable[str]) -> dict[str, bytes]:
        """The results filed under these photos, by the basis that they were worked out from."""
        query = "SELECT basis, CAST(result AS BLOB), checksum FROM drafts WHERE step = ? AND photo IN ({})"
        return {basis: checked(result, checksum) for basis, result, checksum in self._db.among(query, photos, step)}

    def put(self, step: str, drafts: Iterable[tuple[str, str, bytes]]) -> None:
        """File each (photo, basis, result), in place of that photo's last."""
        rows = ((step, photo, basis, result, zlib.crc32(result)) for photo, basis, result in drafts)
        self._db.run_many("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", rows)
