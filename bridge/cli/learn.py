"""`cullbridge learn`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import Workers
from bridge.cli.output import say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.library import resolved
from bridge.taste.learn import learn

_ADVICE = "If your marks mean something else, say so once with --keep and --drop."


def run(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Rated folders, a Lightroom .lrcat or darktable's library.db. Without any, those of last time.",
        ),
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="The profile to make or replace.")] = None,
    keep: Annotated[
        str | None, typer.Option(metavar="MARKS", help="What marks a keeper, such as 1+ or pick,green. Remembered.")
    ] = None,
    drop: Annotated[
        str | None, typer.Option(metavar="MARKS", help="What marks a photo passed over, such as reject,unrated.")
    ] = None,
    workers: Workers = None,
) -> None:
    """Learn your taste from photos that you rated, and from your corrections to earlier culls."""
    roots = resolved(sources or [])
    with shown_session(workers=workers) as session:
        name = session.settings.profile if profile is None else profile
        lesson = learn(session, name, roots, keep=keep, drop=drop, say=say, advice=_ADVICE)
    print_failures(lesson.failures)
    raise typer.Exit(1 if lesson.failures else 0)
