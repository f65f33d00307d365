"""Folders that are no longer where they were: followed if they were renamed, or else located by the photographer."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from bridge.daemon.folders import Folder, Folders, outermost
from bridge.daemon.watching import reconcile
from bridge.daemon.watching.intake import Intake
from bridge.daemon.watching.renames import inode, renamed
from bridge.errors import CullbridgeError
from bridge.library import Session
from bridge.store.store import Store

SECONDS_AWAY = 1.5  # before a folder is looked for; a backup program may put it straight back


def is_mislaid(folder: Folder) -> bool:
    """Whether it has gone from a drive that is still there."""
    return folder.inode != 0 and not folder.path.exists() and folder.path.parent.is_dir()


class LostFolders:
    def __init__(self, folders: Folders, intake: Intake, store: Store) -> None:
        self._folders, self._intake, self._store = folders, intake, store
        self._shown: dict[Path, int | None] = {}  # with their inodes
        self._searched: set[Path] = set()  # since they went

    def look(self, shown: Collection[Path] | None = None) -> None:
        """At every added folder or, given the folders of the open shoots, at those and the watched ones."""
        if shown is not None:
            self._shown = {folder: inode(folder) or self._shown.get(folder) for folder in shown}
        inodes = self._shown.copy()
        for folder in self._folders.all():
            if shown is None or folder.watch or any(inner.is_relative_to(folder.path) for inner in shown):
                now = inode(folder.path)
                inodes[folder.path] = folder.inode if now is None else now
                if now not in (None, folder.inode):
                    self._folders.put(replace(folder, inode=now))
                elif not folder.watch and is_mislaid(folder) and not self._store.photos.any_under(folder.path):
                    self._folders.remove(folder.path)  # its photos have been culled under another name
        lost = {path: number for path, number in inodes.items() if number and not path.exists()}
        unsearched, self._searched = lost.keys() - self._searched, lost.keys() | (self._searched - inodes.keys())
        for old in unsearched.intersection(outermost(lost)):
            follow = partial(self._follow, old, lost[old], time.monotonic() + SECONDS_AWAY)
            self._intake.jobs.submit("follow", follow, background=True)

    def look_in(self, new: Path) -> None:
        """A folder that is being added may be a lost one."""
        for folder in filter(is_mislaid, self._folders.all() if new.is_dir() else ()):
            with self._intake.urgent() as session:
                if reconcile.relocate(session, folder.path, new):
                    self._move(folder.path, new)

    def locate(self, old: Path, new: Path) -> None:
        with self._intake.urgent() as session:
            if not reconcile.relocate(session, old, new) and self._store.photos.any_under(old):
                raise CullbridgeError(f"{new} holds none of the photos that were in {old}")
        self._move(old, new)

    def _follow(self, old: Path, number: int, due: float, session: Session, _: object) -> str:
        time.sleep(max(0, due - time.monotonic()))
        if old.exists() or not (new := renamed(old, number)) or not reconcile.relocate(session, old, new):
            return f"{old} was not found under another name."
        self._move(old, new, is_same=True)
        return f"{old} is now {new}."

    def _move(self, old: Path, new: Path, is_same: bool = False) -> None:
        """Unless it is the very same folder, what else it holds was there before the watch, and is left alone."""
        self._store.ignored.move(old, new)
        for root in (root for root in self._folders.roots(watched=True) if root.is_relative_to(old)):
            take_stock = self._store.ignored.add_baseline if is_same else self._folders.take_stock
            take_stock(new / root.relative_to(old))
        self._folders.move(old, new)
        self._folders.add_culled([new])
