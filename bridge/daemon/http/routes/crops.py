"""The crops that beat a photo's whole frame, and each as a download."""

import io
from pathlib import Path

from flask import Blueprint, Response, abort, send_file

from bridge.capture.export import export, export_name
from bridge.capture.slideshow import crops_of
from bridge.daemon.http.context import API, daemon, photo_or_404
from bridge.daemon.http.routes.pictures import drawn
from bridge.daemon.review.pictures import EVERY_PIXEL, decoded

blueprint = Blueprint("crops", __name__, url_prefix=API)


@blueprint.get("/photos/<id>/crops")
def offered(id: str) -> dict:
    photo = photo_or_404(id)
    crops, original = crops_of(daemon().session, photo), Path(photo.capture.path)
    return {
        "crops": [
            {
                "name": crop.name,
                "box": crop.box,
                "gain": round(crop.score - crops.whole, 3),
                "file": export_name(original, crop),
            }
            for crop in crops.offered
        ]
    }


@blueprint.get("/photos/<id>/crops/<int:place>")
def download(id: str, place: int) -> Response:
    photo = photo_or_404(id)
    crops = crops_of(daemon().session, photo).offered
    if place >= len(crops):
        abort(404, "No such crop is offered for this photo.")
    original = Path(photo.capture.path)
    data = drawn(lambda: export(decoded(photo.capture, EVERY_PIXEL), original, crops[place]))
    return send_file(io.BytesIO(data), "image/jpeg", True, export_name(original, crops[place]))
