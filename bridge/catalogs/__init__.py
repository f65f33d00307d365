"""Read-only readers of Lightroom's and darktable's catalogs."""

import sqlite3
from pathlib import Path

from bridge.catalogs import darktable, lightroom
from bridge.catalogs.photo import CatalogPhoto
from bridge.catalogs.snapshot import snapshot
from bridge.errors import CullbridgeError
from bridge.sidecars.settings import LabelNames

__all__ = ["CatalogPhoto", "read_catalog"]


def read_catalog(path: Path, label_names: LabelNames | None = None) -> list[CatalogPhoto]:
    """Every photo of a .lrcat or a library.db, but not its virtual copies. The editor may be open."""
    try:
        with snapshot(path) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if "Adobe_images" in tables:
                return lightroom.entries(database, tables, path.absolute().parent, label_names or LabelNames())
            if "film_rolls" in tables:
                return darktable.entries(database)
    except OSError as error:
        raise CullbridgeError(f"{path} cannot be read: {error.strerror}") from error
    except sqlite3.Error as error:
        raise CullbridgeError(f"{path} is damaged, or is not a catalog: {error}") from error
    raise CullbridgeError(f"{path} is neither a Lightroom catalog (.lrcat) nor darktable's library.db")
