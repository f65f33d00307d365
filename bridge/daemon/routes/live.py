"""Tethering: the folder and its camera, the shutter, and the newest frames with what to do about each."""

from pathlib import Path
from typing import Any

from flask import Blueprint, abort
from flask.blueprints import BlueprintSetupState
from pydantic import Field

from bridge.capture import bursts
from bridge.capture.advice import advice, needs_another
from bridge.capture.camera import require_gphoto2
from bridge.capture.tether import MAX_BURST
from bridge.capture.tokens import SLIDESHOW, UPLOAD, scoped_token
from bridge.daemon.context import API, AbsolutePath, Body, body, daemon, rows
from bridge.daemon.guard import token_name
from bridge.errors import CullbridgeError

blueprint = Blueprint("live", __name__, url_prefix=API)
FRAMES_SHOWN = 30


class Tethered(Body):
    path: AbsolutePath
    camera: bool = True


class Trigger(Body):
    frames: int = Field(default=1, ge=1, le=MAX_BURST)


@blueprint.record_once
def admit_tokens(state: BlueprintSetupState) -> None:
    """Those derived from an earlier token of the owner's stop working."""
    service = state.app.extensions["daemon"]
    tokens = service.store.documents("token")
    tokens.delete(*tokens.all())
    for scope in (UPLOAD, SLIDESHOW):
        tokens.put(token_name(scoped_token(service.address.token, scope)), {"scope": scope})


@blueprint.get("/live")
def live() -> dict:
    folder = daemon().studio.folder
    if folder is None:
        return {"folder": None, "camera": None, "photos": [], "failures": []}
    entries = daemon().store.photos.latest(folder, FRAMES_SHOWN)
    failures = daemon().intake.failures.copy()
    return {
        "folder": str(folder),
        "camera": _camera(),
        "photos": [
            row | {"advice": advice(entry.verdict), "again": needs_another(entry.verdict)}
            for entry, row in zip(entries, rows(entries), strict=True)
            if entry.verdict
        ],
        "failures": [
            {"path": path, "error": cause} for path, cause in failures.items() if Path(path).is_relative_to(folder)
        ][-FRAMES_SHOWN:],
    }


@blueprint.post("/live")
def start() -> dict:
    asked = body(Tethered)
    if asked.camera:
        require_gphoto2()
    daemon().studio.open(Path(asked.path).resolve(), asked.camera)
    daemon().tend()
    return live()


@blueprint.post("/live/release")
def release() -> dict:
    daemon().studio.release_camera()
    return live()


@blueprint.post("/live/trigger")
def trigger() -> tuple[dict, int]:
    frames = body(Trigger).frames
    tether = daemon().studio.tether or abort(409, "No camera is tethered. Run `cullbridge tether DIR`.")
    burst = bursts.new_name() if frames > 1 else ""  # single frames are stacked by what they show
    try:
        tether.shoot(frames, burst)
    except CullbridgeError as error:
        abort(409, str(error))
    return {"burst": burst}, 202


def _camera() -> dict[str, Any]:
    tether = daemon().studio.tether
    if tether is None:
        return {"state": "hot folder", "name": "", "message": "", "can_trigger": False}
    connected, name, message = tether.status
    return {
        "state": "connected" if connected else "waiting",
        "name": name,
        "message": message,
        "can_trigger": connected,
    }
