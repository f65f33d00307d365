"""The folders that the user has added. The daemon shows photos from these and from nowhere else."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bridge.daemon.watching.renames import inode
from bridge.errors import CullbridgeError
from bridge.photos.scan import walk
from bridge.store.store import Store


@dataclass(frozen=True)
class Folder:
    path: Path
    watch: bool = True  # or else it was only culled on request
    live: bool = False  # what arrives here comes straight from a camera
    inode: int | None = None  # to find it again after a rename


class Folders:
    def __init__(self, store: Store) -> None:
        self._store, self._documents = store, store.documents("folder")

    def all(self) -> list[Folder]:
        return [Folder(**body | {"path": Path(body["path"])}) for body in self._documents.all().values()]

    def roots(self, watched: bool = False) -> list[Path]:
        """Those that lie in no other."""
        bodies = self._documents.all().values()
        return list(_outermost(tuple(body["path"] for body in bodies if body["watch"] or not watched)))

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots() if path.is_relative_to(root)), None)

    def prefixes(self) -> tuple[str, ...]:
        """For `str.startswith`, which is quick enough for thousands of paths."""
        return tuple(os.path.join(root, "") for root in self.roots())

    def add(self, path: Path, watch: bool = True, live: bool = False) -> None:
        """Adding never takes anything away from a folder that is there already."""
        if not path.is_dir():
            raise CullbridgeError(f"{path} is not a folder")
        holders = [folder for folder in self.all() if path.is_relative_to(folder.path)]
        if any(folder.watch >= watch and folder.live >= live for folder in holders):
            return
        if watch:
            self.take_stock(path, self.roots(watched=True))
        same = next((folder for folder in holders if folder.path == path), Folder(path, False))
        self.put(Folder(path, watch or same.watch, live or same.live, inode(path)))

    def put(self, folder: Folder) -> None:
        self._documents.put(ascii(str(folder.path)), vars(folder) | {"path": str(folder.path)})

    def move(self, old: Path, new: Path) -> None:
        """Also those that lie in it."""
        folders = {folder.path: folder for folder in self.all()}
        with self._store.transaction():
            for folder in (folder for folder in folders.values() if folder.path.is_relative_to(old)):
                same = folders.get(path := new / folder.path.relative_to(old), folder)
                self.remove(folder.path)
                self.put(Folder(path, folder.watch or same.watch, folder.live or same.live, inode(path)))

    def add_culled(self, paths: Iterable[Path]) -> None:
        """To ask for a cull of folders or files is to add their folders, unwatched."""
        for folder in sorted({path if path.is_dir() else path.parent for path in paths}):
            self.add(folder, watch=False)

    def remove(self, path: Path) -> bool:
        """Its verdicts and sidecars stay."""
        known = self._documents.get(ascii(str(path))) is not None
        self._documents.delete(ascii(str(path)))
        return known

    def take_stock(self, root: Path, watched_already: Iterable[Path] = ()) -> None:
        """Spare what is there now and was never culled: its ratings may exist only in an editor's catalog."""
        skipped = tuple(os.path.join(folder, "") for folder in watched_already)
        for folder in walk([root]):
            files = [file for file in folder.files if not str(file.path).startswith(skipped)]
            culled = self._store.files.photo_ids(file.path for file in files)
            self._store.ignored.add(file for file in files if str(file.path) not in culled)
        self._store.ignored.add_baseline(root)


def outermost(folders: Iterable[Path]) -> list[Path]:
    paths = set(folders)
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


@lru_cache(maxsize=2)
def _outermost(folders: tuple[str, ...]) -> list[Path]:
    """Remembered, since every request asks, and years of culls add hundreds of folders."""
    return outermost(map(Path, folders))
