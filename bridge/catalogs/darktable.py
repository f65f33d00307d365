"""darktable's library.db."""

import sqlite3
from pathlib import Path

from bridge.catalogs.photo import CatalogPhoto
from bridge.sidecars.marks import COLOURS, REJECT, Marks

_STAR_BITS, _REJECTED_BIT = 7, 8
_OLD_REJECTED = 6  # in the star bits, before the flag had a bit of its own

_QUERY = """
SELECT roll.folder, image.filename, image.flags, label.color,
       max(coalesce(image.change_timestamp, 0), coalesce(image.export_timestamp, 0)) > 0
FROM images AS image
JOIN film_rolls AS roll ON roll.id = image.film_id
LEFT JOIN (SELECT imgid, min(color) AS color FROM color_labels GROUP BY imgid) AS label ON label.imgid = image.id
WHERE coalesce(image.version, 0) = 0
ORDER BY image.id
"""


def entries(database: sqlite3.Connection) -> list[CatalogPhoto]:
    found, rows = [], database.execute(_QUERY).fetchall()
    # Every import gets one star, unless the camera wrote a rating of 0. Among those, one star is a choice.
    starless = {folder for folder, _, flags, _, _ in rows if not (flags or 0) & (_STAR_BITS | _REJECTED_BIT)}
    for folder, name, flags, colour, edited in rows:
        stars = (flags or 0) & _STAR_BITS
        rejected = (flags or 0) & _REJECTED_BIT or stars == _OLD_REJECTED
        marks = Marks(
            stars=stars if (0 if folder in starless else 1) < stars <= 5 else None,
            label=COLOURS[colour] if colour in range(len(COLOURS)) else None,
            flag=REJECT if rejected else None,
        )
        found.append(CatalogPhoto(Path(folder, name), marks, bool(edited)))
    return found
