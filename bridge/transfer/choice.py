"""Which photos of a folder to export: by bucket, by stars or by name. The photographer's own marks count first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from bridge.library import CullOptions, Failure, Session, cull, write_sidecars
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.judging.travel import shown_verdicts
from bridge.sidecars.marks import REJECT
from bridge.sidecars.ownership.buckets import placement
from bridge.store.corrections import photo_state
from bridge.store.photos import Capture, Photo
from bridge.transfer.name_list import Matches, match_names

_PHOTOS_AT_ONCE = 1000


class Wanted(StrEnum):
    KEEP = "keep"
    MAYBE = "maybe"  # with the spares, which are a kind of maybe
    SPARE = "spare"
    REJECT = "reject"
    ALL = "all"


@dataclass
class ExportChoice:
    captures: list[Capture]
    matches: Matches = field(default_factory=Matches)
    failures: list[Failure] = field(default_factory=list)
    unculled: int = 0  # judged only for this export, so they have no stars to take along


def choose(
    session: Session, folder: Path, buckets: Collection[Wanted] = (), stars: int | None = None, names: str | None = None
) -> ExportChoice:
    """The photos that meet every condition, or without any the keepers. Nothing is written to the folder."""
    choice = ExportChoice(captures := [])
    for part, failures in Analyser(session, only=[]).parts([folder]):
        captures += part
        choice.failures += failures
    captures.sort(key=lambda capture: capture.path)
    if names is not None:
        choice.matches = match_names(names, {capture.id: capture.files for capture in captures})
        named = set(choice.matches.ids)
        choice.captures = [capture for capture in captures if capture.id in named]
        choice.failures = choice.failures if choice.matches.missing else []  # other files are of no concern
    elif not buckets and stars is None:
        buckets = [Wanted.KEEP]
    if stars or (buckets and Wanted.ALL not in buckets):
        photos = _as_marked_now(session, folder, choice)
        meeting = {photo.id: unculled for photo, unculled in photos if _meets(session, photo, buckets, stars or 0)}
        choice.captures = [capture for capture in choice.captures if capture.id in meeting]
        choice.unculled = sum(meeting.values())
    return choice


def _as_marked_now(session: Session, folder: Path, choice: ExportChoice) -> Iterator[tuple[Photo, bool]]:
    """With the verdicts that their sidecars show, or an editor has saved since, and whether each is unculled."""
    unculled = {capture.id for capture in choice.captures}
    for start in range(0, len(choice.captures), _PHOTOS_AT_ONCE):
        captures = choice.captures[start : start + _PHOTOS_AT_ONCE]
        stored, shown = session.store.photos.get(capture.id for capture in captures), shown_verdicts(captures)
        culled = [
            replace(photo, capture=replace(one, digest=photo.capture.digest), verdict=shown.get(one.id, photo.verdict))
            for one in captures
            if (photo := stored.get(one.id)) and photo.verdict
        ]
        unculled.difference_update(photo.id for photo in culled)
        yield from ((outcome.photo, False) for outcome in write_sidecars(session, culled, dry_run=True))
    for result in cull(session, [folder], CullOptions(dry_run=True)) if unculled else ():
        if isinstance(result, Failure):
            choice.failures += [result] * (result not in choice.failures)
        elif result.photo.id in unculled:  # if it lacks no sidecar, it was culled on another computer
            yield result.photo, any(change.action == "create" for change in result.changes)


def _meets(session: Session, photo: Photo, buckets: Collection[Wanted], stars: int) -> bool:
    assert photo.verdict
    settings, own = session.settings.sidecars, photo_state(photo).marks
    place = placement(photo.verdict, own, settings)
    shown = own.over(settings.marks(photo.verdict))
    # A photo that the photographer flagged as rejected keeps its stars in most editors.
    rejected_by_flag = own.flag == REJECT and Wanted.REJECT not in buckets
    in_bucket = not buckets or not {Wanted.ALL, place.name, place.bucket.value}.isdisjoint(buckets)
    return in_bucket and (shown.stars or 0) >= stars and not rejected_by_flag
