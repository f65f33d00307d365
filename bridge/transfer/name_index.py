"""Look up one name or range among the photos' files, as a client would write it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from urllib.parse import unquote

from bridge.photos import names
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.transfer.numbering import COUNTER, Numbering, Range, counters

_GALLERY_ENDINGS = {".jpg", ".jpeg", ".png", ".webp"}  # a gallery's copy of any kind of file
WRAPPING = " \t\"'“”‘’«»()[]<>#.,;:!?\ufeff\u200b\xa0"  # noqa: RUF001
DASH = r"(?:\s?[-–—]\s?|\s(?:to|through|thru)\s)"  # noqa: RUF001
TO = re.compile(DASH, re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,9})(?:\.[a-z]\w+)?$", re.IGNORECASE)
PADDED = re.compile(r"(?<!\d)0\d\d")
_LONGEST_NAME = 1000
_MOST_DASHES = 21  # in a range: ten in each of its names


class NameIndex:
    def __init__(self, photos: Mapping[str, Sequence[str]]) -> None:
        self._by_stem: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each photo's id and the file's path
        self._by_part: dict[str | int, list[tuple[str, str]]] = defaultdict(list)  # a camera's name, or a counter
        self._by_tail: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.numbering = Numbering()
        self.only_numbers = self.short_numbers = False  # what the list as a whole allows
        for id, files in photos.items():
            for path in map(PurePath, files):
                stem, entry = names.folded(path.stem), (id, names.folded(path.as_posix()))
                self._by_stem[stem].append(entry)
                given = names.camera_names(stem)  # as in IMG_0412-2 and Smith IMG_0412 (web)
                parts: list[str | int] = [*given, *(int(stem[start:end]) for start, end in counters(stem))]
                for part in parts:
                    self._by_part[part].append(entry)
                for tail in _tails(stem):
                    self._by_tail[tail].append(entry)
                self.numbering.add(id, path.parent, stem)

    def find(self, name: str, by_counter: bool = True) -> list[str]:
        if len(name) > _LONGEST_NAME:
            return []
        link = unquote(name.partition("?")[0]) if "://" in name else name
        *folders, last = names.folded(link).replace("\\", "/").split("/")
        ending = PurePath(last).suffix if has_ending(last) else ""
        stem = last.removesuffix(ending)
        bare = names.unedited(stem.strip(WRAPPING))
        found = next(filter(None, map(self._by_stem.get, (stem, stem.strip(WRAPPING), bare))), [])
        found = found or self._by_part.get(int(bare) if by_counter and COUNTER.fullmatch(bare) else bare, [])
        if not found:  # these say less, so they must fit one photo alone
            short = self.short_numbers and len(bare) < 3 and bare.isdecimal()
            ids = self.numbering.photos(int(bare)) if short else list({id for id, _ in self._by_tail.get(bare, ())})
            return ids if len(ids) == 1 else []
        # A folder or a RAW's ending tells two cameras' equal names apart.
        hints = [f"/{folders[-1]}/{stem}."] if folders else []
        for hint in hints + [stem + ending] * (ending not in {"", *_GALLERY_ENDINGS}):
            found = [entry for entry in found if hint in entry[1]] or found
        return list(dict.fromkeys(id for id, _ in found))

    def range(self, name: str) -> Range | None:
        """Both of its ends must name one photo each."""
        for first, last in range_ends(name):
            low, high = _number(first), _number(last)
            # Among words, 100-150 may be a number of prints, and 555-1234 a telephone's.
            is_files = not first.isdecimal() or bool(PADDED.match(first))
            if not self.only_numbers and not (is_files and len(low) == len(high)):
                continue
            starts, stops = self.find(first), self.find(last)
            if len(starts) == 1 and last.isdecimal() and not first.isdecimal():  # the name says which camera's
                stops = self.find(first.removesuffix(low) + last)
            if len(starts) == len(stops) == 1 and (span := self.numbering.between((starts[0], low), (stops[0], high))):
                return span
        return None


def has_ending(name: str) -> bool:
    return name.lower().endswith((*PHOTO_SUFFIXES, *_GALLERY_ENDINGS))


def range_ends(name: str) -> Iterator[tuple[str, str]]:
    """The ways to read it as a range. There may be several, as names hold dashes too."""
    dashes = list(TO.finditer(name)) if len(name) <= _LONGEST_NAME else []
    for dash in dashes if len(dashes) <= _MOST_DASHES else ():
        first, last = name[: dash.start()].strip(WRAPPING), name[dash.end() :].strip(WRAPPING)
        if _number(first) and _number(last) and has_ending(first) == has_ending(last):
            yield first, last


def _tails(stem: str) -> list[str]:
    """Of 2027_smith_0010, smith_0010."""
    tails = (stem[gap.end() :] for gap in re.finditer(r"[-_. ]+", stem)) if COUNTER.search(stem) else ()
    return [tail for tail in tails if not tail.isdecimal()]


def _number(name: str) -> str:
    return found[1] if (found := _LAST_NUMBER.search(name)) else ""
