"""Which files are one capture. Joining two captures would hide one of them, so any doubt keeps files apart."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bridge.photos import names
from bridge.photos.formats import WORKING_EDGE
from bridge.photos.metadata.record import Metadata

RAW, DNG, CAMERA_PICTURE, EXPORT = range(4)

_SMALLER = 0.8  # of the pixels; a RAW declares a few more than its JPEG has
_MAX_NAMESAKES = 16  # more pictures than this with one name and one second cannot be told apart


@dataclass(frozen=True)
class FileGroup:
    files: tuple[Path, ...]  # the lead first; every one of them gets the verdict
    sources: tuple[Path, ...]  # the same files, in the order in which to try decoding them
    digests: tuple[str, ...]  # of the sources, without repeats
    record: Metadata  # the lead's
    exported: bool  # an editor has made a file from it

    @property
    def path(self) -> Path:
        return self.files[0]


class _Picture:
    """Files with the same image data."""

    def __init__(self, paths: list[Path], records: Mapping[Path, Metadata]) -> None:
        if len(paths) > 1:
            paths.sort(key=lambda p: (records[p].taken is None, names.copy_signs(p), len(p.parts), len(p.name), str(p)))
        self.paths = paths
        self.record = record = records[paths[0]]
        self.folder, name = os.path.split(paths[0])
        self.stem = names.stem(name)
        self.places = [(self.folder, names.unedited(self.stem)), *map(_place, paths[1:])]
        self.stems = {stem for _, stem in self.places}
        if record.made_from:
            self.stems.add(names.unedited(names.stem(record.made_from)))
        self.camera_names = {name for stem in self.stems for name in names.camera_names(stem)}
        self.has_edit_name = self.places[0][1] != self.stem
        self.is_composite = names.is_composite(self.stem)
        rendered = EXPORT if record.edited or self.has_edit_name else CAMERA_PICTURE
        self.rank = {"raw": RAW, "dng": DNG}.get(record.kind, rendered)
        self.pixels = record.width * record.height
        self.derived = False  # made from another picture of the same photo
        self.followers: list[_Picture] = []

    def seniority(self) -> tuple:
        return self.rank, self.has_edit_name, -self.pixels, self.record.kind != "jpeg", str(self.paths[0])

    def is_smaller_than(self, other: "_Picture") -> bool:
        return self.rank > DNG and 0 < self.pixels < _SMALLER * other.pixels

    def looks_made_from(self, other: "_Picture") -> bool:
        if self.has_edit_name and not other.has_edit_name:
            return True
        return self.rank == EXPORT > other.rank or (other.rank > DNG and self.is_smaller_than(other))

    def family(self) -> list["_Picture"]:
        return [self, *self.followers[:_MAX_NAMESAKES]]

    def agrees_with(self, lead: "_Picture") -> bool:
        return all(_agree(mine.record, theirs.record) for mine in self.family() for theirs in lead.family())

    def join(self, lead: "_Picture") -> None:
        stripped = self.record.taken is None and lead.record.taken is not None
        self.derived = stripped or any(map(self.looks_made_from, lead.family()))
        lead.followers += [self, *self.followers]


def group(records: Mapping[Path, Metadata]) -> list[FileGroup]:
    """The photos that these files make, in order of path."""
    copies = defaultdict(list)
    for path, record in records.items():
        copies[record.digest].append(path)
    same = (paths for alike in copies.values() for paths in _told_apart(alike, records))
    pictures = sorted((_Picture(paths, records) for paths in same), key=_Picture.seniority)
    leads = _join_by_instant(_join_by_name(pictures))
    return sorted(map(_photo, leads), key=lambda photo: str(photo.path))


def match_keys(path: Path, record: Metadata) -> tuple[str, ...]:
    """Files can be one photo only if a chain of shared keys links them, so a store can index these."""
    folder, stem = _place(path)
    place = os.fsencode(os.path.join(folder, stem) if stem else folder)
    keys = (f"d{record.digest}", f"p{hashlib.blake2b(place, digest_size=12).hexdigest()}")
    return keys if record.taken is None else (*keys, f"t{record.taken // 1:.0f}")


def _place(path: Path) -> tuple[str, str]:
    folder, name = os.path.split(path)
    return folder, names.unedited(names.stem(name))


def _told_apart(paths: list[Path], records: Mapping[Path, Metadata]) -> Iterable[list[Path]]:
    """Files with one digest, by all of their image data. One that was read without it stays a copy, as it was."""
    wholes = {records[path].whole for path in paths} - {""} if len(paths) > 1 else ()
    if len(wholes) < 2:
        return [paths]
    parts = defaultdict(list)
    for path in paths:
        parts[records[path].whole or min(wholes)].append(path)
    return parts.values()


def _join_by_name(pictures: list[_Picture]) -> list[_Picture]:
    """Joins each picture to a senior one with its name, from the same second or folder. Returns those left to lead."""
    leads = []
    seniors: dict[Hashable, list[tuple[_Picture, _Picture]]] = defaultdict(list)
    for picture in pictures:
        places = _places(picture)
        near = {pair for place in places if len(seniors[place]) <= _MAX_NAMESAKES for pair in seniors[place]}
        matches = [
            (senior, lead) for senior, lead in near if _are_namesakes(picture, senior) and picture.agrees_with(lead)
        ]
        choices = {lead for _, lead in matches}
        if len(choices) > 1:
            choices = {lead for senior, lead in matches if senior.folder == picture.folder}
        lead = choices.pop() if len(choices) == 1 else picture
        if lead is picture:
            leads.append(picture)
        else:
            picture.join(lead)
        for place in places:
            seniors[place].append((picture, lead))
    return leads


def _places(picture: _Picture) -> set[Hashable]:
    taken = picture.record.taken
    seconds = [] if taken is None else [(taken // 1, name) for name in picture.stems | picture.camera_names]
    return {*picture.places, *seconds}


def _are_namesakes(picture: _Picture, senior: _Picture) -> bool:
    if picture.is_composite != senior.is_composite:
        return False
    if picture.record.taken is None or senior.record.taken is None:
        # With nothing but the name to go by, a.jpg belongs to a.NEF but not to a.png.
        if not picture.has_edit_name:
            return senior.rank <= DNG < picture.rank
        # "Smith edit 1" can be the first of a series as well as an edit of "Smith".
        proven = bool(picture.camera_names) or names.stem(picture.record.made_from) == senior.stem
        return proven and not senior.has_edit_name
    if picture.looks_made_from(senior) or picture.is_smaller_than(senior):
        return True
    return picture.record.kind != senior.record.kind and not picture.stems.isdisjoint(senior.stems)


def _agree(one: Metadata, other: Metadata) -> bool:
    """Whether nothing that both files state tells them apart."""
    if one.taken is not None and other.taken is not None:
        both_exact = one.subsecond and other.subsecond
        if one.taken // 1 != other.taken // 1 or (both_exact and abs(one.taken - other.taken) > 0.0095):
            return False
    stated = (
        (one.model.casefold(), other.model.casefold()),
        (one.serial, other.serial),
        (one.internal_serial, other.internal_serial),
    )
    return all(mine == theirs for mine, theirs in stated if mine and theirs)


def _join_by_instant(leads: list[_Picture]) -> list[_Picture]:
    """Joins renamed files to the capture of their instant, if it has just one. Returns those left to lead."""
    instants = defaultdict(list)
    for lead in leads:
        if lead.record.subsecond and lead.record.model and not lead.is_composite:
            instants[lead.record.model, lead.record.taken].append(lead)
    joined = set()
    for first, *others in instants.values():
        originals = [other for other in others if not other.looks_made_from(first)]
        if originals:
            # Two originals are two frames of a burst, unless each is a different one of RAW, DNG and JPEG.
            ranks = [each.rank for each in (first, *first.followers, *originals) if not each.derived]
            if len(set(ranks)) < len(ranks) or not all(_may_be_renamed(other, first) for other in originals):
                continue
        for other in others:
            if _may_be_renamed(other, first):
                other.join(first)
                joined.add(other)
    return [lead for lead in leads if lead not in joined]


def _may_be_renamed(picture: _Picture, lead: _Picture) -> bool:
    mine, theirs = picture.record, lead.record
    if mine.light is not None and theirs.light is not None and abs(mine.light - theirs.light) > 0.2:
        return False
    other_frame = picture.camera_names and lead.camera_names and picture.camera_names.isdisjoint(lead.camera_names)
    return not other_frame and picture.agrees_with(lead)


def _photo(lead: _Picture) -> FileGroup:
    pictures = [lead, *sorted(lead.followers, key=_Picture.seniority)]
    sources = sorted(pictures, key=_decoding_order)
    return FileGroup(
        files=tuple(path for picture in pictures for path in picture.paths),
        sources=tuple(path for picture in sources for path in picture.paths),
        digests=tuple(picture.record.digest for picture in sources),
        record=lead.record,
        exported=any(picture.derived for picture in pictures),
    )


def _decoding_order(picture: _Picture) -> tuple[bool, bool]:
    """The camera's JPEG is the quickest, and is the same whether or not its RAW has arrived."""
    record = picture.record
    return picture.derived, not (record.kind == "jpeg" and max(record.width, record.height) >= WORKING_EDGE)
