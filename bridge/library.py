"""The one way into Cullbridge, for the command line, the daemon, tethering and your own programs.

It offers verbs, and the types that they take and give. Each verb takes a session first. docs/python.md has them all.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridge.culling.shot import Shot
from bridge.errors import PhotoError
from bridge.pipeline.analyse import Analyser, saved_thumbnail
from bridge.pipeline.changes.arrivals import add_files
from bridge.pipeline.changes.edit import Edit
from bridge.pipeline.changes.marks import mark
from bridge.pipeline.changes.restack import choose_leader, clear_leaders, merge_stacks, split_stack
from bridge.pipeline.cull import cull, rejudge, set_quota
from bridge.pipeline.options import CullOptions, Keep
from bridge.pipeline.reports.archive import analysed, preview
from bridge.pipeline.reports.lookup import explain, follow, with_namesakes
from bridge.pipeline.reports.overview import coverage
from bridge.pipeline.reports.rows import photo_row, result_row
from bridge.pipeline.reports.tally import Tally
from bridge.pipeline.scan import resolved
from bridge.pipeline.session import Failure, Session, Stage, open_session
from bridge.pipeline.shoots import notices
from bridge.pipeline.shoots.edits import fix_clock, merge_shoots, rename_shoot, split_shoot, take_in, unfix_clock
from bridge.pipeline.undo import undo
from bridge.pipeline.upgrade import convert_sidecars
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.sidecars.marks import Marks
from bridge.store.photos import Photo

if TYPE_CHECKING:
    from bridge.taste.learn import Lesson

__all__ = [  # noqa: RUF022
    # Setting up, and what verbs take and give
    "open_session", "warm_up", "resolved", "with_namesakes",
    "Session", "Stage", "CullOptions", "Keep", "Marks", "Outcome", "Failure", "Edit", "Tally",
    # Culling
    "cull", "add_files", "rejudge", "write_sidecars", "take_in", "convert_sidecars", "undo", "learn",
    # The photographer's decisions about photos and stacks, and about shoots
    "mark", "choose_leader", "clear_leaders", "split_stack", "merge_stacks",
    "set_quota", "merge_shoots", "split_shoot", "rename_shoot", "fix_clock", "unfix_clock",
    # Asking, which writes no sidecar
    "explain", "follow", "preview", "analysed", "analyse", "saved_thumbnail", "coverage", "notices",
    "photo_row", "result_row",
]  # fmt: skip


def warm_up(session: Session) -> None:
    """Fetch the weights and start a worker, so that the first photo waits for neither."""
    Analyser(session).warm_up()


def analyse(session: Session, photos: Sequence[Photo], submodels: Iterable[str] | None = None) -> list[Shot]:
    """The photos with the features of a cull's first pass, or of these submodels. It measures only what is lacking."""
    analyser = Analyser(session, submodels)
    captures, failures = analyser.analyse([photo.capture for photo in photos])
    if len(captures) < len(photos):
        raise PhotoError(failures[-1].cause)
    return analyser.shots(captures)


def learn(session: Session, name: str, sources: Sequence[Path] = (), **options: Any) -> "Lesson":
    """Learn a taste profile from rated folders and catalogs. `options` are those of `bridge.taste.learn.learn`."""
    from bridge.taste import learn  # it brings SciPy, which would slow the start of every verb

    return learn.learn(session, name, sources, **options)
