"""Uploads from a robot: a request for each frame, then one that says the burst is complete. Any may be repeated."""

import filecmp
import hashlib
import re
from pathlib import Path

from flask import Blueprint, abort, request
from werkzeug.utils import secure_filename

from bridge.capture import bursts
from bridge.capture.checking import check_whole
from bridge.capture.saving import save_new
from bridge.capture.tokens import UPLOAD
from bridge.daemon.http.context import API, daemon
from bridge.daemon.http.guard import allow
from bridge.daemon.live_capture import trouble_with
from bridge.errors import PhotoError
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.scan import scan

blueprint = Blueprint("bursts", __name__, url_prefix=API)
MAX_NAME = 100
SECONDS_TO_COMPLETE = 60  # after its last frame, a burst counts as complete though its sender never said so


@blueprint.put("/bursts/<burst>/<name>")
@allow(UPLOAD)
def upload(burst: str, name: str) -> dict:
    folder = _folder(burst)
    # Cameras set to Adobe RGB begin a name with an underscore.
    if secure_filename(name) != name.lstrip("_") or len(name) > MAX_NAME:
        abort(400, f"A frame's name is up to {MAX_NAME} letters, digits, dots, hyphens and underscores.")
    if Path(name).suffix.lower() not in PHOTO_SUFFIXES:
        abort(415, "A frame's name must end as a photo's does, such as .jpg or .nef.")
    request.max_content_length = bursts.MAX_BYTES
    if trouble := trouble_with(folder.parent, request.content_length or 0):
        abort(503, trouble)
    folder.mkdir(exist_ok=True)

    def check(new: Path) -> None:
        try:
            daemon().session.executor.submit(check_whole, new).result()
        except PhotoError as error:
            abort(415, f"{name}: {error}")
        present = _frames(folder)
        namesakes = (path for path in present if name in (path.name, re.sub(r"-\d+(?=\.\w+$)", "", path.name)))
        if len(present) >= bursts.MAX_FILES and not any(filecmp.cmp(new, path, shallow=False) for path in namesakes):
            abort(413, f"A burst holds at most {bursts.MAX_FILES} files.")

    # Within a burst, files of one name are one frame.
    path = save_new(request.stream, folder / name, partner=folder / name, check=check)
    daemon().studio.expect_more(burst, SECONDS_TO_COMPLETE)
    daemon().studio.cull([path], burst)
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


@blueprint.post("/bursts/<burst>")
@allow(UPLOAD)
def complete(burst: str) -> dict:
    """It answers once every frame is culled. That also mends a burst that a restart of the daemon interrupted."""
    frames = _frames(_folder(burst)) or abort(404, "No frame of that burst has arrived.")
    daemon().studio.cull(frames, burst).result()
    daemon().studio.expect_more(burst, 0)
    failures = daemon().intake.failures
    return {
        "files": len(frames),
        "failures": [{"name": path.name, "error": cause} for path in frames if (cause := failures.get(str(path)))],
    }


def _folder(burst: str) -> Path:
    if not bursts.NAME.fullmatch(burst):
        abort(400, "A burst's name is up to 64 lower-case letters, digits, hyphens and underscores.")
    root = daemon().studio.folder
    if root is None:
        abort(409, "No folder takes bursts yet. Run `cullbridge tether DIR --no-camera` on the daemon's computer.")
    if not root.is_dir():
        abort(503, trouble_with(root))
    return bursts.folder_of(root, burst)


def _frames(folder: Path) -> list[Path]:
    return [file.path for file in scan([folder]).files]
