"""Tethering: the folder and its camera, the shutter, and the newest frames with what to do about each."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Blueprint, abort
from pydantic import Field

from bridge.capture import bursts
from bridge.capture.advice import advise
from bridge.capture.camera import require_gphoto2
from bridge.capture.saving import made_folder
from bridge.capture.tether import MAX_BURST
from bridge.culling.verdict import Bucket
from bridge.daemon.http.context import API, AbsolutePath, Body, body, daemon, rows
from bridge.daemon.jobs import failure_rows
from bridge.daemon.live_capture import trouble_with
from bridge.daemon.review.tiles import Tiles
from bridge.daemon.service import Daemon
from bridge.errors import CullbridgeError

blueprint = Blueprint("live", __name__, url_prefix=API)
FRAMES_SHOWN = 30


class Tethered(Body):
    path: AbsolutePath
    camera: bool = True


class Trigger(Body):
    frames: int = Field(default=1, ge=1, le=MAX_BURST)


@blueprint.get("/live")
def live() -> dict:
    folder = daemon().studio.folder
    if folder is None:
        return {"folder": None, "camera": None, "photos": [], "failures": []}
    failures = [one for one in daemon().intake.failures.copy().items() if Path(one[0]).is_relative_to(folder)]
    return {
        "folder": str(folder),
        "camera": _camera(folder),
        "photos": _frames(daemon(), folder, daemon().store.photos.cursor()),
        "failures": failure_rows(failures[-FRAMES_SHOWN:]),
    }


@blueprint.post("/live")
def start() -> dict:
    asked = body(Tethered)
    if asked.camera:
        require_gphoto2()
    daemon().studio.open(made_folder(Path(asked.path)), asked.camera)
    daemon().tend()
    return live()


@blueprint.post("/live/release")
def release() -> dict:
    daemon().studio.release_camera()
    return live()


@blueprint.post("/live/trigger")
def trigger() -> tuple[dict, int]:
    frames = body(Trigger).frames
    tether = daemon().studio.tether or abort(409, "No camera is tethered.")
    burst = bursts.new_name() if frames > 1 else ""  # single frames are stacked by what they show
    try:
        tether.shoot(frames, burst)
    except CullbridgeError as error:
        abort(409, str(error))
    return {"burst": burst}, 202


@lru_cache(maxsize=1)  # the page asks several times a second
def _frames(service: Daemon, folder: Path, _change: int) -> list[dict[str, Any]]:
    photos, settings = service.store.photos, service.session.settings.sidecars
    tiles, latest = Tiles(settings), photos.latest(folder, FRAMES_SHOWN)
    frames = rows(latest)
    of_bursts = photos.in_stacks(frame["stack"] for frame in frames if frame["burst"])
    with_keeper = {
        one.verdict.stack for one in of_bursts if one.verdict and one.placement(settings).bucket is Bucket.KEEP
    }
    return [
        frame | advise(photo.verdict, frame["stack"] in with_keeper)._asdict() | {"tile": tiles.tile(photo)}
        for photo, frame in zip(latest, frames, strict=True)
        if photo.verdict
    ]


def _camera(folder: Path) -> dict[str, Any]:
    tether, trouble = daemon().studio.tether, trouble_with(folder)
    if tether is None:
        return {"state": "hot folder", "name": "", "message": trouble, "can_trigger": False}
    connected, name, message = tether.status
    return {
        "state": "connected" if connected else "waiting",
        "name": name,
        "message": f"{message} {trouble}".strip(),
        "can_trigger": connected,
    }
