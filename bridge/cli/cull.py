"""`cullbridge cull`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import AsJson, Cluster, OneShoot, Workers
from bridge.cli.output import say
from bridge.cli.progress import shown_session
from bridge.cli.report import Report
from bridge.daemon.folders import Folders
from bridge.library import CullOptions, Keep, cull, resolved
from bridge.settings import load
from bridge.sidecars.writer import Writer


class EditorOption(StrEnum):
    LIGHTROOM = "lightroom"
    DARKTABLE = "darktable"
    BOTH = "both"


def run(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Folders to cull, with their subfolders.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the verdicts, and write no sidecar.")] = False,
    as_json: AsJson = False,
    keep: Annotated[
        str | None,
        typer.Option(metavar="N|P%|N/person|auto", help="Keep this many. It holds until you give another, or auto."),
    ] = None,
    editor: Annotated[
        EditorOption | None, typer.Option(case_sensitive=False, help="Write for this editor only.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Judge by a profile from `learn`.")] = None,
    recull: Annotated[bool, typer.Option("--recull", help="Also judge again what you reviewed or edited.")] = False,
    embed: Annotated[bool, typer.Option("--embed", help="Also write inside JPEG, TIFF, DNG and HEIC files.")] = False,
    one_shoot: OneShoot = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Stack similar frames, sort them into keep, maybe and reject, and write sidecars for your editor."""
    settings = load().with_sidecars(embed=True) if embed else load()
    request = CullOptions(
        dry_run, recull, None if keep is None else Keep.parse(keep), profile or "", editor or "", one_shoot
    )
    roots = resolved(folders)
    with Writer(settings.sidecars):  # without ExifTool, --embed fails now and not after the analysis
        pass
    with shown_session(settings, workers, cluster) as session:
        if not dry_run:  # so that the review page shows them
            Folders(session.store).add_culled(roots)
        report = Report(settings.sidecars, as_json, dry_run)
        report.take(cull(session, roots, request, report.tally.overview))
    for line in report.tally.summary(dry_run):
        say(line, error=as_json)
    raise typer.Exit(report.status)
