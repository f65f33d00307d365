"""Why a folder is several shoots, and merging, splitting and renaming them, or fixing a camera's clock."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePath

from flask import Blueprint, abort
from pydantic import Field

from bridge import library
from bridge.daemon.http.context import API, NO_SHOOT, Body, body, captures_or_404, daemon, photo_or_404, started
from bridge.daemon.jobs import Job
from bridge.store.clock_fixes import read_fixes
from bridge.store.photos import ShootSummary

blueprint = Blueprint("shoots", __name__, url_prefix=API)
MAX_MERGED = 1000


class ShootName(Body):
    name: str


class Merge(Body):
    shoots: list[str] = Field(min_length=1, max_length=MAX_MERGED)


class Split(Body):
    at: str | None = None


class ShootCamera(Body):
    shoot: str
    camera: str


class Cameras(Body):
    right: ShootCamera
    wrong: ShootCamera


class Pair(Body):
    right: str
    wrong: str


class Fix(Body):
    photo: str


@blueprint.get("/shoots/<shoot>/about")
def about(shoot: str) -> dict:
    """`related` are the shoots of the folder that was added, or of this shoot's own if that one is a whole library."""
    service, shoots = daemon(), _shoots(shoot)
    folder = PurePath(shoots[shoot].folder)
    for top in (folder.parent, folder):
        related = [id for id, one in shoots.items() if PurePath(one.folder).is_relative_to(top)]
        if service.folders.root_of(Path(top)) and len(related) <= library.notices.MOST_LISTED:
            break
    spans = [library.notices.CameraSpan(*row) for row in service.store.photos.cameras(related)]
    same_folder = {id for id in related if shoots[id].folder == shoots[shoot].folder}
    fixes = read_fixes(service.store)
    fixed_in = service.store.photos.shoot_ids(fix.photo for fix in fixes)
    return {
        "related": related,
        "cameras": [span._asdict() for span in spans if span.first is not None],
        "why": library.notices.why_several(span for span in spans if span.shoot in same_folder),
        "clocks": list(library.notices.clock_notices(service.session, spans)),
        "fixes": [
            {"camera": fix.camera, "seconds": fix.seconds, "photo": fix.photo}
            for fix in fixes
            if fixed_in.get(fix.photo) == shoot
        ],
    }


@blueprint.post("/shoots/<shoot>/name")
def rename(shoot: str) -> dict:
    _shoots(shoot)
    with daemon().urgent() as session:
        library.rename_shoot(session, shoot, body(ShootName).name)
    return {}


@blueprint.post("/shoots/<shoot>/merge")
def merge(shoot: str) -> tuple[dict, int]:
    _shoots(*(shoots := [shoot, *body(Merge).shoots]))
    return _job(lambda session: library.merge_shoots(session, shoots))


@blueprint.post("/shoots/<shoot>/split")
def split(shoot: str) -> tuple[dict, int]:
    _shoots(shoot)
    at = body(Split).at
    return _job(lambda session: library.split_shoot(session, shoot, at))


@blueprint.post("/clocks/pair")
def pair() -> dict:
    """Each camera's frames in the order of taking, and the two that most likely show one moment."""
    asked = body(Cameras)
    right, wrong = (
        [one for one in captures_or_404(side.shoot) if one.camera == side.camera and one.taken is not None]
        for side in (asked.right, asked.wrong)
    )
    frames = {
        side: [{"id": one.id, "digest": one.digest, "name": PurePath(one.path).name, "taken": one.taken} for one in own]
        for side, own in (("right", right), ("wrong", wrong))
    }
    return frames | {"likely": library.notices.likely_pair(daemon().session, right, wrong)}


@blueprint.post("/clocks/fix")
def fix() -> tuple[dict, int]:
    asked = body(Pair)
    right, wrong = photo_or_404(asked.right).id, photo_or_404(asked.wrong).id
    return _job(lambda session: library.fix_clock(session, right, wrong))


@blueprint.post("/clocks/unfix")
def unfix() -> tuple[dict, int]:
    picked = photo_or_404(body(Fix).photo).id
    return _job(lambda session: library.unfix_clock(session, picked))


def _shoots(*named: str) -> dict[str, ShootSummary]:
    shoots = {shoot.id: shoot for shoot in daemon().store.photos.shoots(daemon().folders.roots())}
    return shoots if shoots.keys() >= set(named) else abort(404, NO_SHOOT)


def _job(change: Callable[[library.Session], Mapping[str, list[library.Outcome]]]) -> tuple[dict, int]:
    """Its message is the ids of the shoots that result, with the one to open first."""
    intake = daemon().intake

    def work(session: library.Session, job: Job) -> str:
        shoots = change(intake.for_edits(session))
        job.failures += [failure for outcomes in shoots.values() for one in outcomes for failure in one.failures]
        return " ".join(shoots)

    return started("shoots", work)
