"""The best picture of each of the last ten bursts. A slideshow token opens these pictures and nothing else."""

from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, Response, abort

from bridge.capture.selection import best_of_each
from bridge.capture.slideshow import crops_of, for_guests
from bridge.capture.tether import MAX_BURST
from bridge.capture.tokens import SLIDESHOW
from bridge.daemon.http.context import API, daemon
from bridge.daemon.http.guard import allow
from bridge.daemon.http.routes.pictures import send_picture
from bridge.daemon.service import Daemon
from bridge.errors import PhotoError
from bridge.store.photos import Photo

blueprint = Blueprint("slideshow", __name__, url_prefix=API)
BURSTS = 10


class Slide(NamedTuple):
    photo: Photo
    crop: list[float] | None


@blueprint.get("/slideshow")
@allow(SLIDESHOW)
def listing() -> dict:
    return {"photos": [{"id": id, "crop": slide.crop} for id, slide in _slides().items()]}


@blueprint.get("/slideshow/<id>")
@allow(SLIDESHOW)
def picture(id: str) -> Response:
    slide = _slides().get(id) or abort(404, "That picture is not in the slideshow.")
    return send_picture(slide.photo.capture, "preview")


def _slides() -> dict[str, Slide]:
    folder = daemon().studio.folder
    return _slides_at(daemon(), folder, daemon().studio.arriving(), daemon().store.photos.cursor()) if folder else {}


@lru_cache(maxsize=1)
def _slides_at(service: Daemon, folder: Path, arriving: frozenset[str], _change: int) -> dict[str, Slide]:
    """Newest first. Frames that came one by one count by their stacks."""
    photos = {photo.id: photo for photo in service.store.photos.latest(folder, BURSTS * MAX_BURST)}
    usable = for_guests(service.session, list(photos.values()), arriving)
    best, slides = best_of_each(usable), {}
    for group in islice(dict.fromkeys(one.group for one in usable), BURSTS):
        photo = photos[best[group].photo]
        try:
            crops = crops_of(service.session, photo).offered
        except PhotoError:
            continue
        slides[photo.id] = Slide(photo, crops[0].box if crops else None)
    return slides
