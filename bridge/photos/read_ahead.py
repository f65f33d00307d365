"""Have a slow card or network drive deliver the next photos while the workers are busy with these."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bridge.photos.containers.embedded import embedded_jpegs, smallest_for
from bridge.photos.formats import RAW_SUFFIXES, WORKING_EDGE

_PIECE_BYTES, _MOST_BYTES = 1 << 20, 64 << 20
_reader = ThreadPoolExecutor(1, "read-ahead")  # one, since a disk is quickest when it need not seek


def read_ahead(path: str | Path) -> None:
    """Returns at once. What the analysis will read of this file then lands in the system's cache."""
    _reader.submit(_read, Path(path))


def _read(path: Path) -> None:
    with suppress(OSError), path.open("rb") as file:
        offset, length = 0, path.stat().st_size
        if path.suffix.lower() in {*RAW_SUFFIXES, ".dng"}:
            preview = smallest_for(embedded_jpegs(file), WORKING_EDGE)
            offset, length = (preview.offset, preview.length) if preview else (0, 0)
        file.seek(offset)
        for done in range(0, min(length, _MOST_BYTES), _PIECE_BYTES):
            file.read(min(_PIECE_BYTES, length - done))
