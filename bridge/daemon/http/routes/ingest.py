"""The cards that are mounted, and copying them."""

from pathlib import Path
from typing import Any

from flask import Blueprint, abort, current_app
from pydantic import Field

from bridge.daemon.http.context import API, AbsolutePath, Body, body, daemon
from bridge.daemon.jobs import Job
from bridge.daemon.review import settings_file
from bridge.folders import settings_file as settings_path
from bridge.library import CullOptions, Keep, Session, Tally
from bridge.transfer.cards import mounted
from bridge.transfer.ingest import MAX_CARDS, Ingest, IngestOptions
from bridge.transfer.report import card_lines
from bridge.transfer.settings import ingest_settings

blueprint = Blueprint("ingest", __name__, url_prefix=API)


class IngestBody(Body):
    cards: list[AbsolutePath] = Field(min_length=1, max_length=MAX_CARDS)
    to: AbsolutePath
    backup: AbsolutePath | None = None
    rename: str | None = None
    job: str = ""
    keep: int | str | None = None
    one_shoot: bool = False
    creator: str | None = Field(default=None, max_length=1000)  # these two are saved to the settings
    copyright: str | None = Field(default=None, max_length=1000)


@blueprint.get("/ingest")
def state() -> dict:
    """The mounted cards, what to offer in the form, and how the last ingest stands."""
    settings = ingest_settings(daemon().session.settings)
    return {
        "cards": list(map(str, mounted(settings.card_folders))),
        "defaults": settings.model_dump(exclude={"card_folders"})
        | (daemon().store.documents("ingest").get("last") or {}),
        "last": _last(),
    }


@blueprint.post("/ingest")
def start() -> tuple[dict, int]:
    asked, service = body(IngestBody), daemon()
    if (last := _last()) and last["job"]["state"] in ("queued", "running") and last["copying"]:
        abort(409, "Cards are being copied already. Add the next ones when that has ended.")
    culling = CullOptions(keep=None if asked.keep is None else Keep.parse(str(asked.keep)), one_shoot=asked.one_shoot)
    options = IngestOptions(asked.backup and Path(asked.backup), asked.rename, asked.job, culling)
    ingest = Ingest(service.session, map(Path, asked.cards), Path(asked.to), options)
    credit = asked.model_dump(include={"creator", "copyright"}, exclude_none=True)
    if credit.items() - ingest_settings(service.session.settings).model_dump(include=set(credit)).items():
        settings_file.save(settings_path(), {"ingest": credit})
        service.reload_settings()
    remembered = {"to": asked.to, "backup": asked.backup} | ({} if asked.rename is None else {"rename": asked.rename})
    service.store.documents("ingest").put("last", remembered)
    service.folders.add_culled([ingest.folder])

    def work(session: Session, job: Job) -> str:
        tally = Tally(session.settings.sidecars)
        try:
            for result in ingest.run(session, tally.overview):
                job.failures += tally.add(result)
        finally:
            job.failures += ingest.failures()
        return "\n".join([*tally.summary(), *(line for row in ingest.rows() for line in card_lines(row))])

    job = service.jobs.submit("ingest", work)
    current_app.extensions["ingest"] = ingest, job
    return job.row(), 202


def _last() -> dict[str, Any] | None:
    if "ingest" not in current_app.extensions:
        return None
    ingest, job = current_app.extensions["ingest"]
    row, cards = job.row(), ingest.rows()  # in this order, so that a job that has ended comes with its last counts
    copying = job.active and not (cards and all(card["finished"] for card in cards))
    return {"job": row, "folder": str(ingest.folder), "copying": copying, "cards": cards}
