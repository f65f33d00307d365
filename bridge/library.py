"""The one way into Cullbridge, for the command line, the daemon and your own programs. See docs/python.md."""

# ruff: noqa: F401
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridge.pipeline.analyse import Analyser, saved_thumbnail
from bridge.pipeline.changes.arrivals import add_files, not_ignored
from bridge.pipeline.changes.restack import (
    Restacked,
    choose_leader,
    clear_leaders,
    merge_stacks,
    restore_stacks,
    split_stack,
)
from bridge.pipeline.cull import cull, cull_shoots, quota_of, rejudge, set_quota
from bridge.pipeline.options import CullOptions, Keep
from bridge.pipeline.reports.lookup import explain, follow, scene_features, with_namesakes
from bridge.pipeline.reports.overview import Overview, coverage
from bridge.pipeline.reports.rows import photo_row, result_row
from bridge.pipeline.reports.tally import Tally
from bridge.pipeline.scan import gather, read_records, resolved
from bridge.pipeline.session import Failure, Session, Stage, WhileWriting, open_session
from bridge.pipeline.shoots import notices
from bridge.pipeline.shoots.edits import fix_clock, merge_shoots, rename_shoot, split_shoot, unfix_clock
from bridge.pipeline.shoots.membership import named_shoots
from bridge.pipeline.undo import undo
from bridge.pipeline.upgrade import convert_sidecars
from bridge.pipeline.write import Outcome, annotate, mark, write_sidecars
from bridge.sidecars.marks import Marks

if TYPE_CHECKING:
    from bridge.taste.learn import Lesson


def learn(session: Session, name: str, sources: Sequence[Path] = (), **options: Any) -> "Lesson":
    """Learn a taste profile from rated folders and catalogs. `options` are those of `bridge.taste.learn.learn`."""
    from bridge.taste import learn  # it brings SciPy, which would slow the start of every verb

    return learn.learn(session, name, sources, **options)
