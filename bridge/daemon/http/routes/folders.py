"""The folders that the user has added."""

from pathlib import Path

from flask import Blueprint, abort

from bridge.daemon.http.context import API, AbsolutePath, Body, body, daemon
from bridge.photos.scan import true_path

blueprint = Blueprint("folders", __name__, url_prefix=API)


class Named(Body):
    path: AbsolutePath


class Added(Named):
    live: bool = False


class Moved(Named):
    to: AbsolutePath


@blueprint.get("/folders")
def folders() -> dict:
    service = daemon()
    service.lost.look()
    return {
        "folders": [
            {
                "path": str(folder.path),
                "state": service.state_of(folder),
                "live": folder.live,
                "waiting": service.store.ignored.count(folder.path),
            }
            for folder in service.folders.all()
        ]
    }


@blueprint.post("/folders")
def add() -> dict:
    added = body(Added)
    path = true_path(Path(added.path))
    daemon().watch(path, added.live)
    return folders() | {"path": str(path)}


@blueprint.post("/folders/locate")
def locate() -> dict:
    moved = body(Moved)
    old, new = Path(moved.path), true_path(Path(moved.to))
    if not daemon().folders.root_of(old):
        abort(404, f"{old} is not one of the folders that were added.")
    if old.exists() or not new.is_dir():
        abort(400, f"{old} is still there." if old.exists() else f"{new} is not a folder.")
    daemon().lost.locate(old, new)
    daemon().tend()
    return folders() | {"path": str(new)}


@blueprint.post("/folders/remove")
def remove() -> dict:
    path = Path(body(Named).path)
    if not (daemon().folders.remove(path) or daemon().folders.remove(true_path(path))):
        abort(404, f"{path} is not one of the folders that were added.")
    daemon().tend()
    return folders()
