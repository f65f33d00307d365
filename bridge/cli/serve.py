"""`cullbridge serve`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.attach import say_guest_links
from bridge.cli.options import Listen, Port
from bridge.cli.output import say
from bridge.daemon import instance
from bridge.errors import CullbridgeError
from bridge.words import counted

SECONDS_TO_WAIT = 30


def run(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="DIR", help="Folders to watch, from now on.")] = None,
    port: Port = None,
    listen: Listen = None,
    at_login: Annotated[
        bool | None, typer.Option("--at-login/--no-at-login", help="Start at every login, or no longer; then exit.")
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the daemon that is running.")] = False,
) -> None:
    """Watch folders and cull what arrives, and serve the review page and the editors' plugins."""
    from bridge.library import resolved

    roots = resolved(folders or [])
    if stop:
        _stop()
    elif at_login is not None:
        _set_at_login(at_login, roots)
    else:
        try:
            _serve(roots, port, listen)
        except instance.AlreadyRunning:
            if listen:
                raise CullbridgeError(
                    "the daemon is running; for --listen, first stop it with `serve --stop`"
                ) from None
            _hand_over(roots)


def _serve(roots: list[Path], port: int | None, listen: str | None) -> None:
    from bridge.daemon.server import serving
    from bridge.settings import load

    with serving(load(), roots, port, listen) as daemon:
        for root in daemon.folders.roots(watched=True):
            say(f"Watching {root}")
            if waiting := daemon.store.ignored.count(root):
                say(f"  {counted(waiting, 'file')} from before will be culled when you ask: on the page, or by `cull`.")
        say(f"Review page: {daemon.address.page}")
        if listen:
            say_guest_links(daemon.address, listen)
        say("Ctrl-C stops the daemon.")
        daemon.wait()


def _hand_over(roots: list[Path]) -> None:
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while not (address := instance.running()):
        if time.monotonic() > deadline:
            raise CullbridgeError("another daemon is starting or stopping; try again")
        time.sleep(0.1)
    say("The daemon is running already.")
    for root in roots:
        address.call("folders", {"path": str(root)})
        say(f"Watching {root}")
    say(f"Review page: {address.page}")


def _stop() -> None:
    if not (address := instance.running()):
        say("The daemon is not running.")
        return
    address.call("stop", {})
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while instance.running():
        if time.monotonic() > deadline:
            raise CullbridgeError("the daemon has not stopped yet")
        time.sleep(0.1)
    say("The daemon has stopped.")


def _set_at_login(wanted: bool, roots: list[Path]) -> None:
    from bridge.daemon import login
    from bridge.daemon.folders import Folders
    from bridge.store.store import Store

    with Store() as store:
        for root in roots:
            Folders(store).add(root)
    if wanted:
        say(f"The daemon will start at your next login: {login.install()}")
    else:
        login.remove()
        say("The daemon will no longer start at login.")
