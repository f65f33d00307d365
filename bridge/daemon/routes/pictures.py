"""Thumbnails, previews, the 100% view and face close-ups."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from flask import Blueprint, Response, abort, request

from bridge.daemon.context import API, daemon, photo
from bridge.daemon.review import pictures
from bridge.daemon.review.cache import PictureCache
from bridge.errors import PhotoError
from bridge.pipeline.lasting import fingerprint
from bridge.store.photos import Capture

blueprint = Blueprint("pictures", __name__, url_prefix=API)


@blueprint.get("/photos/<id>/<any(thumbnail, preview, full):size>")
def picture(id: str, size: str) -> Response:
    return send_picture(photo(id).capture, size)


@blueprint.get("/photos/<id>/faces")
def faces(id: str) -> Response:
    entry = photo(id)
    if not (entry.verdict and (found := entry.verdict.faces)):
        abort(404, "No face was found in this photo.")
    key = fingerprint(entry.capture.digest, [(face.box, face.pose) for face in found])
    return _send(key, partial(pictures.close_ups, entry.capture, found))


def send_picture(capture: Capture, size: str) -> Response:
    return _send(fingerprint(capture.digest, size), partial(pictures.picture, capture, size), stored=size != "full")


def _send(key: str, make: Callable[[], bytes], stored: bool = True) -> Response:
    def made() -> bytes:
        with daemon().urgent():
            return make()

    if key in request.if_none_match:
        response = Response(status=304)
    else:
        try:
            data = _cache(daemon().store.folder).get(key, made) if stored else made()
        except PhotoError as error:
            abort(409, f"This photo cannot be shown: {error}")
        response = Response(data, mimetype="image/jpeg")
    response.set_etag(key)
    response.headers["Cache-Control"] = "private, no-cache" if stored else "no-store"
    return response


@cache
def _cache(state_folder: Path) -> PictureCache:
    return PictureCache(state_folder / "pictures")
