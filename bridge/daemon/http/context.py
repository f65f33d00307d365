"""What routes work with: the daemon, the request's body, and the photos that may be shown."""

import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from flask import abort, current_app, request
from pydantic import AfterValidator, BaseModel, ConfigDict

from bridge.daemon.jobs import Work
from bridge.daemon.service import Daemon
from bridge.library import photo_row
from bridge.photos.scan import true_path
from bridge.store.notes import read_notes
from bridge.store.photos import Capture, Photo

API = "/api/v1"
MAX_PHOTOS = 20_000  # in one request
MAX_PATH = 32_767
NO_SHOOT = "There is no such shoot."


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


B = TypeVar("B", bound=BaseModel)


def _absolute(path: Any) -> str:
    if not isinstance(path, str) or not os.path.isabs(path) or "\0" in path or len(path) > MAX_PATH:
        raise ValueError("it must be an absolute path")
    os.fsencode(path)
    return path


# Not `str`, since pydantic refuses names that are not valid Unicode.
AbsolutePath = Annotated[Any, AfterValidator(_absolute)]


def daemon() -> Daemon:
    return current_app.extensions["daemon"]


def body(model: type[B]) -> B:
    """The request's JSON, checked. No body counts as an empty object."""
    try:
        data = json.loads(request.get_data() or b"{}")
    except (ValueError, RecursionError):
        abort(400, "The body is not valid JSON.")
    return model.model_validate(data)


def started(kind: str, work: Work, request: object = None) -> tuple[dict, int]:
    """The answer of a route that starts a job."""
    return daemon().jobs.submit(kind, work, request=request).row(), 202


def real_paths(paths: Iterable[str]) -> list[Path]:
    """As the store knows them: an editor may reach a folder through a link, or in another letter case."""
    real, prefixes = cache(lambda folder: true_path(Path(folder))), daemon().folders.prefixes()
    return [
        Path(path if path.startswith(prefixes) and os.pardir not in path else os.path.join(real(folder), name))
        for path in paths
        for folder, name in [os.path.split(path)]
    ]


def visible(photos: Iterable[Photo]) -> list[Photo]:
    """Those with a file in a folder that the user added."""
    prefixes = daemon().folders.prefixes()
    return [photo for photo in photos if any(file.startswith(prefixes) for file in photo.capture.files)]


def shown(photos: Iterable[Photo]) -> list[Photo]:
    """The visible ones that are culled and still there."""
    return visible(photo for photo in photos if photo.verdict and not photo.gone)


def photo_or_404(id: str) -> Photo:
    photos = shown(daemon().store.photos.each([id]))
    return photos[0] if photos else abort(404, "There is no such photo in the folders that were added.")


def shoot_or_404(shoot: str) -> list[Photo]:
    return visible(daemon().store.photos.in_shoot(shoot)) or abort(404, NO_SHOOT)


def captures_or_404(shoot: str) -> list[Capture]:
    """Of `shoot_or_404`, and much quicker."""
    prefixes, captures = daemon().folders.prefixes(), daemon().store.photos.captures_in(shoot)
    return [one for one in captures if any(file.startswith(prefixes) for file in one.files)] or abort(404, NO_SHOOT)


def rows(photos: list[Photo]) -> list[dict[str, Any]]:
    settings, notes = daemon().session.settings.sidecars, read_notes(daemon().store, (photo.id for photo in photos))
    return [
        photo_row(photo, settings)
        | {"gone": photo.gone, "undone": photo.verdict is None}
        | {"live": notes[photo.id].live, "leader": notes[photo.id].leader, "burst": notes[photo.id].burst}
        for photo in photos
    ]
