"""The review page's own files. They are the same for everyone, so they need no token."""

from pathlib import Path

from flask import Blueprint, Response, abort, send_from_directory

from bridge.daemon.http.guard import PUBLIC, allow

blueprint = Blueprint("page", __name__)

FOLDER = Path(__file__).parents[2] / "static"
# Not left to `mimetypes`: on Windows it asks the registry, which can call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


@blueprint.get("/", defaults={"name": "index.html"})
@blueprint.get("/slideshow", defaults={"name": "slideshow.html"})
@allow(PUBLIC)
def page(name: str) -> Response:
    return static(name)


@blueprint.get("/static/<path:name>")
@allow(PUBLIC)
def static(name: str) -> Response:
    response = send_from_directory(FOLDER, name, mimetype=_TYPES.get(Path(name).suffix) or abort(404))
    response.headers["Content-Security-Policy"] = _POLICY
    return response
