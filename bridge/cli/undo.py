"""`cullbridge undo`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.output import counted, say
from bridge.cli.progress import shown_session
from bridge.pipeline.gather import resolved
from bridge.pipeline.session import Failure
from bridge.pipeline.undo import undo


def run(folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders that were culled.")]) -> None:
    """Take back every star, label and field that Cullbridge wrote and you have not changed."""
    roots = resolved(folders)
    actions: Counter[str] = Counter()
    failures: list[Failure] = []
    with shown_session() as session:

        def job() -> None:
            failures.clear()
            for result in undo(session, roots):
                if isinstance(result, Failure):
                    failures.append(result)
                else:
                    failures.extend(result.failures)
                    actions.update(change.action for change in result.changes)

        session.store.repairing(job)
    for path, cause in failures:
        say(f"{path}: {cause}", error=True)
    if actions:
        say(f"Removed {counted(actions['remove'], 'sidecar')} and restored {actions['update']:,}.")
    elif not failures:
        say("Nothing here was written by Cullbridge.")
    raise typer.Exit(1 if failures else 0)
