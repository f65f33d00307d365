"""Profiles, and learning one."""

from pathlib import Path

from flask import Blueprint
from pydantic import Field

from bridge.daemon.http.context import API, AbsolutePath, body, daemon, real_paths, started
from bridge.daemon.http.routes.photos import ReportedMarks
from bridge.daemon.jobs import Job
from bridge.library import Session, learn
from bridge.photos.scan import true_path
from bridge.store.profiles import profile_names

blueprint = Blueprint("taste", __name__, url_prefix=API)


class Teaching(ReportedMarks):
    sources: list[AbsolutePath] = Field(default=[], max_length=1000)
    profile: str | None = Field(default=None, max_length=100)


@blueprint.get("/profiles")
def profiles() -> dict:
    store = daemon().store
    learned = store.profiles.all()
    return {
        "profiles": [{"name": name, "learned": name in learned} for name in profile_names(store)],
        "active": daemon().session.settings.profile,
    }


@blueprint.post("/learn")
def start_learning() -> tuple[dict, int]:
    order = body(Teaching)
    sources = [true_path(Path(source)) for source in order.sources]
    paths = real_paths(each.path for each in order.photos)
    marked = {path: each.report.marks for path, each in zip(paths, order.photos, strict=True)}

    def work(session: Session, job: Job) -> str:
        lesson = learn(session, order.profile or session.settings.profile, sources, marked=marked)
        job.failures += lesson.failures
        return "\n".join(lesson.lines)

    return started("learn", work)
