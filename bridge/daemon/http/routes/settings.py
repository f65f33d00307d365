"""The settings that the page can change: the taste, the editor, and each bucket's stars and label."""

import threading

from flask import Blueprint, request

from bridge import library
from bridge.daemon.http.context import API, Body, body, captures_or_404, daemon, started
from bridge.daemon.jobs import Job
from bridge.daemon.review import settings_file
from bridge.folders import settings_path
from bridge.sidecars.settings import Editor, Labels, Stars
from bridge.store.notes import read_shoot
from bridge.store.profiles import load_profile

blueprint = Blueprint("settings", __name__, url_prefix=API)

_saving = threading.Lock()


class Changes(Body):
    profile: str | None = None
    editor: Editor | None = None
    stars: Stars | None = None
    labels: Labels | None = None


@blueprint.get("/settings")
def current() -> dict:
    """With `shoot`, also the taste and editor that it was culled with in their place, if any."""
    settings, notes = daemon().session.settings, read_shoot(daemon().store, request.args.get("shoot", ""))
    chosen = settings.sidecars.model_dump(include={"editor", "stars", "labels"})
    return {"profile": settings.profile, **chosen, "shoot": {"profile": notes.profile, "editor": notes.editor}}


@blueprint.post("/settings")
def change() -> dict:
    sidecars = body(Changes).model_dump(exclude_unset=True, exclude_none=True)
    changes = {}
    if (profile := sidecars.pop("profile", None)) is not None:
        load_profile(daemon().store, profile)
        changes["profile"] = profile
    with _saving:
        settings_file.save(settings_path(), changes | ({"sidecars": sidecars} if sidecars else {}))
        daemon().reload_settings()
    return current()


@blueprint.post("/shoots/<shoot>/settings")
def apply(shoot: str) -> tuple[dict, int]:
    """Judge a shoot by the present settings, and write its sidecars by them. Its quota and their own marks stay."""
    captures_or_404(shoot)

    def work(session: library.Session, job: Job) -> str:
        outcomes = library.rejudge(session, shoot, library.CullOptions(profile="", editor=""), restack=True)
        return job.take(outcomes, library.Tally(session.settings.sidecars))

    return started("settings", work)
