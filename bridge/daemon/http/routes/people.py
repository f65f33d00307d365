"""The people of a shoot, and what the photographer says about them."""

import secrets
import threading
from collections.abc import Callable
from functools import partial
from typing import Literal

from flask import Blueprint, Response, abort
from pydantic import Field

from bridge import library
from bridge.culling.people.best import best_of_each
from bridge.daemon.http.context import (
    API,
    MAX_PHOTOS,
    AbsolutePath,
    Body,
    body,
    captures_or_404,
    daemon,
    photo_or_404,
    real_paths,
    shoot_or_404,
    started,
)
from bridge.daemon.http.routes.pictures import send
from bridge.daemon.jobs import Job
from bridge.daemon.review import pictures
from bridge.library import Session
from bridge.people import names, recognition
from bridge.people.choices import PeopleChoices
from bridge.people.roster import roster
from bridge.stable_ids import fingerprint
from bridge.store.people import PeopleStore
from bridge.words import counted

blueprint = Blueprint("people", __name__, url_prefix=API)

UNDO_DEPTH = 50
MOST_PEOPLE = 1000  # in one change

_one_at_a_time = threading.Lock()
_undos: dict[tuple[str, str], Callable[[], None]] = {}  # by shoot and id


class PeopleEdit(Body):
    action: Literal["name", "key", "hide", "merge", "split", "remove"]
    people: list[str] = Field(min_length=1, max_length=MOST_PEOPLE)
    name: str = ""
    on: bool = True
    photos: list[str] = Field(default=[], max_length=MAX_PHOTOS)


class PathsToName(Body):
    paths: list[AbsolutePath] = Field(max_length=MAX_PHOTOS)


@blueprint.get("/shoots/<shoot>/people")
def listed(shoot: str) -> dict:
    if not PeopleStore(daemon().store).is_on(shoot, (capture.id for capture in captures_or_404(shoot))):
        return {"on": False, "people": []}  # the page asks this of every shoot, so it reads no verdicts
    photos = shoot_or_404(shoot)
    usable = best_of_each((one.verdict for one in photos if one.verdict), len(photos))
    people = [vars(one) | {"usable": len(usable.get(one.id, ()))} for one in roster(daemon().session, photos)]
    return {"on": True, "people": people}


@blueprint.post("/shoots/<shoot>/people")
def switch_on(shoot: str) -> tuple[dict, int]:
    captures_or_404(shoot)

    def work(session: Session, job: Job) -> str:
        outcomes = recognition.recognise_shoot(session, shoot).outcomes
        job.failures += [failure for outcome in outcomes for failure in outcome.failures]
        count = sum(not one.hidden for one in roster(session, [outcome.photo for outcome in outcomes]))
        return f"Found {count:,} {'person' if count == 1 else 'people'}."

    return started("people", work, ("people", shoot))


@blueprint.post("/shoots/<shoot>/people/forget")
def forget(shoot: str) -> tuple[dict, int]:
    captures_or_404(shoot)

    def work(session: Session, _: Job) -> str:
        with _one_at_a_time:
            _undos.clear()
            recognition.forget(session, {shoot})
        return "Forgot this shoot's faces and names."

    return started("people", work)


@blueprint.post("/shoots/<shoot>/people/save-names")
def save_names(shoot: str) -> tuple[dict, int]:
    captures, intake = captures_or_404(shoot), daemon().intake

    def work(session: Session, job: Job) -> str:
        count, job.failures = names.write(intake.for_edits(session), captures)
        return f"Saved names in the sidecars of {counted(count, 'photo')}."

    return started("people", work)


@blueprint.post("/shoots/<shoot>/people/edits")
def edit(shoot: str) -> dict:
    change = body(PeopleEdit)
    captures_or_404(shoot)
    with _one_at_a_time, daemon().urgent() as session:
        with session.store.transaction():
            choices = PeopleChoices(session.store, shoot)
            person = _carry_out(choices, change)
        _undos[shoot, id := secrets.token_hex(6)] = choices.undoing()
        if len(_undos) > UNDO_DEPTH:
            del _undos[next(iter(_undos))]
        if change.action != "name":
            library.rejudge(session, shoot)
    return listed(shoot) | {"edit": id, "person": person}


@blueprint.post("/shoots/<shoot>/people/edits/<id>/undo")
def undo(shoot: str, id: str) -> dict:
    captures_or_404(shoot)
    with _one_at_a_time, daemon().urgent() as session:
        take_back = _undos.pop((shoot, id), None) or abort(404, "That can no longer be undone.")
        with session.store.transaction():
            take_back()
        library.rejudge(session, shoot)
    return listed(shoot)


@blueprint.post("/people/names")
def names_by_path() -> dict:
    """For the editors' plugins."""
    sent, store = body(PathsToName).paths, daemon().store
    paths = real_paths(sent)
    photos = library.follow(daemon().session, [path for path in paths if daemon().folders.root_of(path)])
    named = names.names_in(store, {one.id for one in photos.values()})
    by_path = {path: named.get(one.id) for path, one in photos.items()}
    found = zip(sent, map(by_path.get, map(str, paths)), strict=True)
    return {"photos": [{"path": given, "names": [name for name, _ in people]} for given, people in found if people]}


@blueprint.get("/faces/<int:face>/<id>/thumbnail")
def close_up(face: int, id: str) -> Response:
    photo = photo_or_404(id)
    found = (photo.verdict and photo.verdict.faces[face : face + 1]) or abort(404, "This photo has no such face.")
    key = fingerprint(photo.capture.digest, found[0].box)
    return send("thumbnail", key, partial(pictures.close_ups, photo.capture, found))


def _carry_out(choices: PeopleChoices, change: PeopleEdit) -> str | None:
    """Gives the person who results from a merge or a split."""
    if change.action == "merge":
        return choices.merge(change.people)
    if change.action in ("key", "hide"):
        for person in change.people:
            choices.note(person, **{"key" if change.action == "key" else "hidden": change.on})
        return None
    if len(change.people) > 1:
        abort(400, f"{change.action} takes one person.")
    if change.action == "name":
        choices.name(change.people[0], change.name)
        return None
    return choices.split(change.people[0], set(change.photos), new=change.action == "split") or None
