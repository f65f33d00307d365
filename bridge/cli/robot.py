"""`cullbridge robot`."""

import io
import signal
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Annotated

import cv2
import typer

from bridge.capture import bursts
from bridge.capture.camera import require_gphoto2
from bridge.capture.saving import made_folder, save_new
from bridge.capture.tether import Tether
from bridge.capture.tokens import UPLOAD, scoped_token
from bridge.cli.attach import attached
from bridge.cli.options import AsJson
from bridge.cli.output import print_row, say
from bridge.daemon import instance
from bridge.errors import CullbridgeError
from bridge.inference import runtime, weights
from bridge.library import resolved
from bridge.robot import lookout
from bridge.robot.controller import Controller
from bridge.robot.drive import drive
from bridge.robot.outbox import Destination, Outbox
from bridge.robot.settings import RobotSettings, checked
from bridge.settings import load
from bridge.words import counted

_SECONDS_BEHIND = 1.5

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="Where bursts go, and wait while the daemon is away.")]


@app.command()
def simulate(
    folder: Folder,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="It makes the course and the people.")] = 0,
    faces: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Portraits for the people to wear.")] = None,
    as_json: AsJson = False,
) -> None:
    """Drive one lap in a simulator, cull the bursts, and draw the route."""
    if not (find_spec("mujoco") and find_spec("skimage")):
        raise CullbridgeError("for the simulator, install Cullbridge with the extra `robot`")
    from bridge.robot.simulation import figures
    from bridge.robot.simulation.chart import chart
    from bridge.robot.simulation.round import Round

    settings, folder = _prepare(folder, figures.WEIGHTS)
    heads, numbers = figures.heads(resolved([faces])[0] if faces else None), count(1)
    with attached(0, None) as (_, wait):
        _local_daemon(folder)  # a refusal should come before the lap
        lap = Round(seed, settings, heads, lambda: wait(0))
        outbox = Outbox(folder, lambda: _local_daemon(folder), _tell)

        def shoot(burst: str) -> None:
            save_new(io.BytesIO(lap.still()), outbox.folder_for(burst) / f"SIM_{next(numbers):04}.jpg")

        def tell(doing: str) -> None:
            outbox.send()
            if as_json:
                print_row({"seconds": round(lap.seconds, 1), "doing": doing})
            else:
                say(f"{lap.seconds:6.1f} s  {doing}")

        try:
            drive(Controller(settings), lap, shoot, tell)
        finally:
            unsent = _close(outbox)
    summary = lap.summary()
    words = ", ".join(counted(int(summary[f"{noun}s"]), noun) for noun in ("lap", "collision", "burst"))
    picture = save_new(io.BytesIO(chart(lap, f"Seed {seed}: {words}")), folder / f"route-{seed}.svg")
    if as_json:
        print_row({"seed": seed, "picture": str(picture)} | summary)
    else:
        say(f"{words}. The route is drawn in {picture}")
    raise typer.Exit(1 if unsent or summary["collisions"] or not summary["laps"] else 0)


@app.command()
def run(
    folder: Folder,
    remappings: Annotated[list[str] | None, typer.Argument(metavar="[FROM:=TO...]", help="ROS remappings.")] = None,
    daemon: Annotated[str | None, typer.Option(metavar="URL", help="Upload here, and not to this computer.")] = None,
    token: Annotated[str, typer.Option(envvar="CULLBRIDGE_TOKEN", help="That daemon's upload token.")] = "",
    camera: Annotated[bool, typer.Option(help="Shoot with the tethered camera, or only try the course.")] = True,
) -> None:
    """Drive a real robot, as a ROS 1 node."""
    from bridge.robot.ros1 import Ros1Body

    if daemon and not (daemon.startswith(("http://", "https://")) and token.isascii() and token.isalnum()):
        raise CullbridgeError("--daemon needs the URL and the upload token that `cullbridge tether` prints")
    if wrong := [word for word in remappings or [] if ":=" not in word]:
        raise CullbridgeError(f"{wrong[0]} is not a remapping such as odom:=/RosAria/pose")
    if camera:
        require_gphoto2()
    settings, folder = _prepare(folder, lookout.WEIGHTS)
    body = Ros1Body(remappings or [])
    for name in ("SIGTERM", "SIGHUP"):  # as Ctrl-C, so that a kill or a dropped terminal stops the wheels too
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with ExitStack() as stack:
        outbox = Outbox(folder, lambda: Destination(daemon, token) if daemon else _local_daemon(folder), _tell)
        stack.callback(_close, outbox)
        tether = None
        if camera:
            tether = Tether(
                lambda burst: outbox.folder_for(burst or bursts.new_name()),
                lambda *_: outbox.send(),
                lambda status: _tell(status.message or f"{status.model} is connected"),
            )
            stack.callback(tether.close)

        def shoot(burst: str) -> None:
            # A camera that falls further behind would shoot when the robot has driven on.
            if tether and len(tether.shooting) < _SECONDS_BEHIND * settings.burst_rate:
                with suppress(CullbridgeError):  # the tether has said what is wrong with the camera
                    tether.shoot(1, burst)

        drive(Controller(settings), body, shoot, _tell)


def _prepare(folder: Path, models: tuple[str, ...]) -> tuple[RobotSettings, Path]:
    """Models are loaded now, and not in a step with the wheels turning."""
    settings, folder = checked(load().robot), made_folder(folder)
    cv2.setNumThreads(0)
    weights.ensure(models)
    for name in models:
        runtime.load(name)
    return settings, folder


def _local_daemon(folder: Path) -> Destination:
    address = instance.running()
    if address is None:
        raise CullbridgeError("no daemon runs on this computer; start `cullbridge serve`")
    address.call("live", {"path": str(folder), "camera": False})
    return Destination(address.url, scoped_token(address.token, UPLOAD))


def _close(outbox: Outbox) -> int:
    if unsent := outbox.close():
        _tell(f"still queued: {counted(unsent, 'file')}, which the next run with this folder sends")
    return unsent


def _tell(line: str) -> None:
    say(line, error=True)
