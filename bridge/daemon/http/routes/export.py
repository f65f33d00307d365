"""Copying photos to a folder, and finding those that a client's list names."""

import os
from pathlib import Path

from flask import Blueprint, abort
from pydantic import Field

from bridge.daemon.http.context import API, AbsolutePath, Body, body, captures_or_404, daemon, started, visible
from bridge.daemon.jobs import Job
from bridge.library import Session
from bridge.photos.scan import true_path
from bridge.transfer.export import export
from bridge.transfer.name_list import match_names

blueprint = Blueprint("export", __name__, url_prefix=API)
MAX_EXPORTED = 100_000


class ExportBody(Body):
    photos: list[str] = Field(min_length=1, max_length=MAX_EXPORTED)
    to: AbsolutePath


class NameList(Body):
    text: str


@blueprint.post("/export")
def start() -> tuple[dict, int]:
    asked = body(ExportBody)
    photos = {photo.id: photo for photo in visible(daemon().store.photos.each(set(asked.photos))) if not photo.gone}
    if len(photos) < len(set(asked.photos)):
        abort(404, "Some of these photos are no longer in the folders that were added.")
    captures, to = sorted((photo.capture for photo in photos.values()), key=lambda one: one.path), Path(asked.to)
    if {os.path.dirname(capture.path) for capture in captures} == {str(true_path(to))}:
        abort(400, "Export to another folder than the one that the photos are in.")

    roots = daemon().folders.roots()

    def work(session: Session, job: Job) -> str:
        done = export(session, captures, to, roots)
        job.failures += done.failures
        return "\n".join(done.lines())

    return started("export", work)


@blueprint.post("/shoots/<shoot>/names")
def named(shoot: str) -> dict:
    captures = captures_or_404(shoot)
    return vars(match_names(body(NameList).text, {capture.id: capture.files for capture in captures}))
