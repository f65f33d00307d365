"""`cullbridge plugin install`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.output import say
from bridge.editors.install import install as install_plugin

app = typer.Typer(no_args_is_help=True)


class Editor(StrEnum):
    LIGHTROOM = "lightroom"
    DARKTABLE = "darktable"


@app.callback()
def plugin() -> None:
    """The plugins for Lightroom Classic and darktable."""


@app.command()
def install(
    editor: Annotated[Editor, typer.Argument(case_sensitive=False)],
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="darktable's configuration folder, or the folder for Lightroom's plug-ins."),
    ] = None,
) -> None:
    """Install or update the plugin. Run it again after moving or updating Cullbridge."""
    say(f"Installed in {install_plugin(editor, to)}")
    if editor is Editor.DARKTABLE:
        say('Restart darktable, and open the "cullbridge" panel on the right of the lighttable.')
    elif to is None and sys.platform in ("win32", "darwin"):
        say("Restart Lightroom Classic. The commands are under Library > Plug-in Extras.")
    else:
        say("In Lightroom Classic, add that folder under File > Plug-in Manager.")
