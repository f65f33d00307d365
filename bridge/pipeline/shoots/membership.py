"""Which photos make one shoot, and the id that each shoot keeps.

Long pauses part shoots, except where the photographer has pinned photos, or a whole folder, to a shoot.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bridge.culling.grouping.clocks import given_offset
from bridge.culling.grouping.shoots import split_shoots
from bridge.pipeline.analyse import bare_shot
from bridge.pipeline.session import Session
from bridge.stable_ids import lasting_ids
from bridge.store.photos import Capture
from bridge.store.shoot_edits import FOLDER_PINS, PINS, pin_folders

Shoots = dict[str, list[Capture]]  # by lasting id


def into_shoots(session: Session, captures: Sequence[Capture]) -> list[list[Capture]]:
    return list(_grouped(session, captures).values())


def named_shoots(session: Session, captures: Sequence[Capture]) -> Shoots:
    groups = _grouped(session, captures)
    free = [shoot for pin, shoot in groups.items() if isinstance(pin, int)]
    ids = iter(new_ids(session, free, taken={pin for pin in groups if isinstance(pin, str)}))
    return {pin if isinstance(pin, str) else next(ids): shoot for pin, shoot in groups.items()}


def one_shoot(session: Session, roots: Sequence[Path], captures: Sequence[Capture], dry_run: bool = False) -> Shoots:
    """Make these photos one shoot, which whatever is later added to these folders joins."""
    if not captures:
        return {}
    ordered = [capture for shoot in by_time(session, captures) for capture in shoot]
    (id,) = new_ids(session, [ordered])
    if not dry_run:
        store = session.store
        with store.transaction():
            pins = store.documents(PINS).among(capture.id for capture in captures)
            store.documents(PINS).update({capture.id: id for capture in captures if pins.get(capture.id) != id})
            pin_folders(store, {str(root): id for root in roots if root.is_dir()})
    return {id: ordered}


def by_time(session: Session, captures: Sequence[Capture]) -> list[list[Capture]]:
    """With the clock offsets in the settings, so that a camera set to another time zone stays in its shoot."""
    by_id, given = {capture.id: capture for capture in captures}, session.settings.chapters.clock_offsets
    offsets = {camera: given_offset(camera, given) for camera in {capture.camera for capture in captures}}
    shots = [
        replace(shot, taken=shot.taken + offset) if (offset := offsets[shot.camera]) and shot.taken else shot
        for shot in map(bare_shot, captures)
    ]
    return [[by_id[shot.id] for shot in shoot] for shoot in split_shoots(shots)]


def new_ids(session: Session, shoots: Sequence[Sequence[Capture]], taken: set[str] | None = None) -> list[str]:
    """Each shoot goes on with the id that most of its photos had, unless that is `taken`."""
    photos, taken = session.store.photos, taken or set()
    groups = [[capture.id for capture in shoot] for shoot in shoots]
    previous = photos.shoot_ids(id for group in groups for id in group)
    return lasting_ids(
        groups,
        {photo: shoot for photo, shoot in previous.items() if shoot not in taken},
        [("shoot", ids[0]) for ids in groups],
        lambda new: new in taken or photos.in_use("shoot", new),
    )


def _grouped(session: Session, captures: Sequence[Capture]) -> dict[str | int, list[Capture]]:
    """By pin, or else by place in time. A photo without a pin stays with the one before it."""
    pins = session.store.documents(PINS).among(capture.id for capture in captures)
    folders = sorted(session.store.documents(FOLDER_PINS).all().values(), reverse=True)  # the innermost first
    groups: dict[str | int, list[Capture]] = defaultdict(list)
    for place, shoot in enumerate(by_time(session, captures)):
        of_folder = (id for folder, id in folders if shoot[0].path.startswith(os.path.join(folder, "")))
        key = next((pins[capture.id] for capture in shoot if capture.id in pins), None) or next(of_folder, place)
        for capture in shoot:
            key = pins.get(capture.id, key)
            groups[key].append(capture)
    return groups
