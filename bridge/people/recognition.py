"""Switch recognition on for shoots, and forget what it found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bridge.inference import weights
from bridge.library import CullOptions, Failure, Outcome, Session
from bridge.people import names
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.cull import cull_shoots, rejudge
from bridge.pipeline.shoots.membership import named_shoots
from bridge.store.people import PeopleStore
from bridge.store.photos import Capture, Photo


class Recognised(NamedTuple):
    shoot: str
    outcomes: list[Outcome]  # for each photo, the verdict that a cull would give
    culled: bool  # then those verdicts are stored, and in the sidecars
    rewritten: int  # sidecars


def recognise(session: Session, roots: Sequence[Path]) -> Iterator[Recognised | Failure]:
    """For each shoot under these resolved folders. One that has never been culled gets no sidecar."""
    _require_recogniser(session)
    for captures, failures in Analyser(session).parts(roots):
        yield from failures
        for shoot, members in named_shoots(session, captures).items():
            yield _recognise(session, shoot, members)


def recognise_shoot(session: Session, shoot: str) -> Recognised:
    """One that has been culled."""
    _require_recogniser(session)
    captures, _ = Analyser(session).analyse(session.store.photos.captures_in(shoot))
    return _recognise(session, shoot, captures)


def shoots_under(session: Session, roots: Sequence[Path]) -> set[str]:
    """Those in which recognition is on, whether or not they were culled and their files are still there."""
    people, photos = PeopleStore(session.store), session.store.photos
    shoots = {shoot for root in roots for shoot in photos.shoot_ids(photos.ids_under(root)).values()}
    for captures, _ in Analyser(session, only=[]).parts([root for root in roots if root.exists()]):
        shoots |= {one.shoot for one in people.faces(capture.id for capture in captures).values()}
    return {shoot for shoot in shoots if people.is_on(shoot, photos.ids_in_shoot(shoot))}


def forget(session: Session, shoots: set[str] | None = None) -> int:
    """Erase the face vectors, names and choices of these shoots, or of all, and switch recognition off in them."""
    store, people = session.store, PeopleStore(session.store)
    with store.transaction():
        forgotten = people.shoots() if shoots is None else list(shoots)
        people.forget(shoots)
        for shoot in forgotten:
            store.photos.put(list(map(_anonymous, store.photos.in_shoot(shoot))))
    store.back_up()
    people.scrub()
    return len(forgotten)


def _anonymous(photo: Photo) -> Photo:
    assert photo.verdict
    faces = [replace(face, identity=None) for face in photo.verdict.faces]
    return replace(photo, verdict=replace(photo.verdict, faces=faces))


def _require_recogniser(session: Session) -> None:
    """Before the analysis, so that a missing file costs no time and switches nothing on."""
    weights.ensure(
        name for submodel in session.settings.analysis.submodels(["recognition"]) for name in submodel.weights
    )


def _recognise(session: Session, shoot: str, captures: list[Capture]) -> Recognised:
    def judged() -> list[Outcome]:
        return cull_shoots(session, {shoot: captures}, CullOptions(dry_run=True))

    PeopleStore(session.store).switch_on(shoot)
    outcomes = judged()
    if names.read(session, shoot, captures):
        outcomes = judged()
    culled = bool(session.store.photos.ids_in_shoot(shoot))
    changed = rejudge(session, shoot) if culled else []
    return Recognised(shoot, outcomes, culled, sum(len(outcome.changes) for outcome in changed))
