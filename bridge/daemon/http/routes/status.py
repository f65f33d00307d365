"""What the daemon is doing, and stopping it."""

import os
from importlib.metadata import version
from itertools import islice

from flask import Blueprint

from bridge.daemon.http.context import API, daemon
from bridge.daemon.jobs import FAILURES_SHOWN, failure_rows

blueprint = Blueprint("status", __name__, url_prefix=API)
VERSION = version("cullbridge")


@blueprint.get("/status")
def status() -> dict:
    service = daemon()
    unread = service.store.failures.under(service.folders.roots())
    noted = (dict(islice(unread, FAILURES_SHOWN)) | service.intake.failures.copy()).items()
    failures = (one for one in noted if os.path.lexists(one[0]))  # a file may have failed because it was being moved
    return {
        "api": 1,
        "version": VERSION,
        "page": service.address.page,
        "busy": service.intake.busy,
        "cursor": service.store.photos.cursor(),
        "jobs": [job.row() for job in service.jobs.all() if job.active],
        "failures": failure_rows(islice(failures, FAILURES_SHOWN)),
        "problem": service.problem,
    }


@blueprint.post("/stop")
def stop() -> tuple[dict, int]:
    daemon().stopping.set()
    return {}, 202
