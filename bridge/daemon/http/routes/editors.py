"""What only the editors' plugins ask for."""

import os
from pathlib import Path
from typing import Literal

from flask import Blueprint
from pydantic import Field

from bridge.daemon.http.context import API, MAX_PHOTOS, AbsolutePath, Body, body, daemon, shown
from bridge.editors import presence
from bridge.editors.aliases import aliases
from bridge.photos.scan import true_path

blueprint = Blueprint("editors", __name__, url_prefix=f"{API}/editors")


class HelloBody(Body):
    editor: presence.Editor
    version: str = Field(default="", max_length=100)
    folders: list[AbsolutePath] = Field(default=[], max_length=MAX_PHOTOS)


class FilesBody(Body):
    folder: AbsolutePath
    buckets: set[Literal["keep", "maybe", "spare", "reject"]]


@blueprint.post("/hello")
def hello() -> dict:
    plugin = body(HelloBody)
    presence.note_heard(plugin.editor, plugin.version)
    return {"aliases": [{"real": real, "known": known} for real, known in aliases(plugin.folders)]}


@blueprint.post("/files")
def files() -> dict:
    """The files to import from a folder. The photographer's own marks count first."""
    wanted, store, settings = body(FilesBody), daemon().store, daemon().session.settings.sidecars
    folder = true_path(Path(wanted.folder))
    inside = os.path.join(folder, "")
    photos = shown(store.photos.each(store.files.photos_under(folder)))
    chosen = (photo for photo in photos if photo.placement(settings).name in wanted.buckets)
    found = [file for photo in chosen for file in photo.capture.files if file.startswith(inside)]
    return {"folder": str(folder), "files": sorted(found)}
