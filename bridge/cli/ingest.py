"""`cullbridge ingest`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import AsJson, OneShoot, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import Report, print_failures
from bridge.daemon.folders import Folders
from bridge.library import CullOptions, Keep
from bridge.transfer.ingest import Ingest, IngestOptions
from bridge.transfer.report import card_lines

_FAILURES_SHOWN = 5  # a pulled card fails by the thousand


def run(
    cards: Annotated[list[Path], typer.Argument(metavar="CARD", help="Mounted cards, or any folders.")],
    to: Annotated[Path, typer.Option(metavar="DIR", help="The folder to copy to. It is made if need be.")],
    backup: Annotated[Path | None, typer.Option(metavar="DIR", help="A second folder, on another disk.")] = None,
    rename: Annotated[
        str | None,
        typer.Option(
            metavar="TEMPLATE",
            help="New names, from {date}, {time}, {year}, {month}, {day}, {camera}, {sequence}, {job} and {name}.",
        ),
    ] = None,
    job: Annotated[str, typer.Option(metavar="NAME", help="For {job}. [default: the folder's name]")] = "",
    keep: Annotated[str | None, typer.Option(metavar="N|P%|auto", help="Keep this many.")] = None,
    one_shoot: OneShoot = False,
    cull: Annotated[bool, typer.Option(help="Cull the photos while they are copied.")] = True,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Copy cards to a folder and a backup, check every copy, and cull. The cards are only read."""
    culling = CullOptions(keep=None if keep is None else Keep.parse(keep), one_shoot=one_shoot)
    with shown_session(workers=workers) as session:
        options = IngestOptions(backup, rename, job, culling if cull else None, Folders(session.store).roots())
        ingest = Ingest(session, cards, to, options)
        report = Report(session.settings.sidecars, as_json)

        def copied() -> None:
            if cull and all(row["safe"] for row in ingest.rows()):
                say("The copies are verified, and the cards can be taken out. Culling goes on.", error=True)

        try:
            if cull:  # so that the review page shows them
                Folders(session.store).add_culled([ingest.folder])
            report.take(ingest.run(session, report.tally.overview, copied))
            for line in report.tally.summary() if cull else ():
                say(line, error=as_json)
        finally:  # whatever stopped it, the photographer must know which cards are safe
            _report_cards(ingest, as_json)
    raise typer.Exit(report.status or int(not all(row["safe"] for row in ingest.rows())))


def _report_cards(ingest: Ingest, as_json: bool) -> None:
    failures = ingest.failures()
    print_failures(failures[:_FAILURES_SHOWN])
    if len(failures) > _FAILURES_SHOWN:
        say(f"{len(failures) - _FAILURES_SHOWN:,} more files were not copied.", error=True)
    for path, cause in failures if as_json else ():
        print_row({"path": path, "error": cause})
    for row in ingest.rows():
        if as_json:
            print_row(row)
        for line in card_lines(row):
            say(line, error=as_json)
