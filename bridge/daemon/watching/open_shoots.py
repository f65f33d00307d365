"""Shoots that are open on the review page. Marks saved to them show there, even if their folders are not watched."""

import os
import threading
from pathlib import Path

from bridge.store.store import Store

SHOOTS_KEPT = 3
_FOLDERS_APART = 4  # a shoot in more folders is watched through the one that holds them all


class OpenShoots:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._shoots: list[str] = []  # the one asked for last is last
        self._lock = threading.Lock()
        self._folders: tuple[object, set[Path]] = None, set()

    def add(self, shoot: str) -> None:
        with self._lock:
            self._shoots = [*(other for other in self._shoots if other != shoot), shoot][-SHOOTS_KEPT:]

    def folders(self) -> set[Path]:
        """Looked up again only after a change."""
        shoots = set(self._shoots)
        if (basis := (shoots, self._store.photos.cursor())) != self._folders[0]:
            self._folders = basis, {folder for shoot in shoots for folder in self._holding(shoot)}
        return self._folders[1]

    def _holding(self, shoot: str) -> list[Path]:
        folders = self._store.photos.folders_of(shoot)
        if len(folders) > _FOLDERS_APART and len({os.path.splitdrive(folder)[0] for folder in folders}) == 1:
            return [Path(os.path.commonpath(folders))]
        return list(map(Path, folders))
