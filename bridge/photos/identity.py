"""Which files are one capture. Joining two captures would hide one of them, so any doubt keeps files apart."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bridge.photos import names
from bridge.photos.formats import WORKING_EDGE
from bridge.photos.record import Record

RAW, DNG, CAMERA_PICTURE, EXPORT = range(4)

_SMALLER = 0.8  # of the pixels; a RAW declares a few more than its JPEG has
_MAX_NAMESAKES = 16  # more pictures than this with one name and one second cannot be told apart


@dataclass(frozen=True)
class Photo:
    files: tuple[Path, ...]  # the lead first; every one of them gets the verdict
    sources: tuple[Path, ...]  # the same files, in the order in which to try decoding them
    digests: tuple[str, ...]  # of the sources, without repeats
    record: Record  # the lead's
    exported: bool  # an editor has made a file from it

    @property
    def path(self) -> Path:
        return self.files[0]


class _Picture:
    """Files with the same image data."""

    def __init__(self, paths: list[Path], records: Mapping[Path, Record]) -> None:
        if len(paths) > 1:
            paths.sort(key=lambda p: (records[p].taken is None, names.copy_signs(p), len(p.parts), len(p.name), str(p)))
        self.paths = paths
        self.record = record = records[paths[0]]
        self.stem = names.stem(paths[0].name)
        self.has_edit_name = names.unedited(self.stem) != self.stem
        rendered = EXPORT if record.edited or self.has_edit_name else CAMERA_PICTURE
        self.rank = {"raw": RAW, "dng": DNG}.get(record.kind, rendered)
        self.pixels = record.width * record.height
        self.derived = False  # made from another picture of the same photo
        self.followers: list[_Picture] = []

    def seniority(self) -> tuple:
        return self.rank, self.has_edit_name, -self.pixels, self.record.kind != "jpeg", str(self.paths[0])

    @cached_property
    def stems(self) -> set[str]:
        stems = {names.unedited(names.stem(path.name)) for path in self.paths}
        return stems | {names.unedited(names.stem(self.record.made_from))} if self.record.made_from else stems

    @cached_property
    def camera_names(self) -> set[str]:
        return set().union(*map(names.camera_names, self.stems))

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


def group(records: Mapping[Path, Record]) -> list[Photo]:
    """The photos that these files make, in order of path."""
    copies = defaultdict(list)
    for path, record in records.items():
        copies[record.digest].append(path)
    pictures = sorted((_Picture(paths, records) for paths in copies.values()), key=_Picture.seniority)
    leads = _join_by_instant(_join_by_name(pictures))
    return sorted(map(_photo, leads), key=lambda photo: str(photo.path))


def match_keys(path: Path, record: Record) -> tuple[str, ...]:
    """Files can be one photo only if a chain of shared keys links them, so a store can index these."""
    place = os.fsencode(path.parent / names.unedited(names.stem(path.name)))
    keys = (f"d{record.digest}", f"p{hashlib.blake2b(place, digest_size=12).hexdigest()}")
    return keys if record.taken is None else (*keys, f"t{record.taken // 1:.0f}")


def _join_by_name(pictures: list[_Picture]) -> list[_Picture]:
    """Joins each picture to a senior one with its name, from the same second or folder. Returns those left to lead."""
    leads = []
    seniors: dict[Hashable, list[tuple[_Picture, _Picture]]] = defaultdict(list)
    for picture in pictures:
        places = set(_places(picture))
        matches = [
            (senior, lead)
            for place in places
            if len(seniors[place]) <= _MAX_NAMESAKES
            for senior, lead in seniors[place]
            if _are_namesakes(picture, senior) and picture.agrees_with(lead)
        ]
        choices = {lead for _, lead in matches}
        if len(choices) > 1:
            choices = {lead for senior, lead in matches if senior.paths[0].parent == picture.paths[0].parent}
        lead = choices.pop() if len(choices) == 1 else picture
        if lead is picture:
            leads.append(picture)
        else:
            picture.join(lead)
        for place in places:
            seniors[place].append((picture, lead))
    return leads


def _places(picture: _Picture) -> Iterator[Hashable]:
    for path in picture.paths:
        yield os.path.dirname(path), names.unedited(names.stem(path.name))
    if picture.record.taken is not None:
        for name in picture.stems | picture.camera_names:
            yield picture.record.taken // 1, name


def _are_namesakes(picture: _Picture, senior: _Picture) -> bool:
    if names.is_composite(picture.stem) != names.is_composite(senior.stem):
        return False
    if picture.record.taken is None or senior.record.taken is None:
        # With nothing but the name to go by, a.jpg belongs to a.NEF but not to a.png.
        return senior.rank <= DNG < picture.rank or picture.has_edit_name > senior.has_edit_name
    if picture.looks_made_from(senior) or picture.is_smaller_than(senior):
        return True
    return picture.record.kind != senior.record.kind and not picture.stems.isdisjoint(senior.stems)


def _agree(one: Record, other: Record) -> bool:
    """Whether nothing that both files state tells them apart."""
    if one.taken is not None and other.taken is not None:
        both_exact = one.subsecond and other.subsecond
        if one.taken // 1 != other.taken // 1 or (both_exact and abs(one.taken - other.taken) > 0.0095):
            return False
    stated = ((one.model.casefold(), other.model.casefold()), (one.serial, other.serial))
    return all(mine == theirs for mine, theirs in stated if mine and theirs)


def _join_by_instant(leads: list[_Picture]) -> list[_Picture]:
    """Joins renamed files to the capture of their instant, if it has just one. Returns those left to lead."""
    instants = defaultdict(list)
    for lead in leads:
        if lead.record.subsecond and lead.record.model and not names.is_composite(lead.stem):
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


def _photo(lead: _Picture) -> Photo:
    pictures = [lead, *sorted(lead.followers, key=_Picture.seniority)]
    sources = sorted(pictures, key=_decoding_order)
    return Photo(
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
