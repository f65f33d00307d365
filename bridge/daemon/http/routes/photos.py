"""Verdicts in batches, changes since a cursor, and the photographer's marks from an editor's catalog."""

from typing import Literal

from flask import Blueprint, abort, request
from pydantic import BaseModel, Field

from bridge.daemon.http.context import (
    API,
    MAX_PHOTOS,
    AbsolutePath,
    Body,
    body,
    daemon,
    photo_or_404,
    real_paths,
    rows,
    shoot_or_404,
    visible,
)
from bridge.daemon.jobs import failure_rows
from bridge.library import write_sidecars
from bridge.sidecars.marks import Marks, PluginReport
from bridge.store.corrections import all_corrections, keep_reports
from bridge.store.notes import set_notes

blueprint = Blueprint("photos", __name__, url_prefix=API)


class Paths(Body):
    paths: list[AbsolutePath] = Field(default=[], max_length=MAX_PHOTOS)


class SinceCursor(BaseModel):
    cursor: int | None = Field(default=None, ge=0, lt=2**63)
    limit: int = Field(default=1000, ge=1, le=MAX_PHOTOS)
    wait: float = Field(default=0, ge=0, le=60)


class Marked(Body):
    path: AbsolutePath
    stars: int | None = Field(default=None, ge=0, le=5)
    label: str | None = Field(default=None, max_length=200)
    flag: Literal[-1, 0, 1] | None = None
    edited: bool = False
    doubtful: bool = False  # the marks stay, but teach nothing
    reset: tuple[Literal["stars", "label", "flag"], ...] = ()  # these show our verdict again
    after: int = Field(default=0, ge=0, lt=2**63)
    before: int | None = Field(default=None, ge=0, lt=2**63)

    @property
    def report(self) -> PluginReport:
        return PluginReport(Marks(self.stars, self.label, self.flag), self.doubtful, self.after, self.before)


class ReportedMarks(Body):
    photos: list[Marked] = Field(default=[], max_length=MAX_PHOTOS)


@blueprint.get("/photos")
def in_shoot() -> dict:
    shoot = request.args.get("shoot") or abort(400, "Name a shoot, or POST a list of paths.")
    cursor = daemon().store.photos.cursor()
    photos = shoot_or_404(shoot)
    return {"photos": rows(photos), "cursor": cursor}


@blueprint.post("/photos")
def at_paths() -> dict:
    """One answer for each path, in order: its photo, or null."""
    store, prefixes = daemon().store, daemon().folders.prefixes()
    cursor, paths = store.photos.cursor(), [str(path) for path in real_paths(body(Paths).paths)]
    ids = store.files.photo_ids(path for path in paths if path.startswith(prefixes))
    found = {row["id"]: row for row in rows(list(store.photos.get(set(ids.values())).values()))}
    return {"photos": [found.get(ids.get(path)) for path in paths], "cursor": cursor}


@blueprint.get("/photos/<id>")
def one(id: str) -> dict:
    return rows([photo_or_404(id)])[0]


@blueprint.get("/changes")
def changes() -> dict:
    since, stored = SinceCursor.model_validate(request.args.to_dict()), daemon().store.photos
    if since.cursor is None:
        return {"cursor": stored.cursor(), "more": False, "photos": []}
    latest = stored.cursor()  # any waiting has been done before this route is reached
    photos = stored.since(since.cursor, since.limit)
    more = len(photos) == since.limit
    return {"cursor": photos[-1].change if photos else latest, "more": more, "photos": rows(visible(photos))}


@blueprint.get("/corrections")
def corrections() -> dict:
    prefixes = daemon().folders.prefixes()
    return {
        "corrections": [
            {"id": correction.photo, "path": correction.path, "ours": correction.ours, **vars(correction.marks)}
            for correction in all_corrections(daemon().store)
            if correction.path.startswith(prefixes)
        ]
    }


@blueprint.post("/corrections")
def report() -> dict:
    store, marked = daemon().store, body(ReportedMarks).photos
    by_path = dict(zip(map(str, real_paths(each.path for each in marked)), marked, strict=True))
    keep_reports(store, {path: each.report for path, each in by_path.items()})
    ids = store.files.photo_ids(by_path)
    set_notes(store, {id for path, id in ids.items() if by_path[path].edited}, reviewed=True)
    culled = [photo for photo in store.photos.get(set(ids.values())).values() if photo.verdict and not photo.gone]
    with daemon().urgent() as session:
        resets = {id: {"reset": by_path[path].reset} for path, id in ids.items() if by_path[path].reset}
        outcomes = write_sidecars(session, culled, told=resets)
    failures = failure_rows(failure for outcome in outcomes for failure in outcome.failures)
    return {"received": len(by_path), "culled": len(culled), "failures": failures}
