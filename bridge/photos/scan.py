"""Find the photos under some folders, by name alone."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bridge.photos.formats import OTHER_PICTURE_SUFFIXES, PHOTO_SUFFIXES
from bridge.photos.names import folded

# Thumbnails, caches and bins that systems, file servers and editors keep among the photos.
_SKIPPED_FOLDERS = frozenset(
    {"@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin", "__macosx"}
    | {"captureone", "lost+found", "system volume information", "thmbnl"}
    | {"darktable_exported", "untitled export"}  # where darktable and Lightroom put exports unless told otherwise
)
_SKIPPED_BUNDLES = (".lrdata", ".lrcat-data", ".lrlibrary", ".photoslibrary", ".aplibrary", ".cocatalog")
EXPORT_MARKER = ".cullbridge-export"  # a file that our export leaves in its folder
_SUFFIXES, _OTHER_SUFFIXES = tuple(PHOTO_SUFFIXES), tuple(OTHER_PICTURE_SUFFIXES)


class PhotoFile(NamedTuple):
    path: Path
    size: int
    mtime_ns: int


@dataclass
class Scan:
    files: list[PhotoFile] = field(default_factory=list)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)
    left_out: list[Path] = field(default_factory=list)  # pictures of kinds that we do not read


def scan(roots: Iterable[Path]) -> Scan:
    """Every photo under `roots`, in order of path."""
    folders = list(walk(roots))
    by_name = {str(found.path): found for folder in folders for found in folder.files}
    unreadable = [one for folder in folders for one in folder.unreadable]
    left_out = sorted({path for folder in folders for path in folder.left_out})
    return Scan([by_name[name] for name in sorted(by_name)], unreadable, left_out)


def walk(roots: Iterable[Path]) -> Iterator[Scan]:
    """A folder at a time. A root may be a single file. Links are followed, but not twice."""
    visited: set[str] = set()
    pending = sorted(roots, reverse=True)
    linked: list[Path] = []
    # Links come last, so that a folder is known by its real name when it has both.
    while pending or linked:
        path, result = (pending or linked).pop(), Scan()
        real = os.path.realpath(path)
        if real in visited:
            continue
        visited.add(real)
        try:
            if not path.is_file():
                for entry in _list_folder(path, result):
                    (linked if entry.is_symlink() else pending).append(path / entry.name)
            elif _is_photo_name(path.name):
                result.files.append(_found(path, path.stat()))
            elif _is_photo_name(path.name, _OTHER_SUFFIXES):
                result.left_out.append(path)
        except OSError as error:
            result.unreadable.append((path, _cause(error)))
        yield result


def present(paths: Iterable[Path]) -> list[PhotoFile]:
    """Those of these files that exist."""
    files = []
    for path in paths:
        with suppress(OSError, ValueError):
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                files.append(_found(path, status))
    return files


def true_path(path: Path) -> Path:
    """Without links, and spelled as the disk has it: macOS also finds a name in another letter case or accent form."""
    anchor, *names = path.expanduser().resolve().parts
    true = Path(anchor)
    for name in names:
        with suppress(OSError):
            if (true / name).exists() and name not in (listed := os.listdir(true)):
                name = next((other for other in listed if folded(other) == folded(name)), name)
        true /= name
    return true


def is_photo(path: Path, root: Path) -> bool:
    """Whether a scan of `root` would list a file with this path."""
    if not path.is_relative_to(root):
        return False
    folders = (root / folder for folder in path.relative_to(root).parents[:-1])
    return _is_photo_name(path.name) and not any(map(_is_skipped_folder, folders))


def _list_folder(folder: Path, result: Scan) -> list[os.DirEntry[str]]:
    """Adds the folder's photos to `result`, and returns its subfolders."""
    subfolders = []
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                if entry.is_dir():
                    if not _is_skipped_folder(folder / entry.name):
                        subfolders.append(entry)
                elif _is_photo_name(entry.name):
                    status = entry.stat()
                    if entry.is_file():  # opening a pipe would wait for ever
                        result.files.append(_found(folder / entry.name, status))
                elif _is_photo_name(entry.name, _OTHER_SUFFIXES):
                    result.left_out.append(folder / entry.name)
            except OSError as error:
                if _is_photo_name(entry.name):
                    result.unreadable.append((folder / entry.name, _cause(error)))
    return sorted(subfolders, key=lambda entry: entry.name)


def _found(path: Path, status: os.stat_result) -> PhotoFile:
    return PhotoFile(path, status.st_size, status.st_mtime_ns)


def _cause(error: OSError) -> str:
    return f"it cannot be read: {error.strerror}"


def _is_photo_name(name: str, suffixes: tuple[str, ...] = _SUFFIXES) -> bool:
    return name.lower().endswith(suffixes) and not name.startswith(".")


def _is_skipped_folder(folder: Path) -> bool:
    name = folder.name.lower()
    by_name = name.startswith(".") or name in _SKIPPED_FOLDERS or name.endswith(_SKIPPED_BUNDLES)
    return by_name or os.path.lexists(folder / EXPORT_MARKER)
