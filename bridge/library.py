"""The one way into Cullbridge, for the command line, the daemon and your own programs. See docs/python.md."""

# ruff: noqa: F401
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridge.pipeline import identities
from bridge.pipeline.analyse import Analyser, bare_shot, saved_thumbnail
from bridge.pipeline.annotate import read_names, write_credit, write_names
from bridge.pipeline.arrivals import add_files
from bridge.pipeline.clocks import read_fixes
from bridge.pipeline.cull import cull, cull_shoots, quota_of, rejudge, set_quota
from bridge.pipeline.judging import culling_digest
from bridge.pipeline.lookup import explain, follow, scene_features, stacked_shots, with_namesakes
from bridge.pipeline.options import CullOptions, Keep
from bridge.pipeline.overview import Overview, coverage
from bridge.pipeline.reconcile import adopt, catch_up, depart, not_ignored, relocate, revisit
from bridge.pipeline.restack import Restacked, choose_leader, clear_leaders, merge_stacks, restore_stacks, split_stack
from bridge.pipeline.rows import photo_row, result_row
from bridge.pipeline.scan import file_state, gather, read_records, resolved
from bridge.pipeline.session import Failure, Session, Stage, open_session
from bridge.pipeline.shoot_edits import fix_clock, merge_shoots, rename_shoot, split_shoot, unfix_clock
from bridge.pipeline.shoot_names import shoot_names
from bridge.pipeline.shoot_notices import (
    MOST_LISTED,
    CameraSpan,
    clock_notices,
    duration,
    estimated_offsets,
    likely_pair,
    why_several,
)
from bridge.pipeline.shoots import into_shoots, named_shoots
from bridge.pipeline.stable_ids import fingerprint
from bridge.pipeline.tally import Tally
from bridge.pipeline.undo import undo
from bridge.pipeline.write import PHOTOS_A_TURN, Outcome, carry_out, mark, outcome, write_sidecars
from bridge.sidecars.marks import Marks
from bridge.store.photos import Capture, Photo

if TYPE_CHECKING:
    from bridge.taste.learn import Lesson


def learn(session: Session, name: str, sources: Sequence[Path] = (), **options: Any) -> "Lesson":
    """Learn a taste profile from rated folders and catalogs. `options` are those of `bridge.taste.learn.learn`."""
    from bridge.taste import learn  # it brings SciPy, which would slow the start of every verb

    return learn.learn(session, name, sources, **options)
