"""Each submodel's result, by the digest of the image that it measured."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping

from bridge.store.database import Database


class FeatureCache:
    """A result counts only while its stamp is the submodel's present one. A row that fails its checksum is a miss."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def complete(self, digests: Iterable[str], stamps: Mapping[str, str]) -> set[str]:
        """The digests that have a result from every one of these submodels."""
        if not stamps:
            return set(digests)
        marks = ",".join("?" * len(stamps))
        query = f"""SELECT digest FROM features INDEXED BY features_by_stamp
            WHERE submodel || ' ' || stamp IN ({marks}) AND digest IN ({{}})
            GROUP BY digest HAVING count(*) = {len(stamps)}"""
        wanted = (f"{name} {stamp}" for name, stamp in stamps.items())
        return {digest for (digest,) in self._db.among(query, digests, *wanted)}

    def get(self, digests: Iterable[str], stamps: Mapping[str, str]) -> dict[str, dict[str, bytes]]:
        marks = ",".join("?" * len(stamps))
        columns = "digest, submodel, CAST(stamp AS BLOB), CAST(data AS BLOB), checksum"
        query = f"SELECT {columns} FROM features WHERE +submodel IN ({marks}) AND digest IN ({{}})"
        found: dict[str, dict[str, bytes]] = defaultdict(dict)
        for digest, name, stamp, data, checksum in self._db.among(query, digests, *stamps):
            if stamps[name].encode() == stamp and zlib.crc32(data) == checksum:
                found[digest][name] = data
        return found

    def put(self, digest: str, results: Mapping[str, bytes], stamps: Mapping[str, str]) -> None:
        self._db.run_many(
            "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?, ?)",
            ((digest, name, stamps[name], data, zlib.crc32(data)) for name, data in results.items()),
        )
