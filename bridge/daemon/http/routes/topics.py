"""The topics of the folders that were added, their rare photos, photos like a chosen one, and a shoot's chapters."""

from typing import Any

from flask import Blueprint, Response, abort, current_app, request
from pydantic import BaseModel, Field

from bridge.daemon.http.context import API, Body, body, captures_or_404, daemon, shown, started
from bridge.daemon.http.routes.pictures import send_picture
from bridge.daemon.jobs import Job
from bridge.library import Session
from bridge.topics import renames, saved
from bridge.topics.archive import Archive, read_archive
from bridge.topics.days import Chapter, stored_chapters
from bridge.words import counted

blueprint = Blueprint("topics", __name__, url_prefix=API)

PHOTOS_A_PAGE = 200
PHOTOS_SUGGESTED = 24  # rare ones, or similar ones
PHOTOS_A_COVER = 3
LABELS_SHOWN = 40


class Page(BaseModel):
    start: int = Field(default=0, ge=0, lt=2**31)


class TopicName(Body):
    name: str


@blueprint.post("/topics")
def find() -> tuple[dict, int]:
    roots, kept = daemon().folders.roots(), current_app.extensions

    def work(session: Session, job: Job) -> str:
        archive = read_archive(session, roots, apart=True)
        kept["topics"] = roots, archive
        saved.save(roots, archive)
        job.failures += archive.failures
        return f"{counted(len(archive.survey.topics), 'topic')} in {counted(len(archive.captures), 'photo')}."

    return started("topics", work)


@blueprint.get("/topics")
def overview() -> dict:
    if not (archive := _last_found()):
        return {"archive": None}
    survey = archive.with_own_names(daemon().store).survey
    topics = [
        {"number": number, "name": topic.name, "quality": topic.quality, "photos": len(topic.photos)}
        | {"cover": [_photo(archive, row) for row in topic.photos[:PHOTOS_A_COVER]]}
        for number, topic in enumerate(survey.topics)
    ]
    rare = [_photo(archive, row) for row in survey.rare(PHOTOS_SUGGESTED)]
    labels = survey.frequencies()[:LABELS_SHOWN]
    return {"archive": {"photos": len(archive.captures), "topics": topics, "rare": rare, "labels": labels}}


@blueprint.get("/topics/<int:number>")
def topic(number: int) -> dict:
    archive, start = _archive(), Page.model_validate(request.args.to_dict()).start
    if number >= len(archive.survey.topics):
        abort(404, "There is no such topic.")
    rest = archive.survey.topics[number].photos[start:]
    return {"photos": [_photo(archive, row) for row in rest[:PHOTOS_A_PAGE]], "more": len(rest) > PHOTOS_A_PAGE}


@blueprint.post("/topics/<int:number>")
def rename_topic(number: int) -> dict:
    _rename("topic", _archive().groups(), number)
    return overview()


@blueprint.get("/shoots/<shoot>/chapters")
def chapters(shoot: str) -> dict:
    return {"chapters": [chapter._asdict() for chapter in _chapters(shoot)]}


@blueprint.post("/shoots/<shoot>/chapters/<int:number>")
def rename_chapter(shoot: str, number: int) -> dict:
    _rename("chapter", [chapter.photos for chapter in _chapters(shoot)], number)
    return chapters(shoot)


@blueprint.get("/topics/photos/<id>/like")
def like(id: str) -> dict:
    archive, row = _locate(id)
    culled = shown(daemon().store.photos.each([id]))
    about = {"labels": archive.survey.labels[row], "shoot": culled[0].shoot if culled else None}
    similar = [_photo(archive, other) for other, _ in archive.survey.like(row, PHOTOS_SUGGESTED)]
    return {"photo": _photo(archive, row) | about, "photos": similar}


@blueprint.get("/topics/photos/<id>/<any(thumbnail, preview):size>")
def picture(id: str, size: str) -> Response:
    """These photos need not have been culled."""
    archive, row = _locate(id)
    return send_picture(archive.captures[row], size)


def _chapters(shoot: str) -> list[Chapter]:
    return stored_chapters(daemon().session, captures_or_404(shoot))


def _rename(kind: renames.Kind, groups: list[list[str]], number: int) -> None:
    if number >= len(groups):
        abort(404, f"There is no such {kind}.")
    renames.rename(daemon().store, kind, groups, number, body(TopicName).name)


def _last_found() -> Archive | None:
    """None too when one of its folders has been removed since."""
    if "topics" not in current_app.extensions:
        current_app.extensions.setdefault("topics", saved.load())
    roots, archive = current_app.extensions["topics"]
    return archive if all(map(daemon().folders.root_of, roots)) else None


def _archive() -> Archive:
    return _last_found() or abort(404, "Find the topics first.")


def _locate(id: str) -> tuple[Archive, int]:
    archive = _archive()
    if id not in archive.captures.row_of:
        abort(404, "That photo was not there when the topics were found.")
    return archive, archive.captures.row_of[id]


def _photo(archive: Archive, row: int) -> dict[str, Any]:
    capture = archive.captures[row]
    return {"id": capture.id, "path": capture.path, "digest": capture.digest}
