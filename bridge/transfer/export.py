"""Copy chosen photos to a folder, each with all its files and sidecars. Nothing is overwritten, moved or deleted."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bridge.capture.saving import made_folder
from bridge.library import Failure, Session, Stage
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.names import folded
from bridge.photos.scan import EXPORT_MARKER, present
from bridge.sidecars.embedded.read import read_inside
from bridge.sidecars.xmp import format1
from bridge.sidecars.xmp.editing import for_export
from bridge.store.photos import Capture
from bridge.transfer.copying import Copier, CopyState, Group, SourceFile
from bridge.transfer.disk import Disk, split_name
from bridge.words import counted

# Sidecars of Adobe's programs, darktable, RawTherapee, DxO and Apple, and a camera's sound notes.
_COMPANIONS = (".xmp", ".acr", ".pp3", ".dop", ".aae", ".wav")
_THREADS = 4


@dataclass
class Exported:
    folder: Path
    copies: dict[str, list[Path]] = field(default_factory=dict)  # by photo id, of those that arrived whole
    states: Counter[CopyState] = field(default_factory=Counter)  # of the files
    failures: list[Failure] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        copied, there = self.states[CopyState.COPIED], self.states[CopyState.PRESENT]
        how = f"{counted(copied, 'file')} copied" + (f", {there:,} there already" if there else "")
        yield f"Exported {counted(len(self.copies), 'photo')} to {self.folder} ({how})."
        if changed := self.states[CopyState.CHANGED]:
            yield f"Left as they are: {counted(changed, 'sidecar')} that the folder has in another version."
        if self.failures:
            yield f"{counted(len(self.failures), 'file')} could not be exported."


def export(session: Session, captures: Sequence[Capture], to: Path, culled: Iterable[Path] = ()) -> Exported:
    """Repeating it copies only what is missing. Equal names from two folders become NAME and NAME-2.

    A new folder within one that is `culled` is marked, so that later culls write no verdicts there.
    """
    disk = Disk(made_folder(to), subfolders=False)
    if not os.listdir(disk.root) and any(root in disk.root.parents for root in culled):
        (disk.root / EXPORT_MARKER).touch()
    done, copier, listing = Exported(disk.root), Copier([disk]), cache(_by_stem)

    def copy(groups: list[Group]) -> None:
        for group in groups:
            copier.copy(group)

    groups, places = {}, Counter[str]()
    for capture in captures:
        groups[capture.id] = [_group(files, listing) for files in _files(capture, disk.root)]
        for group in groups[capture.id]:
            places[folded(group.stem)] += 1
            group.number = places[folded(group.stem)]
    pool = ThreadPoolExecutor(_THREADS, "export")
    try:
        for number, _ in enumerate(pool.map(copy, groups.values()), 1):
            session.progress(Stage.COPYING, number, len(groups))
    finally:
        pool.shutdown(cancel_futures=True)
        copier.flush()
    for capture in captures:
        copies = {source.path: source.copies[disk] for group in groups[capture.id] for source in group.sources}
        done.states.update(one.state for one in copies.values())
        failures = [Failure(str(path), one.cause) for path, one in copies.items() if one.state is CopyState.FAILED]
        done.failures += failures if copies else [Failure(capture.path, "it is no longer there")]
        if copies and not failures:
            done.copies[capture.id] = [one.path for one in copies.values() if one.path]
    return done


def _files(capture: Capture, to: Path) -> list[list[SourceFile]]:
    """By name, since an edit has its own. Of identical copies, such as a backup or an earlier export, only one."""
    contents, seen, by_stem = {source[0]: source[1] for source in capture.sources}, set[object](), defaultdict(list)
    for path, size, mtime_ns in sorted(present(map(Path, capture.files)), key=lambda file: file.path.parent == to):
        name, content = folded(path.name), (contents.get(str(path), path), path.suffix.lower())
        if seen.isdisjoint((name, content)):
            by_stem[folded(path.stem)].append(SourceFile(path, size, mtime_ns, rewrite=_cleaner(path)))
        seen |= {name, content}
    return list(by_stem.values())


def _cleaner(photo: Path) -> Callable[[bytes], bytes] | None:
    """Release 0.2 put its critique inside photos under --embed, and editors put it into their exports."""
    with suppress(OSError):  # the copying reports it
        if format1.holds_critique(read_inside(str(photo)).packet):
            return format1.without_critique
    return None


def _group(photos: list[SourceFile], listing: Callable[[Path], dict[str, list[Path]]]) -> Group:
    endings = {photo.ending.lower() for photo in photos}
    wanted = (*_COMPANIONS, ".mov") if ".heic" in endings else _COMPANIONS  # a Live Photo's moving half
    sources = {photo.ending.lower(): photo for photo in photos}
    for photo in photos:
        for path, size, mtime_ns in present(listing(photo.path.parent)[folded(photo.path.stem)]):
            ending = split_name(path.name)[1].lower()
            of_another = (owner := os.path.splitext(ending)[0]) in PHOTO_SUFFIXES and owner not in endings
            if ending.endswith(wanted) and not of_another:
                rewrite = for_export if ending.endswith(".xmp") else None
                sources.setdefault(ending, SourceFile(path, size, mtime_ns, rewrite=rewrite))
    return Group(list(sources.values()), photos[0].path.stem)


def _by_stem(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for name in sorted(os.listdir(folder)):
        files[folded(split_name(name)[0])].append(folder / name)
    return files
