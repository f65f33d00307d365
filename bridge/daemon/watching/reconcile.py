"""Keeping the store true to folders that change: files that leave, sidecars that others save, time spent away."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bridge.library import Outcome, Session, Stage, follow, write_sidecars
from bridge.photos.scan import present, walk
from bridge.sidecars.names import photo_stem
from bridge.store.corrections import photo_state
from bridge.store.photos import Photo

PHOTOS_AT_ONCE = 500


def depart(session: Session, paths: Iterable[Path]) -> set[Path]:
    """These files or folders are no longer there. Gives the files that their photos still have."""
    store, ids = session.store, set()
    for path in paths:
        store.ignored.vacate(path)
        ids |= store.files.photos_under(path)
    left = {
        photo.id: {Path(file) for file in photo.capture.files if os.path.exists(file)}
        for photo in store.photos.get(ids).values()
        if photo.verdict and not photo.gone
    }
    store.photos.mark_gone(id for id, files in left.items() if not files)
    return set().union(*left.values())


def revisit(session: Session, files: Iterable[Path]) -> list[Outcome]:
    """Take in the marks that someone saved to these sidecars or photos. Our own writes cost a `stat`."""
    # A sidecar that has gone is not written again now: its photo may be about to follow it.
    there = (path if path.suffix.lower() == ".xmp" else Path(f"{path}.xmp") for path in files if path.exists())
    stems = {os.path.join(path.parent, path.name[: len(photo_stem(path))]) for path in there}
    ids = {id for stem in stems for id in session.store.files.photos_named(stem)}
    photos = session.store.photos.get(ids).values()
    return write_sidecars(session, [photo for photo in photos if _is_there(photo) and photo_state(photo).culled])


def catch_up(session: Session, root: Path, changed: Callable[[Path], None]) -> Iterator[Outcome]:
    """Reports each file that is new, `changed` or missing since we last looked, and checks the sidecars of the rest."""
    store, ignored = session.store, session.store.ignored.under(root)
    files = (file for folder in walk([root]) for file in folder.files)
    found = {str(file.path): (file.size, file.mtime_ns) for file in files if str(file.path) not in ignored}
    ids = store.photos.ids_under(root)
    known: set[str] = set()
    for start in range(0, len(ids), PHOTOS_AT_ONCE):
        session.progress(Stage.READING, start, len(ids))
        photos = store.photos.get(ids[start : start + PHOTOS_AT_ONCE]).values()
        paths = [path for photo in photos for path in photo.capture.files]
        alike = [file for file in store.files.at(paths) if file.photo and found.get(file.path) == file.stamp]
        same = {file.path for file in alike} - store.files.mistakable(alike)
        known |= same
        for path in (path for path in paths if path not in found and not os.path.exists(path)):
            changed(Path(path))
        # A cull that was stopped may have judged files that are still left alone, and it is not ours to finish.
        asked = (one for one in photos if photo_state(one).culled or ignored.isdisjoint(one.capture.files))
        unchanged = (one for one in asked if all(path in same or path not in found for path in one.capture.files))
        yield from write_sidecars(session, list(filter(_is_there, unchanged)))
    for path in (path for path in found if path not in known):
        changed(Path(path))


def adopt(session: Session, paths: Sequence[Path]) -> list[Outcome]:
    """Files that an editor copied, renamed or converted join their photos and get sidecars. Others are left alone."""
    store, followed = session.store, follow(session, paths)
    before = {photo.id: photo for photo in followed.values()}
    photos = dict(before)
    for known in store.files.at(followed):
        photo = photos[followed[known.path].id]
        capture = photo.capture
        files = [*(file for file in capture.files if file != known.path and os.path.exists(file)), known.path]
        if known.path not in capture.files:
            capture = replace(capture, files=files, sources=[*capture.sources, [known.path, known.record.content]])
        photos[photo.id] = replace(photo, capture=capture, gone=False)
    with store.transaction():
        store.photos.put([photo for photo in photos.values() if photo != before[photo.id]])
        store.files.assign({path: photo.id for path, photo in followed.items()})
        store.ignored.release(followed)
    return write_sidecars(session, list(photos.values()))


def relocate(session: Session, old: Path, new: Path) -> bool:
    """A folder has been renamed or moved. Its photos get their new paths, and no sidecar is written.

    False if the new folder holds none of the files that are known from the old one.
    """
    store, ids = session.store, sorted(session.store.files.photos_under(old))
    found = False

    def moved(path: str) -> str:
        return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path

    for start in range(0, len(ids), PHOTOS_AT_ONCE):
        session.progress(Stage.READING, start, len(ids))
        photos = [
            replace(
                photo,
                capture=replace(
                    capture,
                    files=list(dict.fromkeys(map(moved, capture.files))),
                    sources=[[moved(path), digest] for path, digest in capture.sources],
                ),
            )
            for photo in store.photos.get(ids[start : start + PHOTOS_AT_ONCE]).values()
            if photo.verdict and (capture := photo.capture)
        ]
        paths = (Path(path) for photo in photos for path in photo.capture.files)
        there = follow(session, (path for path in paths if path.is_relative_to(new)))
        same = {
            path: one.id for one in photos for path in one.capture.files if path in there and there[path].id == one.id
        }
        ids_found = set(same.values())
        with store.transaction():
            now = store.photos.get(ids_found)
            store.photos.put([replace(now[one.id], capture=one.capture) for one in photos if one.id in ids_found])
            store.files.assign(same)
        found |= bool(same)
    waiting = {Path(moved(str(path))): (size, time) for path, size, time in store.ignored.sample(old, PHOTOS_AT_ONCE)}
    return found or any(waiting[file.path] == (file.size, file.mtime_ns) for file in present(waiting))


def _is_there(photo: Photo) -> bool:
    return photo.verdict is not None and all(map(os.path.exists, photo.capture.files))
