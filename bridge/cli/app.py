"""Run the verb that was asked for, and turn known failures into one line."""

import gc
import io
import logging
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from bridge.cli.output import printed, say
from bridge.errors import CullbridgeError
from bridge.store.errors import Rebuilt, describe

# Each verb is a module here with either a function `run` or, for a verb with verbs of its own, a Typer `app`.
VERBS = {
    "ingest": "Copy cards to a folder and a backup, check each copy, and cull.",
    "cull": "Sort a shoot into keep, maybe and reject, and write sidecars.",
    "explain": "Say why a photo got its verdict.",
    "find": "Find the photos that match some words.",
    "people": "Find who is in a shoot, and who has no keeper.",
    "export": "Copy the keepers, or a client's list, to another folder.",
    "undo": "Take back what culling wrote in a folder.",
    "learn": "Learn your taste from your ratings and corrections.",
    "serve": "Watch folders, and serve the review page and the editors' plugins.",
    "plugin": "Install the plugin for Lightroom Classic or darktable.",
    "tether": "Save and cull frames from a camera, a hot folder or a robot.",
    "select": "Choose a varied set of the best pictures.",
    "robot": "Drive the robot photographer, or simulate it.",
    "topics": "Find what an archive is about, and its rare photos.",
    "doctor": "Check that everything Cullbridge needs is there.",
}


def run(arguments: Sequence[str]) -> int:
    """The exit status: 0 done, 1 done but some files failed, 2 could not start or go on."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack the letters of a file's name
    gc.set_threshold(50_000)  # a shoot is many small objects without cycles, and sweeping them took a fifth of a rerun
    logging.basicConfig(format="%(message)s")
    try:
        printed.clear()
        for last_try in (False, True):
            try:
                # Typer itself ends quietly on Ctrl-C.
                _app(arguments[0] if arguments else "")(list(arguments), prog_name="cullbridge")
            except Rebuilt:
                if last_try:
                    raise
    except SystemExit as ending:
        return int(ending.code or 0)
    except (CullbridgeError, OSError, sqlite3.Error) as error:
        say(f"cullbridge: {describe(error)}", error=True)
        return 2
    return 0


def _app(asked: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_cullbridge)
    for verb, summary in VERBS.items():
        module = import_module(f"bridge.cli.{verb}") if verb == asked else None
        if module and hasattr(module, "app"):
            app.add_typer(module.app, name=verb, help=summary)
        else:
            app.command(verb, short_help=summary)(module.run if module else lambda: None)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"cullbridge {version('cullbridge')}")
        raise typer.Exit


def _cullbridge(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """The first pass of a photo cull, on your own computer. Your photos are never changed, moved or deleted."""
