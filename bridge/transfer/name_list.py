"""Find the photos that a client's list names, however it was written: commas, lines, an e-mail or a gallery's CSV."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from urllib.parse import unquote

from bridge.errors import CullbridgeError
from bridge.photos import names
from bridge.photos.formats import PHOTO_SUFFIXES

MAX_LENGTH = 5_000_000
_GALLERY_ENDINGS = {".jpg", ".jpeg", ".png", ".webp"}  # a gallery's copy of any kind of file
_BULLET = re.compile(r"^(?:[-*•·–]|\d{1,3}[.):])\s+")  # noqa: RUF001
_WRAPPING = " \t\"'“”‘’«»()[]<>#.,;:!?\ufeff\u200b\xa0"  # noqa: RUF001
_HEADING = re.compile(r"\W*((original|image|photo)\W*)?(file\W?_?name|file|name|image|photo|title)s?\W*", re.IGNORECASE)
_COUNTER = re.compile(r"(?<!\d)\d{3,9}$")
_AND = re.compile(r"\s(?:and|&)\s")
_SENTENCE = re.compile(r"[.:!?](\s|$)|\s0\d{2,8}\b")  # or at least it holds a number that only a file would have
_LONGEST_NAME = 1000


@dataclass
class Matches:
    ids: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # as the list has them
    ambiguous: list[str] = field(default_factory=list)  # each names several photos, which are all taken

    def lines(self) -> Iterator[str]:
        if self.ambiguous:
            yield f"Several photos have each of these names, and all were taken: {', '.join(self.ambiguous)}"
        if self.missing:
            yield f"Not found: {', '.join(self.missing)}"


def decoded(data: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows calls Unicode. A note in another encoding does no harm."""
    return data.decode(json.detect_encoding(data), "replace")


def match_names(text: str, photos: Mapping[str, Sequence[str]]) -> Matches:
    """`photos` has the files of each photo, by its id."""
    if len(text) > MAX_LENGTH:
        raise CullbridgeError(f"a list of names may be at most {MAX_LENGTH:,} letters long")
    index, matches = _Index(photos), Matches()
    for name in dict.fromkeys(name for cell in _cells(text, index) for name in _names_in(cell, index)):
        found = index.find(name)
        matches.ids += found
        if len(found) > 1:
            matches.ambiguous.append(name)
        elif not found:
            matches.missing.append(name)
    if any("\ufffd" in name for name in matches.missing):
        raise CullbridgeError("the list is not UTF-8 text; save it again with the encoding UTF-8")
    if not matches.ids and not matches.missing:
        raise CullbridgeError("the list holds no names")
    matches.ids = list(dict.fromkeys(matches.ids))
    return matches


class _Index:
    def __init__(self, photos: Mapping[str, Sequence[str]]) -> None:
        self._by_stem: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each photo's id and the file's path
        self._by_part: dict[str | int, list[tuple[str, str]]] = defaultdict(list)  # a camera's name, or a counter
        for id, files in photos.items():
            for path in map(PurePath, files):
                stem, entry = names.folded(path.stem), (id, names.folded(path.as_posix()))
                self._by_stem[stem].append(entry)
                given = names.camera_names(stem)  # as in IMG_0412-2 and Smith IMG_0412 (web)
                counters = [int(name[-4:]) for name in given] + list(map(int, _COUNTER.findall(stem)))
                parts: list[str | int] = [*given, *counters]
                for part in parts:
                    self._by_part[part].append(entry)

    def find(self, name: str, by_counter: bool = True) -> list[str]:
        if len(name) > _LONGEST_NAME:
            return []
        link = unquote(name.partition("?")[0]) if "://" in name else name
        *folders, last = names.folded(link).replace("\\", "/").split("/")
        ending = PurePath(last).suffix if _has_ending(last) else ""
        stem = last.removesuffix(ending)
        bare = names.unedited(stem.strip(_WRAPPING))
        found = next(filter(None, map(self._by_stem.get, (stem, stem.strip(_WRAPPING), bare))), [])
        found = found or self._by_part.get(int(bare) if by_counter and _COUNTER.fullmatch(bare) else bare, [])
        # A folder or a RAW's ending tells two cameras' equal names apart.
        hints = [f"/{folders[-1]}/{stem}."] if folders else []
        for hint in hints + [stem + ending] * (ending not in {"", *_GALLERY_ENDINGS}):
            found = [entry for entry in found if hint in entry[1]] or found
        return list(dict.fromkeys(id for id, _ in found))


def _has_ending(name: str) -> bool:
    return name.lower().endswith((*PHOTO_SUFFIXES, *_GALLERY_ENDINGS))


def _looks_like_name(word: str) -> bool:
    return _has_ending(word) or bool(names.camera_names(names.folded(word)) or re.search(r"[_-]\d{3,}$", word))


def _cells(text: str, index: _Index) -> list[str]:
    """Of a table, only the column that has the names."""
    text = "\n".join(line for line in text.replace("\0", "").splitlines() if not line.startswith("sep="))
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter=max(",;\t|", key=text.count), skipinitialspace=True))
    except csv.Error:  # a cell longer than the reader allows: it is no table
        rows = [[line] for line in text.splitlines()]
    cells = [(line, column, cell.strip()) for line, row in enumerate(rows) for column, cell in enumerate(row)]
    named = [(line, column) for line, column, cell in cells if _is_name(cell, index)]
    columns = Counter(column for _, column in named)
    headings = [(line, column) for line, column, cell in cells if _HEADING.fullmatch(cell) and not index.find(cell)]
    if headings := [(line, column) for line, column in headings if not named or line < named[0][0]]:
        top, best = max(headings, key=lambda at: (columns[at[1]], "file" in rows[at[0]][at[1]].lower(), at[0]))
        if columns[best] or not columns:
            return [cell for line, column, cell in cells if column == best and line > top]
    if len(columns) == 1 and len(named) > 1 and len({len(row) for row in rows if row}) == 1:
        return [cell for _, column, cell in cells if column in columns]
    return [cell for _, _, cell in cells]


def _is_name(cell: str, index: _Index) -> bool:
    bare = cell.strip(_WRAPPING)
    return bool(index.find(bare, by_counter=False)) or _has_ending(bare) or (" " not in bare and _looks_like_name(bare))


def _names_in(cell: str, index: _Index) -> list[str]:
    """A cell is one name, unless it is a sentence or a list of its own."""
    bare = _BULLET.sub("", cell).strip(_WRAPPING)
    for name in (bare, cell):
        if index.find(name):
            return [name]
    parts = re.split(r'[,;\t|\n]|\sOR\s|(?<=")\s+(?=")', bare)
    if len(parts) == 1 and any(index.find(part) for part in _AND.split(bare)):
        parts = _AND.split(bare)
    if len(parts) > 1:
        return [name for part in parts for name in _names_in(part.strip(), index)]
    words = [word.strip(_WRAPPING) for word in bare.split()]
    if all(map(_COUNTER.fullmatch, words)):
        return words
    picked = [word for word in words if _looks_like_name(word) or index.find(word, by_counter=False)]
    if _has_ending(bare) and picked == words[-1:] and not index.find(picked[0]):
        return [bare]  # one name with spaces in it
    if not picked and len(words) > 2 and _SENTENCE.search(cell):  # it may still give numbers
        return [word for word in words if _COUNTER.fullmatch(word)]
    return picked or [bare]
