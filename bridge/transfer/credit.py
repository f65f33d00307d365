"""Creator and copyright in the sidecars of photos that came from a card."""

from collections.abc import Sequence
from pathlib import Path

from bridge.library import Failure, Session
from bridge.photos.scan import present
from bridge.pipeline.scan import gather
from bridge.pipeline.write import annotate


def write_credit(session: Session, paths: Sequence[Path], creator: str, copyright: str) -> list[Failure]:
    """For these files' photos, culled or not. It is the photographer's own text, so undo leaves it."""
    captures, failures = gather(session, present(paths))
    told = {one.id: {"creator": creator, "copyright": copyright} for one in captures}
    return failures + [failure for outcome in annotate(session, captures, told) for failure in outcome.failures]
