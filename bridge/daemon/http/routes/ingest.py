"""The cards that are mounted, and copying them."""

import time
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, current_app
from pydantic import Field

from bridge.daemon.http.context import API, AbsolutePath, Body, body, daemon
from bridge.daemon.jobs import Job
from bridge.daemon.review import settings_file
from bridge.folders import settings_path
from bridge.library import CullOptions, Keep, Session, Tally
from bridge.transfer.cards import contents_key, mounted
from bridge.transfer.ingest import MAX_CARDS, Ingest, IngestOptions
from bridge.transfer.report import card_lines
from bridge.transfer.settings import IngestSettings, ingest_settings

blueprint = Blueprint("ingest", __name__, url_prefix=API)
SAME_JOB_SECONDS = 12 * 3600
_REMEMBERED = {"to", "backup", "rename", "job"}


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
    last, cards = _last(), {str(card): contents_key(card) for card in mounted(settings.card_folders)}
    return {
        "cards": [{"path": path, "key": key} for path, key in cards.items()],
        "defaults": _defaults(settings),
        "last": last,
    }


@blueprint.post("/ingest")
def start() -> tuple[dict, int]:
    asked, service = body(IngestBody), daemon()
    if (last := _last()) and last["copying"]:
        abort(409, "Cards are being copied already. Add the next ones when that has ended.")
    culling = CullOptions(keep=None if asked.keep is None else Keep.parse(str(asked.keep)), one_shoot=asked.one_shoot)
    options = IngestOptions(
        asked.backup and Path(asked.backup), asked.rename, asked.job, culling, service.folders.roots()
    )
    ingest = Ingest(service.session, map(Path, asked.cards), Path(asked.to), options)
    keys = [contents_key(card) for card in ingest.cards]
    credit = asked.model_dump(include={"creator", "copyright"}, exclude_none=True)
    if credit.items() - ingest_settings(service.session.settings).model_dump(include=set(credit)).items():
        settings_file.save(settings_path(), {"ingest": credit})
        service.reload_settings()
    service.store.documents("ingest").put("last", asked.model_dump(include=_REMEMBERED) | {"time": time.time()})
    service.folders.add_culled([ingest.folder])

    def work(session: Session, job: Job) -> str:
        tally = Tally(session.settings.sidecars)
        try:
            summary = job.take(ingest.run(session, tally.overview), tally)
        finally:
            job.failures += ingest.failures()
        return "\n".join([summary, *(line for row in ingest.rows() for line in card_lines(row))])

    job = service.jobs.submit("ingest", work)
    current_app.extensions["ingest"] = ingest, job, keys
    return job.row(), 202


def _defaults(settings: IngestSettings) -> dict[str, Any]:
    """Cards that come soon after the last ones belong to their job. Later ones get a new folder beside it."""
    defaults, last = settings.model_dump(exclude={"card_folders"}), daemon().store.documents("ingest").get("last")
    if not last:
        return defaults
    if time.time() - last["time"] < SAME_JOB_SECONDS:
        return defaults | {name: last[name] for name in _REMEMBERED if last[name] is not None}
    folders = {
        name: str(Path(last[name]).parent / time.strftime("%Y-%m-%d")) for name in ("to", "backup") if last[name]
    }
    return defaults | folders | {"rename": settings.rename or last["rename"] or ""}


def _last() -> dict[str, Any] | None:
    if "ingest" not in current_app.extensions:
        return None
    ingest, job, keys = current_app.extensions["ingest"]
    row, cards = job.row(), ingest.rows()  # in this order, so that a job that has ended comes with its last counts
    copying = job.active and not (cards and all(card["finished"] for card in cards))
    cards = [card | {"key": key} for card, key in zip(cards, keys, strict=False)]
    return {"job": row, "folder": str(ingest.folder), "copying": copying, "cards": cards}
