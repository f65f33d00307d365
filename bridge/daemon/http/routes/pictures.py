"""Thumbnails, previews, the 100% view and face close-ups."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from flask import Blueprint, Response, abort, request

from bridge import library
from bridge.code_digest import code_digest
from bridge.daemon.http.context import API, daemon, photo_or_404
from bridge.daemon.review import pictures
from bridge.errors import PhotoError
from bridge.stable_ids import fingerprint
from bridge.store.photos import Capture
from bridge.store.pictures import PictureCache

blueprint = Blueprint("pictures", __name__, url_prefix=API)

# As many as the page asks for at once. Each thread that has decoded a photo holds on to about 100 MB.
_DECODERS = ThreadPoolExecutor(4, "pictures")
# Apart, so that a pass through a wedding's previews does not push out its thumbnails.
_FOLDERS = {"thumbnail": "thumbnails", "preview": "pictures", "faces": "pictures"}
_CACHE_BYTES = 500_000_000  # in each


@blueprint.get("/photos/<id>/<any(thumbnail, preview, full):size>")
def picture(id: str, size: str) -> Response:
    return send_picture(photo_or_404(id).capture, size)


@blueprint.get("/photos/<id>/faces")
def faces(id: str) -> Response:
    photo = photo_or_404(id)
    if not (photo.verdict and (found := photo.verdict.faces)):
        abort(404, "No face was found in this photo.")
    key = fingerprint(photo.capture.digest, [(face.box, face.pose) for face in found])
    return send("faces", key, partial(pictures.close_ups, photo.capture, found))


def send_picture(capture: Capture, size: str) -> Response:
    saved = library.saved_thumbnail(daemon().session, capture) if size == "thumbnail" else None
    return send(size, fingerprint(capture.digest, size), partial(pictures.picture, capture, size), saved)


def drawn(make: Callable[[], bytes]) -> bytes:
    try:
        with daemon().urgent():
            return _DECODERS.submit(make).result()
    except PhotoError as error:
        abort(409, f"This photo cannot be shown: {error}")


def send(kind: str, key: str, make: Callable[[], bytes], saved: bytes | None = None) -> Response:
    stored, key = _FOLDERS.get(kind), fingerprint(key, code_digest(pictures.__name__))
    if key in request.if_none_match:
        response = Response(status=304)
    else:
        data = saved or (_cached(stored, key, make) if stored else drawn(make))
        response = Response(data, mimetype="image/jpeg")
    response.set_etag(key)
    response.headers["Cache-Control"] = "private, no-cache" if stored else "no-store"
    return response


def _cached(folder: str, key: str, make: Callable[[], bytes]) -> bytes:
    kept = _cache(daemon().store.folder / folder)
    if not (data := kept.get(key)):
        kept.put(key, data := drawn(make))
    return data


@cache
def _cache(folder: Path) -> PictureCache:
    return PictureCache(folder, _CACHE_BYTES)
