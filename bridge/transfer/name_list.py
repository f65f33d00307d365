"""Find the photos that a client's list names, however it was written: commas, lines, an e-mail or a gallery's CSV."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bridge.errors import CullbridgeError
from bridge.photos import names
from bridge.transfer.name_index import DASH, PADDED, TO, WRAPPING, NameIndex, has_ending, range_ends
from bridge.transfer.numbering import COUNTER

MAX_LENGTH = 5_000_000
_BULLET = re.compile(r"^(?:[-*•·–]|\d{1,3}[.):])\s+")  # noqa: RUF001
_HEADING = re.compile(r"\W*((original|image|photo)\W*)?(file\W?_?name|file|name|image|photo|title)s?\W*", re.IGNORECASE)
_AND = re.compile(r"\s(?:and|&)\s")
_SENTENCE = re.compile(r"[.:!?](\s|$)|\s0\d{2,8}\b")  # or at least it holds a number that only a file would have
_NUMBERS = re.compile(rf"#?\d{{1,9}}(?:(?:{DASH}|\s(?:and|&)\s|\s?[,;]\s?|\s)#?\d{{1,9}})*", re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"\W*\d+[,;|\s]+\d+\W*")
_MOST_IN_RANGES = 1_000_000  # photos, counted each time that a range holds them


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
    index, matches = NameIndex(photos), Matches()
    cells = _cells(text, index)
    index.only_numbers = _only_numbers(cells)
    # Beside 0412, or in a second column, a 2 may be a number of prints.
    index.short_numbers = index.only_numbers and not any(map(PADDED.search, cells)) and not _two_columns(text)
    for name, found in _looked_up(dict.fromkeys(name for cell in cells for name in _names_in(cell, index)), index):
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


def _looked_up(listed: Iterable[str], index: NameIndex) -> Iterator[tuple[str, list[str]]]:
    """Each name with its photos. A range comes as its numbers, unless a file has it for a name."""
    count = 0
    for name in listed:
        if (found := index.find(name)) or not (span := index.range(name)):
            yield name, found
            continue
        for number, ids in index.numbering.within(span):
            if (count := count + 1) > _MOST_IN_RANGES:
                raise CullbridgeError(f"the ranges in a list may hold at most {_MOST_IN_RANGES:,} photos in all")
            yield f"{number} of {name}", ids if len(ids) == 1 else []


def _only_numbers(cells: Sequence[str]) -> bool:
    text = ",".join(filter(None, (" ".join(_BULLET.sub("", cell).split()) for cell in cells)))
    return bool(_NUMBERS.fullmatch(re.sub(r",(?:and|&) ", ",", text).removesuffix(".")))


def _two_columns(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return len(lines) > 1 and all(
        _TWO_NUMBERS.fullmatch(_BULLET.sub("", line)) and not any(range_ends(line)) for line in lines
    )


def _looks_like_name(word: str) -> bool:
    return has_ending(word) or bool(names.camera_names(names.folded(word)) or re.search(r"[_-]\d{3,}$", word))


def _cells(text: str, index: NameIndex) -> list[str]:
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


def _is_name(cell: str, index: NameIndex) -> bool:
    bare = cell.strip(WRAPPING)
    return bool(index.find(bare, by_counter=False)) or has_ending(bare) or (" " not in bare and _looks_like_name(bare))


def _names_in(cell: str, index: NameIndex) -> list[str]:
    """A cell is one name, unless it is a sentence or a list of its own."""
    bare = _BULLET.sub("", cell).strip(WRAPPING)
    for name in (bare, cell):
        if index.find(name) or index.range(name):
            return [name]
    parts = re.split(r'[,;\t|\n]|\sOR\s|(?<=")\s+(?=")', bare)
    if len(parts) == 1 and any(index.find(part) for part in _AND.split(bare)):
        parts = _AND.split(bare)
    if len(parts) > 1:
        return [name for part in parts for name in _names_in(part.strip(), index)]
    words = _words(bare, index)
    if index.only_numbers or all(map(COUNTER.fullmatch, words)):
        return [word for word in words if word not in {"and", "&"}]
    picked = [
        word
        for word in words
        if " " in word or index.range(word) or _looks_like_name(word) or index.find(word, by_counter=False)
    ]
    if any(map(index.range, picked)):  # then a number beside it is a photo's too
        named = set(picked)
        picked = [word for word in words if word in named or (COUNTER.fullmatch(word) and PADDED.match(word))]
    if len(words) > len(picked):  # in "we prefer 0010 to 0013" it is no range, so it is left to the photographer
        picked = [f"… {word} …" if " to " in word.lower() else word for word in picked]
    if has_ending(bare) and picked == words[-1:] and not index.find(picked[0]):
        return [bare]  # one name with spaces in it
    if not picked and len(words) > 2 and _SENTENCE.search(cell):  # it may still give numbers
        return [word for word in words if COUNTER.fullmatch(word)]
    return picked or [bare]


def _words(text: str, index: NameIndex) -> list[str]:
    """A range is one word. Dashes between three or more names only keep them apart."""
    words = [word.strip(WRAPPING) for word in text.split()]

    def is_end(word: str) -> bool:
        return bool(index.only_numbers or COUNTER.fullmatch(word) or _looks_like_name(word))

    dashes = {
        at
        for at in range(1, len(words) - 1)
        if TO.fullmatch(f" {words[at]} ") and is_end(words[at - 1]) and is_end(words[at + 1])
    }
    for at in dashes:
        if dashes.isdisjoint((at - 2, at + 2)):
            words[at - 1 : at + 2] = " ".join(words[at - 1 : at + 2]), "", ""
    return [word for word in words if word and not TO.fullmatch(word)]
