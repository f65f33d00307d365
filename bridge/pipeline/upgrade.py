"""Sidecars of release 0.2 hold our critique, and editors copy it into exports. This converts them unasked."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bridge.photos.scan import PhotoFile, walk
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Session, Stage
from bridge.pipeline.write import PHOTOS_A_TURN, Outcome, identities, outcome, write_sidecars
from bridge.sidecars.reading import Reader
from bridge.sidecars.writer import Writer
from bridge.sidecars.xmp import format1
from bridge.store.photos import Capture, Photo


def convert_sidecars(session: Session, root: Path) -> Iterator[Outcome]:
    """Each keeps its verdict, and nothing is analysed. Once a folder has been converted whole, it is not read again."""
    converted, whole = session.store.documents("converted"), root.is_dir()
    if converted.get(ascii(str(root))):
        return
    for folder in walk([root]):
        session.progress(Stage.READING, 0, 0)
        whole &= not folder.unreadable
        for done in _convert(session, folder.files):
            whole &= not done.failures
            yield done
    if whole and root.is_dir():
        converted.put(ascii(str(root)), True)


def _convert(session: Session, files: list[PhotoFile]) -> Iterator[Outcome]:
    reader = Reader(session.settings.sidecars)
    captures, _ = gather(session, [file for file in files if reader.has_format1([file.path])])
    stored = {id: photo for id, photo in session.store.photos.get(one.id for one in captures).items() if photo.verdict}
    here = {one.id for one in captures if one.id in stored and set(one.files) <= set(stored[one.id].capture.files)}
    yield from write_sidecars(session, [stored[id] for id in here])
    others = [capture for capture in captures if capture.id not in here]
    for start in range(0, len(others), PHOTOS_A_TURN):
        session.progress(Stage.WRITING, start, len(others))
        yield from _convert_unknown(session, reader, others[start : start + PHOTOS_A_TURN])


def _convert_unknown(session: Session, reader: Reader, captures: list[Capture]) -> list[Outcome]:
    """These were culled elsewhere, or are copies. Their verdicts go to the folder's file, and not to the store."""
    done, lines = [], []
    with session.store.turn_to_write(), Writer(session.settings.with_sidecars(embed=False).sidecars) as writer:
        # A cull may have converted them meanwhile.
        photos = [
            Photo(one, "", reader.format1_verdict(one.files)) for one in captures if reader.has_format1(one.files)
        ]
        known = identities(session.store, writer, photos)
        for photo in (photo for photo in photos if photo.id in known):
            files, verdict = photo.capture.files, photo.verdict and replace(photo.verdict, photo=photo.id)
            plan = writer.apply(writer.plan(files, verdict, None, identity=known[photo.id]))
            lines.append(writer.lists.lines_after(plan, quota=bool(verdict and format1.had_quota(verdict))))
            done.append(outcome(photo, plan))
        writer.lists.write(lines, {})
    return done
