"""cullbridge.jsonl: the verdicts and decisions of a folder's photos, for the plugins and for other computers.

It holds one JSON object a line, and the last line for a photo counts. So a change costs one short append.
"""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bridge.errors import PhotoError
from bridge.photos.stamps import Stamp, lasting, stamp
from bridge.sidecars.disk import files

NAME = "cullbridge.jsonl"
FORMAT = 2
HEADER = ""  # the key of the line that says what stars and labels mean
_PHOTO, _FORMAT, _EDITION = '{"photo":"', '{"format":', ',"edition":'
_IMAGES = re.compile(r'"images":\["([^]]*)"\]')
_FOLDERS_KEPT = 16

encode = json.JSONEncoder(separators=(",", ":")).encode


@dataclass
class FolderFile:
    path: str
    seen: Stamp = None
    lines: dict[str, str] = field(default_factory=dict)  # by photo id, without their editions
    # How often each line has changed, which tells a home that another has worked on the photo since.
    editions: dict[str, int] = field(default_factory=dict)
    count: int = 0  # with the lines that later ones replace
    whole: bool = True  # it ends with a line break

    def rows(self) -> Iterator[dict[str, Any]]:
        for key, line in list(self.lines.items()):
            if key != HEADER:
                with suppress(ValueError):
                    yield json.loads(line)

    def by_image(self) -> dict[str, str]:
        """The photos' lines, by the digest of each one's image data."""
        found = ((key, _IMAGES.search(line)) for key, line in list(self.lines.items()))
        return {image: self.line(key) for key, images in found if images for image in images[1].split('","')}

    def update(self, lines: Mapping[str, str | None], editions: dict[str, int]) -> None:
        """None removes a photo's line. The file goes when it has none left for a photo that is still there."""
        new = {key: line for key, line in lines.items() if self.lines.get(key) != line}
        if not new:
            return
        self.seen, exists = [], self.seen is not None  # until it is written, what we hold is not what the file holds
        for key, line in new.items():
            if line and key != HEADER and (key in self.lines or key in editions):
                editions[key] = self.editions[key] = max(editions.get(key, 0), self.editions.get(key, 0)) + 1
            if line:
                self.lines[key] = line
            else:
                del self.lines[key]
        self.count += len(new)
        removing, folder = None in new.values(), os.path.dirname(self.path)
        if removing and not any(
            os.path.exists(os.path.join(folder, f)) for r in self.rows() for f in r.get("files", ())
        ):
            os.unlink(self.path)
        elif removing or not (exists and self.whole) or self.count > 3 * len(self.lines) + 50 or _is_shared(self.path):
            self._rewrite()
        else:
            with open(files.writable(self.path), "ab") as file:
                file.write(self._text(new))
            self.seen = lasting(stamp(self.path))

    def line(self, key: str) -> str:
        """As it stands in the file."""
        return f"{self.lines[key][:-1]}{_EDITION}{self.editions[key]}}}" if key in self.editions else self.lines[key]

    def _text(self, keys: Iterable[str]) -> bytes:
        return "".join(f"{self.line(key)}\n" for key in keys).encode()

    def _rewrite(self) -> None:
        exists = os.path.exists(self.path)
        target = files.writable(self.path) if exists else self.path
        with files.temporary(target) as new:
            with new.open("xb") as file:
                file.write(self._text(self.lines))
                if exists:
                    file.flush()
                    os.fsync(file.fileno())
            if exists:
                files.inherit(target, str(new))
            files.replace_when_free(str(new), target)
        self.seen, self.count, self.whole = lasting(stamp(self.path)), len(self.lines), True


def _is_shared(path: str) -> bool:
    """With a backup that was made of hard links, an append would change the backup too."""
    return os.stat(path).st_nlink > 1


_opened: dict[str, FolderFile] = {}
_opening = threading.Lock()


def open_in(folder: str) -> FolderFile:
    """The folder's file, which is read again only when it has changed. Raises PhotoError or OSError."""
    path = os.path.join(folder, NAME)
    with _opening:
        seen, opened = stamp(path), _opened.pop(path, None)
        if opened is None or opened.seen != seen:
            opened = _read(path, seen)
        _opened[path] = opened
        if len(_opened) > _FOLDERS_KEPT:
            del _opened[next(iter(_opened))]
    return opened


def _read(path: str, seen: Stamp) -> FolderFile:
    opened = FolderFile(path, lasting(seen))
    if seen is None:
        return opened
    if not os.path.isfile(path):
        raise PhotoError("it is not a file")
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            opened.count, opened.whole, line = opened.count + 1, line.endswith("\n"), line.rstrip()
            if not (opened.whole and line.endswith("}")):
                continue  # a crash cut it short
            if line.startswith(_PHOTO):
                id, (body, _, edition) = line[len(_PHOTO) :].partition('"')[0], line[:-1].rpartition(_EDITION)
                if body and edition.isdecimal() and len(edition) < 10:
                    line, opened.editions[id] = body + "}", int(edition)
                opened.lines[id] = line
            elif line.startswith(_FORMAT):
                if not line.startswith(f"{_FORMAT}{FORMAT},"):
                    raise PhotoError("a newer Cullbridge wrote it; update Cullbridge")
                opened.lines[HEADER] = line
    return opened
