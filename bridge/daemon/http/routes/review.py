"""A shoot as the page lists it, and the photographer's changes to it."""

import os
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Literal

from flask import Blueprint, abort, request
from pydantic import BaseModel, Field

from bridge import library
from bridge.culling.verdict import Bucket
from bridge.daemon.http.context import (
    API,
    MAX_PHOTOS,
    Body,
    body,
    captures_or_404,
    daemon,
    rows,
    shoot_or_404,
    shown,
    visible,
)
from bridge.daemon.jobs import failure_rows
from bridge.daemon.review.tiles import Tiles
from bridge.errors import CullbridgeError
from bridge.library import Edit, Outcome, Session, Stage, notices
from bridge.sidecars.ownership import buckets
from bridge.store.notes import read_notes, read_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.shoot_names import shoot_names

blueprint = Blueprint("review", __name__, url_prefix=API)

CHANGES_AT_ONCE = 2000
UNDO_DEPTH = 200
LARGEST_STACK = 500  # that an edit may make; judging one takes more than its share of time
_NOT_THERE = "{} is not there, so nothing was changed. Is its drive plugged in?"

_one_at_a_time = threading.Lock()  # each edit reads what the one before it left
_progress: dict[str, object] = {}  # of the edit under way
_undos: dict[str, tuple[Callable[[Session], list[Outcome]], set[str]]] = {}  # each with the folders that it writes to


class Since(BaseModel):
    since: int | None = Field(default=None, ge=0, lt=2**63)


class EditBody(Body):
    action: Literal["bucket", "stars", "label", "withdraw", "best", "split", "merge"]
    photos: list[str] = Field(min_length=1, max_length=MAX_PHOTOS)
    bucket: Bucket | None = None
    stars: int | None = Field(default=None, ge=0, le=5)
    label: Literal["red", "yellow", "green", "blue", "purple", ""] | None = None


class Quota(Body):
    count: int | None = Field(ge=0, lt=2**31)


@blueprint.get("/shoots")
def shoots() -> dict:
    """The newest first."""
    found = daemon().store.photos.shoots(daemon().folders.roots())
    names, found = shoot_names(daemon().store, found), sorted(found, key=lambda shoot: -(shoot.end or 0))
    return {"shoots": [shoot._asdict() | {"name": names[shoot.id]} for shoot in found]}


@blueprint.get("/shoots/<shoot>/tiles")
def tiles(shoot: str) -> dict:
    """The whole shoot or, with `since`, what has changed in it and what has left it."""
    store, since = daemon().store, Since.model_validate(request.args.to_dict()).since
    cursor = store.photos.cursor()
    whole = since is None or cursor - since > CHANGES_AT_ONCE
    with daemon().urgent():
        changed = [] if whole or since is None else store.photos.since(since, CHANGES_AT_ONCE)
        photos = shoot_or_404(shoot) if whole else [photo for photo in changed if photo.shoot == shoot]
        listed = _tiles(photos)
    left = [] if whole else sorted({photo.id for photo in visible(changed)} - {tile["id"] for tile in listed})
    answer = {"cursor": cursor, "whole": whole, "tiles": listed, "left": left, "quota": read_shoot(store, shoot).keep}
    answer["meanings"] = Tiles(daemon().session.settings.sidecars).meanings()
    if whole:
        answer["clocks"] = notices.estimated_offsets(daemon().session, shoot, [photo.capture for photo in photos])
    return answer


@blueprint.get("/shoots/<shoot>/coverage")
def coverage(shoot: str) -> dict:
    captures_or_404(shoot)
    with daemon().urgent() as session:
        return {"coverage": library.coverage(session, shoot)}


@blueprint.get("/stacks/<stack>")
def stack(stack: str) -> dict:
    photos = visible(daemon().store.photos.in_stacks([stack])) or abort(404, "There is no such stack.")
    return {"photos": sorted(rows(photos), key=lambda row: row["rank"])}


@blueprint.get("/edits/progress")
def progress() -> dict:
    return _progress.copy()


@blueprint.post("/edits")
def edit() -> dict:
    change = body(EditBody)
    with _editing() as session:
        photos = shown(session.store.photos.get(change.photos).values())
        if len(photos) < len(set(change.photos)):
            abort(404, "Some of these photos are no longer in the folders that were added.")
        for photo in photos:
            if not any(map(os.path.exists, photo.capture.files)):
                abort(409, _NOT_THERE.format(photo.capture.path))
        before = _tiles(photos) if change.action == "best" else None
        done = _done(_carry_out(session, change, photos))
        if before and _looks(done["tiles"]) == _looks(before):
            _undos[done["edit"]] = (lambda _: []), set()  # it changed nothing, and undo must not claim otherwise
        return done


@blueprint.post("/shoots/<shoot>/keep")
def keep(shoot: str) -> dict:
    count = body(Quota).count
    with _editing() as session:
        _require_drive(_folders(captures_or_404(shoot)))
        return _done(library.set_quota(session, shoot, count))


@blueprint.post("/edits/<id>/undo")
def undo(id: str) -> dict:
    with _editing() as session:
        if id not in _undos:
            abort(404, "That can no longer be undone; the daemon may have been restarted.")
        take_back, folders = _undos[id]
        _require_drive(folders)
        outcomes = take_back(session)
        del _undos[id]
        return {"undone": len({outcome.photo.id for outcome in outcomes}), **_result(outcomes)}


@contextmanager
def _editing() -> Iterator[Session]:
    """An edit is no job: it must not wait behind one, and stopping it halfway would leave nothing to undo."""
    with _one_at_a_time, daemon().urgent() as session:

        def report(stage: Stage, done: int, total: int) -> None:
            _progress.update(stage=stage, done=done, total=total)
            session.progress(stage, done, total)

        try:
            yield replace(session, progress=report)
        finally:
            _progress.clear()


def _carry_out(session: Session, change: EditBody, photos: list[Photo]) -> Edit:
    match change:
        case EditBody(action="bucket", bucket=Bucket() as bucket):
            return library.mark(session, photos, partial(buckets.for_bucket, bucket))
        case EditBody(action="stars", stars=int(stars)):
            return library.mark(session, photos, partial(buckets.for_stars, stars))
        case EditBody(action="label", label=str(label)):
            return library.mark(session, photos, partial(buckets.for_label, label))
        case EditBody(action="withdraw"):
            return library.mark(session, photos, None).then(library.clear_leaders(session, change.photos))
        case EditBody(action="best", photos=[_]):
            return _choose_best(session, photos[0].id)
        case EditBody(action="split"):
            _require_small(len(photos))
            return library.split_stack(session, change.photos)
        case EditBody(action="merge"):
            _require_small(sum({one.verdict.stack: one.verdict.stack_size for one in photos if one.verdict}.values()))
            return library.merge_stacks(session, change.photos)
    raise CullbridgeError("best takes one photo." if change.action == "best" else f"{change.action}: Field required")


def _choose_best(session: Session, id: str) -> Edit:
    """The best frame is a keeper, even one that they had marked down before."""
    leading, photo = library.choose_leader(session, id), session.store.photos.get([id])[id]
    if photo.placement(session.settings.sidecars).bucket is Bucket.KEEP:
        return leading
    return leading.then(library.mark(session, [photo], partial(buckets.for_bucket, Bucket.KEEP)))


def _require_small(photos: int) -> None:
    if photos > LARGEST_STACK:
        raise CullbridgeError(f"That would make a stack of {photos:,} photos, and the most is {LARGEST_STACK}.")


def _folders(captures: Iterable[Capture]) -> set[str]:
    return {os.path.dirname(capture.path) for capture in captures}


def _require_drive(folders: set[str]) -> None:
    if folders and not any(map(os.path.isdir, folders)):
        abort(409, _NOT_THERE.format(min(folders)))


def _done(edit: Edit) -> dict:
    id = secrets.token_hex(6)
    _undos[id] = edit.undo, _folders(outcome.photo.capture for outcome in edit)
    if len(_undos) > UNDO_DEPTH:
        del _undos[next(iter(_undos))]
    return {"edit": id, **_result(edit)}


def _result(outcomes: Sequence[Outcome]) -> dict:
    now = daemon().store.photos.get(outcome.photo.id for outcome in outcomes)
    failures = failure_rows(failure for outcome in outcomes for failure in outcome.failures)
    return {"tiles": _tiles(now.values()), "failures": failures}


def _tiles(photos: Iterable[Photo]) -> list[dict]:
    tiles, photos = Tiles(daemon().session.settings.sidecars), shown(photos)
    notes = read_notes(daemon().store, (photo.id for photo in photos if photo.verdict and photo.verdict.rank == 1))
    return [tiles.tile(photo, chosen=photo.id in notes and notes[photo.id].leader) for photo in photos]


def _looks(tiles: list[dict]) -> dict[str, dict]:
    return {tile["id"]: tile | {"change": None} for tile in tiles}
