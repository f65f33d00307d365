"""Which photos make one shoot, and the id that each shoot keeps."""

from collections.abc import Sequence
from dataclasses import replace

from bridge.culling.grouping.clocks import given_offset
from bridge.culling.grouping.shoots import split_shoots
from bridge.pipeline.analyse import bare_shot
from bridge.pipeline.session import Session
from bridge.pipeline.stable_ids import lasting_ids
from bridge.store.photos import Capture

Shoots = dict[str, list[Capture]]  # by lasting id


def into_shoots(session: Session, captures: Sequence[Capture]) -> list[list[Capture]]:
    """By the clock offsets in the settings, so that a camera set to another time zone stays in its shoot."""
    by_id, given = {capture.id: capture for capture in captures}, session.settings.chapters.clock_offsets
    offsets = {camera: given_offset(camera, given) for camera in {capture.camera for capture in captures}}
    shots = [
        replace(shot, taken=shot.taken + offset) if (offset := offsets[shot.camera]) and shot.taken else shot
        for shot in map(bare_shot, captures)
    ]
    return [[by_id[shot.id] for shot in shoot] for shoot in split_shoots(shots)]


def named_shoots(session: Session, captures: Sequence[Capture]) -> Shoots:
    photos, shoots = session.store.photos, into_shoots(session, captures)
    groups = [[capture.id for capture in shoot] for shoot in shoots]
    previous = photos.shoot_ids(capture.id for capture in captures)
    ids = lasting_ids(groups, previous, [("shoot", ids[0]) for ids in groups], lambda new: photos.in_use("shoot", new))
    return dict(zip(ids, shoots, strict=True))
