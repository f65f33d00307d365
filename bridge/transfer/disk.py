"""A folder that receives copies: what it holds already, and which names are free in it."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.names import folded
from bridge.sidecars.disk.files import sweep
from bridge.transfer.blocks import head_of


def split_name(name: str) -> tuple[str, str]:
    """The part that the files of one photo share, and the rest: IMG_1 and .CR3.xmp."""
    stem, ending = os.path.splitext(name)
    inner_stem, inner_ending = os.path.splitext(stem)
    if inner_ending.lower() in PHOTO_SUFFIXES and ending.lower() not in PHOTO_SUFFIXES:
        return inner_stem, inner_ending + ending
    return stem, ending


class Disk:
    """Threads may share one. A stem is a path from `root` without its ending."""

    def __init__(self, root: Path, subfolders: bool = True) -> None:
        self.root = root
        self.trouble = ""  # why it takes no more files
        self.files: list[Path] = []  # those that it held at the start
        self._stems: set[str] = set()
        self._unread: dict[int, list[Path]] = defaultdict(list)  # by size; read once a file of that size is sought
        self._by_head: dict[tuple[int, int], list[Path]] = defaultdict(list)
        self._changed: set[Path] = set()
        self._lock = threading.Lock()
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if subfolders and not name.startswith("."))
            sweep(folder, names)
            for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                self._stems.add(folded(self.stem_of(path)))
                with suppress(OSError):
                    if path.is_file() and not path.is_symlink():  # a link may lead to the card itself
                        self._unread[path.stat().st_size].append(path)
                        self.files.append(path)
        self._sizes = set(self._unread)

    def stem_of(self, path: Path) -> str:
        return (path.parent.relative_to(self.root) / split_name(path.name)[0]).as_posix()

    def is_free(self, stem: str) -> bool:
        """Editors pair files by name, so a name with any ending counts, even that of a sidecar left behind."""
        return folded(stem) not in self._stems

    def reserve(self, stem: str) -> None:
        self._stems.add(folded(stem))

    def has_size(self, size: int) -> bool:
        return size in self._sizes

    def alike(self, size: int, head: int) -> list[Path]:
        """The files that have this size and begin the same."""
        with self._lock:
            for path in self._unread.pop(size, []):
                with suppress(OSError), path.open("rb") as file:
                    self._by_head[size, head_of(file)].append(path)
            return list(self._by_head.get((size, head), []))

    def add(self, path: Path, size: int, head: int) -> None:
        with self._lock:
            self._by_head[size, head].append(path)
            self._changed.update(folder for folder in path.parents if folder.is_relative_to(self.root))

    def make_folders(self, path: Path) -> None:
        """Never the root: if its drive was unplugged, that would put the files on another."""
        for folder in reversed(path.relative_to(self.root).parents[:-1]):
            (self.root / folder).mkdir(exist_ok=True)

    def changed_folders(self) -> Iterable[Path]:
        with self._lock:
            return list(self._changed)
