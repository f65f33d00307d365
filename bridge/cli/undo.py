"""`cullbridge undo`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.output import say
from bridge.cli.progress import shown_session
from bridge.cli.report import Report
from bridge.library import resolved, undo


def run(folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Folders that were culled.")]) -> None:
    """Take back every star, label and field that Cullbridge wrote and you have not changed."""
    roots = resolved(folders)
    with shown_session() as session:
        report = Report(session.settings.sidecars)
        report.take(undo(session, roots))
    for line in report.tally.undo_summary():
        say(line)
    raise typer.Exit(report.status)
