"""Decisions that came with a folder from another computer or home."""

from collections.abc import Sequence

from bridge.pipeline.session import Session
from bridge.store.photos import Capture


def restore(session: Session, shoot: str, captures: Sequence[Capture], dry_run: bool = False) -> None:
    """Format 1 sidecars carry no quota, stacks or best frames."""
