"""The marks that darktable's library holds, as its plugin has noted them.

darktable saves them in the sidecars when it likes, also after we have written newer ones. That is no new choice.

Each line of the notes is `TIME PHOTO.ENDING FIELD =VALUE...`: from this second on, that file has one of these values
in the library. A line without values says that the photographer has changed the mark there.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from bridge.folders import state_folder
from bridge.photos.stamps import stamp
from bridge.sidecars.ownership.journal import Journal
from bridge.sidecars.sources import Source
from bridge.sidecars.xmp import dialects
from bridge.sidecars.xmp.packet import Value

_DARKTABLES_OPENING = b'<?xml version="1.0" encoding="UTF-8"?>\n<x:xmpmeta'  # other programs begin otherwise
_LASTS = 12 * 3600  # seconds; the plugin may have been removed since

Notes = dict[tuple[str, str], list[tuple[int, list[str]]]]


def notes_path() -> Path:
    return state_folder() / "plugins" / "darktable.marks"


def is_repeated(source: Source, journal: Journal, field: str, values: list[Value]) -> bool:
    """Whether darktable saved this mark only because the plugin had left it in the library."""
    if source.dialect != dialects.DARKTABLE or not (source.data or b"").startswith(_DARKTABLES_OPENING):
        return False
    path, ending = notes_path(), Path(source.files[0].path).suffix.lower()
    held = _read(path, tuple(stamp(path) or ())).get((journal.identity.id + ending, field))
    if not held:
        return False
    if field == "label":
        shown = dialects.numbered_colours(values[0]) or [""]
    else:
        shown = [str(source.spellings[field].decode(values))]
    saved = source.saved // 10**9
    periods = pairwise([*held, (held[-1][0] + _LASTS, [])])
    # Several labels at once are the photographer's doing, and we would write back only one.
    return len(shown) == 1 and any(
        start - 1 <= saved <= end and f"={shown[0]}" in marks for (start, marks), (end, _) in periods
    )


@lru_cache(maxsize=1)
def _read(path: Path, seen: tuple[int, ...]) -> Notes:
    notes: Notes = defaultdict(list)
    for line in path.read_text("utf-8", "replace").split("\n")[:-1] if seen else ():
        words = line.split()
        if len(words) >= 3 and words[0].isdecimal():
            time, file, field, *marks = words
            notes[file, field] = [*notes[file, field], (int(time), marks)] if marks else []
    return notes
