"""`cullbridge find`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import AsJson, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.library import photo_row, resolved
from bridge.topics.search import find
from bridge.words import counted

_LISTED = 20


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to search, with its subfolders.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help='What the photos show, such as "cutting the cake".')],
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"List the N closest, and not up to {_LISTED} that match.")
    ] = None,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """List the photos that match some English words, best first. No sidecar is written."""
    roots = resolved([folder])
    with shown_session(workers=workers) as session:
        matches, failures = find(session, roots, text, count or _LISTED)
    likely = [match for match in matches if match.likely]
    if not matches:
        say("Found no photos.", error=as_json)
    elif not likely:
        say("No photo clearly matches. These come closest:", error=as_json)
    elif count is None:
        more = " Use --count to list more." if len(likely) == _LISTED else ""
        say(f"Found {counted(len(likely), 'photo')}.{more}", error=as_json)
        matches = likely
    for photo, cosine, _ in matches:
        row = photo_row(photo, session.settings.sidecars)
        if as_json:
            print_row(row | {"match": cosine})
        else:
            say(f"{'spare' if row.get('spare') else row['bucket']:8}{photo.capture.path}")
    print_failures(failures, as_json)
    raise typer.Exit(1 if failures else 0)
