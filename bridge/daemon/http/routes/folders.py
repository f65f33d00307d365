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


@blueprint.get("/folders")
def folders() -> dict:
    service = daemon()
    watches = list(service.watches.values())
    return {
        "folders": [
            {
                "path": str(folder.path),
                "state": next((w.state for w in watches if folder.path.is_relative_to(w.root)), "added"),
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


@blueprint.post("/folders/remove")
def remove() -> dict:
    path = Path(body(Named).path)
    if not (daemon().folders.remove(path) or daemon().folders.remove(true_path(path))):
        abort(404, f"{path} is not one of the folders that were added.")
    daemon().tend()
    return folders()
