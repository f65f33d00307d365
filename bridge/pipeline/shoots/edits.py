"""The photographer's changes to shoots: merge, split, rename, and fix a camera's clock. The number of keepers stays."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from bridge.culling.grouping.clocks import given_offset
from bridge.culling.grouping.shoots import SHOOT_GAP
from bridge.culling.verdict import Bucket
from bridge.errors import CullbridgeError
from bridge.photos.scan import present
from bridge.pipeline.cull import rejudge
from bridge.pipeline.judging import travel
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Session
from bridge.pipeline.shoots.membership import Shoots, by_time, named_shoots, new_ids
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.store.clock_fixes import ARRIVED, ClockFix, read_fixes, save_fixes, with_fixes, without_fixes
from bridge.store.corrections import photo_state
from bridge.store.notes import read_shoot, set_shoot
from bridge.store.photos import Photo
from bridge.store.shoot_edits import FOLDER_PINS, MAX_NAME, NAMES, PINS, pin_folders, unpin_folders
from bridge.store.store import Store

Regrouped = dict[str, list[Outcome]]  # by shoot, its photos; the shoot to open comes first


def rename_shoot(session: Session, shoot: str, name: str) -> None:
    """An empty name goes back to the folder's."""
    photos = _photos(session, shoot)
    if len(name := " ".join(name.split())) > MAX_NAME:
        raise CullbridgeError(f"a shoot's name may be at most {MAX_NAME} letters long")
    session.store.documents(NAMES).put(shoot, name)
    (session.write_later or partial(write_sidecars, session))(photos)  # their folders carry the name


def merge_shoots(session: Session, shoots: Sequence[str]) -> Regrouped:
    """The first keeps its id, name, taste and editor."""
    if len(shoots := list(dict.fromkeys(shoots))) < 2:
        raise CullbridgeError("choose at least two shoots to merge")
    store = session.store
    with store.transaction():
        photos = [photo for shoot in shoots for photo in _photos(session, shoot)]
        own = _common_folder([photo for photo in photos if photo.shoot == shoots[0]]) or ""
        if own != _common_folder(photos) and not store.documents(NAMES).get(shoots[0]):
            store.documents(NAMES).put(shoots[0], os.path.basename(own)[:MAX_NAME])  # or it would take its parent's
        pin_folders(
            store, {path: shoots[0] for path, id in store.documents(FOLDER_PINS).all().values() if id in shoots}
        )
        merged = _move(session, photos, {shoots[0]: [photo.capture for photo in photos]}, pin=True)
    return _rejudged(session, merged)


def split_shoot(session: Session, shoot: str, at: str | None = None) -> Regrouped:
    """The photo `at` begins a new shoot, with the whole of its stack. Without one, long pauses part the shoot again."""
    store = session.store
    with store.transaction():
        photos = _photos(session, shoot)
        parts = by_time(session, [photo.capture for photo in photos])
        if at is not None:
            ordered = [capture for part in parts for capture in part]
            stacks = {photo.id: photo.verdict.stack for photo in photos if photo.verdict}
            if at not in stacks:
                raise CullbridgeError("that photo is not in this shoot")
            start = next(place for place, capture in enumerate(ordered) if stacks[capture.id] == stacks[at])
            before = {stacks[capture.id] for capture in ordered[:start]}  # no stack lies in two shoots
            parts = [[one for one in ordered if (stacks[one.id] in before) == first] for first in (True, False)]
            if not before:
                raise CullbridgeError("the shoot begins with that photo; choose the first photo of the second part")
        elif len(parts) == 1:
            raise CullbridgeError(f"this shoot has no pause of more than {SHOOT_GAP // 3600} hours")
        unpin_folders(store, {shoot})
        ids = [shoot, *new_ids(session, parts[1:], taken={shoot})]
        split = _move(session, photos, dict(zip(ids, parts, strict=True)), pin=True)
    return _rejudged(session, split)


def fix_clock(session: Session, right: str, wrong: str) -> Regrouped:
    """These two photos show one moment. For this job, the camera that took `wrong` is set to the other's time."""
    store, given = session.store, session.settings.chapters.clock_offsets
    with store.transaction():
        if len(found := store.photos.get([right, wrong])) < 2:
            raise CullbridgeError("choose two different photos")
        good, bad = found[right], found[wrong]
        if good.capture.taken is None or bad.capture.taken is None:
            raise CullbridgeError("one of those photos does not say when it was taken")
        if good.capture.camera == bad.capture.camera:
            raise CullbridgeError("both photos are from the same camera; choose one from each")
        set_for_good, set_for_bad = (given_offset(photo.capture.camera, given) or 0 for photo in (good, bad))
        seconds = round(good.capture.taken + set_for_good - bad.capture.taken - set_for_bad)
        photos = [photo for shoot in dict.fromkeys((good.shoot, bad.shoot)) for photo in _photos(session, shoot)]
        times = [
            taken - (0 if photo.capture.camera == bad.capture.camera else seconds)
            for photo in photos
            if (taken := photo.capture.taken) is not None
            and photo.shoot == (bad if photo.capture.camera == bad.capture.camera else good).shoot
        ]
        folder = _common_folder(photos) or os.path.dirname(bad.capture.path)
        fix = ClockFix(bad.capture.camera, min(times) - SHOOT_GAP, max(times) + SHOOT_GAP, seconds, [folder], wrong)
        fixed = _with_clock_fixes(session, [*read_fixes(store), fix], fix, right)
    return _rejudged(session, fixed)


def unfix_clock(session: Session, photo: str) -> Regrouped:
    """Take back the fix that was made with this photo as the wrong one."""
    with session.store.transaction():
        fixes = read_fixes(session.store)
        if not (fix := next((fix for fix in fixes if fix.photo == photo), None)):
            raise CullbridgeError("that clock has not been changed")
        restored = _with_clock_fixes(session, [one for one in fixes if one.photo != photo], fix, photo)
    return _rejudged(session, restored)


def take_in(session: Session, folders: Iterable[Path] = ()) -> list[Outcome]:
    """Follow what another computer has decided in these folders, and any clock fix that has come from one before."""
    store = session.store
    photos = store.photos.each(id for folder in folders for id in travel.changed_in(store, folder))
    culled = [one for one in photos if photo_state(one).culled and os.path.exists(one.capture.path)]
    outcomes = write_sidecars(session, culled)
    for fix in (arrived := read_fixes(store, ARRIVED)):
        files = present(Path(file) for photo in _concerned(store, fix) for file in photo.capture.files)
        times = {capture.id: capture.taken for capture in gather(session, files)[0]}
        with store.transaction():
            near = _concerned(store, fix)
            captures = [replace(one.capture, taken=times.get(one.id, one.capture.taken)) for one in near]
            shoots = named_shoots(session, captures)
            now = {(id, one.id, one.taken) for id, members in shoots.items() for one in members}
            stands = now == {(one.shoot, one.id, one.capture.taken) for one in near}  # a cull has come between
            moved = [] if stands else _move(session, near, shoots)
        outcomes += chain.from_iterable(_rejudged(session, moved).values())
    if arrived:
        save_fixes(store, [fix for fix in read_fixes(store, ARRIVED) if fix not in arrived], ARRIVED)
    return outcomes


def _concerned(store: Store, fix: ClockFix, *others: str) -> list[Photo]:
    """The photos of the shoots that a fix takes from or adds to, and of those that hold these `others`."""
    spans = [(fix.first + shift, fix.last + shift) for shift in (0, fix.seconds)]
    shoots = {*store.photos.shoot_ids([fix.photo, *others]).values()} | {
        shoot.id
        for shoot in store.photos.shoots(map(Path, fix.folders))
        if any(first <= (shoot.end or 0) and (shoot.start or 0) <= last for first, last in spans)
    }
    return [photo for shoot in sorted(shoots) for photo in store.photos.in_shoot(shoot)]


def _with_clock_fixes(session: Session, fixes: list[ClockFix], changed: ClockFix, shown: str) -> list[str]:
    store, old = session.store, read_fixes(session.store)
    photos = _concerned(store, changed, shown)
    captures = [with_fixes(fixes, without_fixes(old, photo.capture)) for photo in photos]
    save_fixes(store, fixes)
    ids = _move(session, photos, named_shoots(session, captures))
    return sorted(ids, key=lambda id: id != store.photos.shoot_ids([shown]).get(shown))


def _move(session: Session, photos: Sequence[Photo], shoots: Shoots, pin: bool = False) -> list[str]:
    """Store the photos in their new shoots. A quota becomes the number of keepers that its new photos have."""
    store, before = session.store, {photo.id: photo for photo in photos}
    notes = {shoot: read_shoot(store, shoot) for shoot in {photo.shoot for photo in photos}}
    moved = [replace(before[one.id], capture=one, shoot=id) for id, captures in shoots.items() for one in captures]
    store.photos.put([photo for photo in moved if photo != before[photo.id]])
    if pin:
        store.documents(PINS).update({photo.id: photo.shoot for photo in moved})
    for id, captures in shoots.items():
        members = [before[capture.id] for capture in captures]
        origins = Counter(photo.shoot for photo in members)
        keep = None
        if any(notes[origin].keep is not None for origin in origins):
            elsewhere = store.photos.keepers(id).difference(photo.id for photo in members)
            buckets = [photo.placement(session.settings.sidecars).bucket for photo in members]
            keep = buckets.count(Bucket.KEEP) + len(elsewhere)
        set_shoot(store, id, replace(notes.get(id) or notes[origins.most_common(1)[0][0]], keep=keep))
    return list(shoots)


def _rejudged(session: Session, shoots: list[str]) -> Regrouped:
    return {shoot: rejudge(session, shoot) for shoot in shoots}


def _photos(session: Session, shoot: str) -> list[Photo]:
    if photos := session.store.photos.in_shoot(shoot):
        return photos
    raise CullbridgeError("there is no such shoot")


def _common_folder(photos: Sequence[Photo]) -> str | None:
    try:
        return os.path.commonpath({os.path.dirname(photo.capture.path) for photo in photos})
    except ValueError:  # on two of Windows' drives
        return None
