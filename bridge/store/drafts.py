"""The last result of each pure step, so that the same input is not worked through twice."""

from collections.abc import Iterable

from bridge.store.database import Database


class Drafts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, step: str, photos: Iterable[str]) -> dict[str, str]:
        """The results filed under these photos, by the basis that they were worked out from."""
        return dict(self._db.among("SELECT basis, result FROM drafts WHERE step = ? AND photo IN ({})", photos, step))

    def put(self, step: str, drafts: Iterable[tuple[str, str, str]]) -> None:
        """File each (photo, basis, result), in place of that photo's last."""
        self._db.run_many("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)", ((step, *draft) for draft in drafts))
