"""`cullbridge tether`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.capture.camera import require_gphoto2
from bridge.capture.saving import made_folder
from bridge.capture.tether import MAX_BURST
from bridge.cli.attach import attached, say_guest_links
from bridge.cli.options import Listen, Port
from bridge.cli.output import say
from bridge.daemon import instance
from bridge.daemon.instance import Address
from bridge.errors import CullbridgeError

_SECONDS_A_LOOK = 0.25


def run(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="Where new frames go.")] = None,
    camera: Annotated[
        bool, typer.Option(help="Drive a camera. Without, DIR takes frames from other programs, and uploads.")
    ] = sys.platform != "win32",
    port: Port = None,
    listen: Listen = None,
    shoot: Annotated[
        int | None, typer.Option(min=1, max=MAX_BURST, metavar="N", help="Have the tethered camera shoot; then exit.")
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Let go of the tethered camera; then exit.")] = False,
) -> None:
    """Save and cull each frame as it is shot, and say at once which to shoot again."""
    if shoot or stop:
        address = instance.running()
        if address is None:
            raise CullbridgeError("no camera is tethered; run `cullbridge tether DIR` first")
        address.call(*(("live/trigger", {"frames": shoot}) if shoot else ("live/release", {})))
        return
    if folder is None:
        raise CullbridgeError("name the folder for new frames: cullbridge tether DIR")
    if camera:
        try:
            require_gphoto2()
        except CullbridgeError as error:
            raise CullbridgeError(f"{error}; with --no-camera, DIR is a hot folder for another program") from None
    folder = made_folder(folder)
    with attached(port, listen) as (address, wait):
        live = address.call("live", {"path": str(folder), "camera": camera})
        try:
            _introduce(address, folder, listen)
            _follow(address, wait, live)
        finally:
            with suppress(CullbridgeError):  # the daemon has gone, and the camera with it
                if camera:
                    address.call("live/release", {})


def _introduce(address: Address, folder: Path, listen: str | None) -> None:
    say(f"New frames go to {folder}")
    say(f"Live view: {address.page}&view=live")
    say_guest_links(address, listen)
    say("Ctrl-C stops.")


def _follow(address: Address, wait: Callable[[float], bool], live: dict[str, Any]) -> None:
    """A line for each new frame and each change of the camera, until `wait` says to stop."""
    said = {key for key in _news(live) if key[0] != "camera"}
    while True:
        news = _news(live)
        for key, line in news.items():
            if key not in said:
                say(line)
        said = {key for key in said if key[0] == "photo"} | set(news)
        if wait(_SECONDS_A_LOOK):
            return
        live = address.call("live")


def _news(live: dict[str, Any]) -> dict[tuple[str, str], str]:
    news = {}
    if (camera := live["camera"]) and (camera["name"] or camera["message"]):
        line = f"{camera['name']} is connected. {camera['message']}".strip() if camera["name"] else camera["message"]
        news["camera", line] = line
    elif camera is None:
        news["camera", ""] = "The folder was removed, so nothing is tethered any more."
    for photo in reversed(live["photos"]):
        bucket = "spare" if photo["spare"] else photo["bucket"]
        news["photo", photo["id"]] = f"{bucket:6}  {os.path.basename(photo['path'])}: {photo['advice']}"
    for failure in live["failures"]:
        news["failure", failure["path"]] = f"{failure['path']}: {failure['error']}"
    return news
