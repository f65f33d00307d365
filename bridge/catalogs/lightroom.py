"""Lightroom Classic's .lrcat."""

import os
import sqlite3
from pathlib import Path

from bridge.catalogs.photo import CatalogPhoto
from bridge.sidecars.marks import Marks
from bridge.sidecars.settings import LabelNames
from bridge.sidecars.xmp.dialects import LIGHTROOM, spellings

_QUERY = """
SELECT image.id_local, folder.rootFolder, folder.pathFromRoot || file.baseName || '.' || file.extension,
       image.rating, image.colorLabels, image.pick
FROM Adobe_images AS image
JOIN AgLibraryFile AS file ON file.id_local = image.rootFile
JOIN AgLibraryFolder AS folder ON folder.id_local = file.folder
WHERE image.masterImage IS NULL
ORDER BY image.id_local
"""

# The import is the first step of every history, so a second one is an edit, an export or a print.
_HISTORY = "Adobe_libraryImageDevelopHistoryStep"
_EDITED = f"SELECT image FROM {_HISTORY} GROUP BY image HAVING count(*) > 1"


def entries(database: sqlite3.Connection, tables: set[str], home: Path, names: LabelNames) -> list[CatalogPhoto]:
    roots = _roots(database, home)
    edited = {image for (image,) in database.execute(_EDITED)} if _HISTORY in tables else set()
    colour = spellings(LIGHTROOM, names)["label"].decode
    return [
        CatalogPhoto(
            roots[root] / name,
            Marks(int(stars or 0) or None, str(colour([label, None])) or None, int(pick or 0) or None),
            image in edited,
        )
        for image, root, name, stars, label, pick in database.execute(_QUERY)
        if root in roots and name
    ]


def _roots(database: sqlite3.Connection, home: Path) -> dict[int, Path]:
    """A catalog that moved with its photos, on a drive that has another name now, finds them by a relative path."""
    roots = {}
    cursor = database.execute("SELECT * FROM AgLibraryRootFolder")
    for values in cursor:
        row = dict(zip((column[0] for column in cursor.description), values, strict=True))
        path, relative = Path(row["absolutePath"]), row.get("relativePathFromCatalog")
        if relative and not os.path.isdir(path) and os.path.isdir(home / relative):
            path = Path(os.path.normpath(home / relative))
        roots[row["id_local"]] = path
    return roots
