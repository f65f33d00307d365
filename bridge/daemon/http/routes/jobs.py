"""Culling and undoing on request, as jobs with progress and cancel."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from flask import Blueprint, abort
from pydantic import Field

from bridge.daemon.folders import Folders
from bridge.daemon.http.context import API, MAX_PHOTOS, AbsolutePath, Body, body, daemon, real_paths, started
from bridge.daemon.jobs import Job
from bridge.daemon.watching.reconcile import adopt
from bridge.library import CullOptions, Failure, Keep, Outcome, Session, Tally, add_files, cull, undo, with_namesakes
from bridge.photos.scan import true_path
from bridge.store.profiles import load_profile

blueprint = Blueprint("jobs", __name__, url_prefix=API)


class JobBody(Body):
    kind: Literal["cull", "undo", "follow"] = "cull"
    paths: list[AbsolutePath] = Field(min_length=1, max_length=MAX_PHOTOS)
    recull: bool = False
    keep: int | str | None = None
    profile: str | None = None
    one_shoot: bool = False


@blueprint.post("/jobs")
def start() -> tuple[dict, int]:
    order, added, intake = body(JobBody), daemon().folders, daemon().intake
    paths = set(real_paths(order.paths))
    folders = sorted(true_path(path) for path in paths if os.path.isdir(path))
    files = sorted(path for path in paths if os.path.isfile(path))
    if not folders and not files:
        abort(404, f"{order.paths[0]} does not exist.")
    missing = [Failure(str(path), "it does not exist") for path in sorted(paths) if not os.path.exists(path)]
    if files and (order.keep is not None or order.profile or order.one_shoot):
        abort(400, "keep, profile and one_shoot are for whole folders.")
    if order.profile:
        load_profile(daemon().store, order.profile)
    keep = None if order.keep is None else Keep.parse(str(order.keep))
    request = CullOptions(recull=order.recull, keep=keep, profile=order.profile, one_shoot=order.one_shoot)

    def results(session: Session, tally: Tally) -> Iterator[Outcome | Failure]:
        yield from missing
        if order.kind == "undo":
            yield from undo(session, [*folders, *with_namesakes(session, files)])
        elif order.kind == "follow":
            yield from _follow(session, added, files)
        else:
            for result in _cull(session, added, folders, with_namesakes(session, files), request, tally):
                if isinstance(result, Outcome):
                    intake.note(result)
                yield result

    def work(session: Session, job: Job) -> str:
        tally = Tally(session.settings.sidecars)
        return job.take(results(session, tally), tally)

    return started(order.kind, work, (order.kind, folders, files, request))


@blueprint.get("/jobs")
def jobs() -> dict:
    return {"jobs": [job.row() for job in daemon().jobs.all()]}


@blueprint.get("/jobs/<id>")
def job(id: str) -> dict:
    return _job(id).row()


@blueprint.post("/jobs/<id>/cancel")
def cancel(id: str) -> dict:
    _job(id).cancelled = True
    return job(id)


def _job(id: str) -> Job:
    return daemon().jobs.get(id) or abort(404, "There is no such job; the daemon may have been restarted.")


def _cull(
    session: Session, added: Folders, folders: list[Path], files: list[Path], request: CullOptions, tally: Tally
) -> Iterator[Outcome | Failure]:
    """A selection is judged beside the culled frames around it, so that its stacks stay whole."""
    added.add_culled([*folders, *files])
    if folders:
        yield from cull(session, folders, request, tally.overview)
    by_root, roots = defaultdict(list), added.roots()
    for file in files:
        by_root[next(root for root in roots if file.is_relative_to(root))].append(file)
    for root, selection in by_root.items():
        yield from add_files(session, root, selection, again=True, recull=request.recull)
        session.store.ignored.release(selection)


def _follow(session: Session, added: Folders, files: list[Path]) -> list[Outcome]:
    outcomes = adopt(session, files)
    joined = {Path(file) for outcome in outcomes for file in outcome.photo.capture.files}
    added.add_culled(joined.intersection(files))
    # Only now may a plugin be shown these photos, so they are announced again.
    session.store.photos.touch(outcome.photo.id for outcome in outcomes)
    return outcomes
