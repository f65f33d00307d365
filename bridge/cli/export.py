"""`cullbridge export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import AsJson, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.daemon.folders import Folders
from bridge.errors import CullbridgeError
from bridge.library import resolved
from bridge.photos.scan import true_path
from bridge.transfer.choice import Wanted, choose
from bridge.transfer.export import export
from bridge.transfer.name_list import MAX_LENGTH, decoded
from bridge.words import counted


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to export from, with its subfolders.")],
    to: Annotated[Path, typer.Option(metavar="DIR", help="The folder to copy to. It is made if need be.")],
    bucket: Annotated[
        list[Wanted] | None,
        typer.Option(case_sensitive=False, help="Photos in this bucket; give it again for more. [default: keep]"),
    ] = None,
    stars: Annotated[int | None, typer.Option(min=0, max=5, metavar="N", help="Photos with N stars or more.")] = None,
    names: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Photos named in this list or CSV file; - reads standard input.")
    ] = None,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Copy the keepers, or a client's choice, with their sidecars. Nothing is overwritten, moved or deleted."""
    (root,) = resolved([folder])
    if true_path(to) == root:
        raise CullbridgeError("export to another folder than the one that the photos are in")
    listed = None if names is None else _read(names)
    with shown_session(workers=workers) as session:
        choice = choose(session, root, bucket or (), stars, listed)
        culled = [root, *Folders(session.store).roots()]
        done = export(session, choice.captures, to, culled) if choice.captures else None
    failures = choice.failures + (done.failures if done else [])
    if as_json:
        for capture in choice.captures:
            if done and capture.id in done.copies:
                print_row({"path": capture.path, "copies": list(map(str, done.copies[capture.id]))})
        for name in choice.matches.missing:
            print_row({"path": name, "error": "no photo has this name"})
    print_failures(failures, as_json)
    for line in [*(done.lines() if done else ["No photo was chosen, so none was exported."]), *choice.matches.lines()]:
        say(line, error=as_json)
    if choice.unculled:
        say(f"No stars went with {counted(choice.unculled, 'photo')} that you have not culled yet.", error=as_json)
    raise typer.Exit(1 if failures or choice.matches.missing else 0)


def _read(names: Path) -> str:
    with sys.stdin.buffer if str(names) == "-" else names.expanduser().open("rb") as file:
        return decoded(file.read(4 * MAX_LENGTH + 8))
