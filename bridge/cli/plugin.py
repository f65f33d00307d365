"""`cullbridge plugin install`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.output import say
from bridge.editors.install import install as install_plugin
from bridge.editors.presence import Editor

app = typer.Typer(no_args_is_help=True)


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
    folder = install_plugin(editor, to)
    say(f"Installed in {folder}")
    if editor is Editor.DARKTABLE:
        if (folder.parents[1] / "data.db.lock").exists():  # it writes its settings over ours as it closes
            say("darktable seems to be open. If the panel does not appear, close darktable and run this again.")
        say('Restart darktable, and open the "cullbridge" panel on the right of the lighttable.')
    elif to is None and sys.platform in ("win32", "darwin"):
        say("Restart Lightroom Classic. The commands are under Library > Plug-in Extras.")
    else:
        say("In Lightroom Classic, add that folder under File > Plug-in Manager.")
