"""The photographer's changes to shoots, and what each photo carries of them when its folder is copied."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from bridge.store.clock_fixes import ClockFix, fixes_of, read_fixes, save_fixes
from bridge.store.photos import Capture, Photo
from bridge.store.store import Store

PINS = "shoot pin"  # by photo id, its shoot
FOLDER_PINS = "shoot folder"  # by folder, its path and the shoot of whatever arrives there
NAMES = "shoot name"
MAX_NAME = 100

_Id = Annotated[str, Field(pattern=r"^[0-9a-f]{0,32}$")]
_Time = Annotated[float, Field(ge=-1e11, le=1e11)]
_Seconds = Annotated[int, Field(ge=-1e11, le=1e11)]


class ShootEdits(BaseModel):
    """A photo's share of them. It holds no path, since the folder may go anywhere."""

    name: Annotated[str, Field(max_length=MAX_NAME)] = ""
    pin: _Id = ""
    folder_pin: _Id = ""
    clock: list[tuple[_Id, _Time, _Time, _Seconds]] = []


def edits_of(store: Store, photos: Sequence[Photo]) -> dict[str, dict[str, Any]]:
    """By photo id, the fields of its ShootEdits that are not empty."""
    names = store.documents(NAMES).among({photo.shoot for photo in photos})
    pins, fixes = store.documents(PINS).among(photo.id for photo in photos), read_fixes(store)
    folders, found = {shoot for _, shoot in store.documents(FOLDER_PINS).all().values()}, {}
    for photo in photos:
        edits = {
            "name": names.get(photo.shoot),
            "pin": pins.get(photo.id),
            "folder_pin": photo.shoot in folders and photo.shoot,
            "clock": list(map(_carried, fixes_of(fixes, photo.capture))),
        }
        found[photo.id] = {name: value for name, value in edits.items() if value}
    return found


def pin_folders(store: Store, shoots: dict[str, str]) -> None:
    """By folder, the shoot that whatever arrives there is to join."""
    store.documents(FOLDER_PINS).update({ascii(folder): [folder, shoot] for folder, shoot in shoots.items()})


def unpin_folders(store: Store, shoots: set[str]) -> None:
    folders = store.documents(FOLDER_PINS)
    folders.delete(*(key for key, (_, shoot) in folders.all().items() if shoot in shoots))


def take_edits(store: Store, carried: Sequence[tuple[Capture, ShootEdits]]) -> None:
    """Stores all that decides which shoot these photos fall into. Their names wait until that is known."""
    if not carried:
        return
    with store.transaction():
        stored = store.photos.get(capture.id for capture, _ in carried)
        known = [(stored[capture.id], edits) for capture, edits in carried if capture.id in stored]
        store.documents(PINS).update({capture.id: edits.pin for capture, edits in carried if edits.pin})
        unpin_folders(store, {photo.shoot for photo, edits in known if edits.pin and not edits.folder_pin})
        pin_folders(store, {os.path.dirname(one.path): edits.folder_pin for one, edits in carried if edits.folder_pin})
        before = read_fixes(store)
        had = {_carried(fix) for photo, _ in known for fix in fixes_of(before, photo.capture)}
        taken_back = had.difference(*(edits.clock for _, edits in carried))
        fixes = {_carried(fix): fix for fix in before if _carried(fix) not in taken_back}
        for capture, edits in carried:
            for key in edits.clock:
                fix = fixes.get(key) or ClockFix(capture.camera, *key[1:], [], key[0])
                fixes[key] = replace(fix, folders=sorted({*fix.folders, os.path.dirname(capture.path)}))
        if list(fixes.values()) != before:
            save_fixes(store, list(fixes.values()))


def _carried(fix: ClockFix) -> tuple[str, float, float, int]:
    return fix.photo, fix.first, fix.last, fix.seconds
