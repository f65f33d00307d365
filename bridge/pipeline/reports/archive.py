"""All the photos under some folders, for those who only read. It is quickest where nothing is new since the cull."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.photos.scan import walk
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.cull import cull_shoots
from bridge.pipeline.options import CullOptions
from bridge.pipeline.scan import unchanged
from bridge.pipeline.session import Failure, Session, unreadable
from bridge.pipeline.shoots import batches
from bridge.pipeline.shoots.membership import named_shoots
from bridge.pipeline.write import Outcome
from bridge.store.photos import Capture
from bridge.store.store import Store

_MOST_BAD_FILES = 100  # more files than this without a verdict are taken for new photos


def analysed(session: Session, roots: Sequence[Path]) -> Iterator[tuple[list[Capture], list[Failure]]]:
    """A few whole shoots at a time. A time that was corrected in an editor may count only after the next cull."""
    analyser = Analyser(session)
    if (failures := _bad_files(session, roots)) is None:
        yield from analyser.parts(roots)
        return
    for captures in _culled(session.store, roots):
        captures, failed = analyser.analyse(captures)
        yield captures, failures + failed
        failures = []


def preview(session: Session, roots: Sequence[Path]) -> Iterator[Outcome | Failure]:
    """What a cull would give, with nothing stored or written."""
    for captures, failures in analysed(session, roots):
        yield from failures
        yield from cull_shoots(session, named_shoots(session, captures), CullOptions(dry_run=True))


def _bad_files(session: Session, roots: Sequence[Path]) -> list[Failure] | None:
    """None unless all the other files are exactly those of the photos that were culled there."""
    store, others, failures = session.store, [], []
    found = 0  # a sum of hashes, since a set of the paths would grow with the library
    for folder in walk(roots):
        culled = {known.path: known.photo for _, known in unchanged(store, folder.files) if known.photo}
        found += sum(map(hash, culled.items()))
        others += [file for file in folder.files if str(file.path) not in culled]
        failures += unreadable(folder)
        if len(others) > _MOST_BAD_FILES:
            return None
    stored = (hash((path, one.id)) for part in _culled(store, roots) for one in part for path in one.files)
    if not found or found != sum(stored):
        return None
    new, failed = Analyser(session).files(others)
    return None if new else failures + failed


def _culled(store: Store, roots: Sequence[Path]) -> Iterator[list[Capture]]:
    here = {id for root in roots for id in store.photos.ids_under(root)}
    shoots = sorted(store.photos.shoots(roots), key=lambda shoot: shoot.start or 0)
    for part in batches.packed(shoots, lambda shoot: shoot.keep + shoot.maybe + shoot.reject):
        captures = (capture for shoot in part for capture in store.photos.captures_in(shoot.id))
        yield sorted((capture for capture in captures if capture.id in here), key=lambda capture: capture.path)
