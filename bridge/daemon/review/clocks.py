"""The seconds to add to each camera's clock, so that the page tells two shooters' day in order."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from bridge.culling.choosing import judge
from bridge.culling.grouping.clocks import clock_offsets
from bridge.library import Analyser, Session, bare_shot, fingerprint
from bridge.store.photos import Capture


def clocks(session: Session, shoot: str, captures: Sequence[Capture]) -> dict[str, float]:
    """Only the cameras that need any. Nothing is decoded: photos without present features have no say."""
    store, given = session.store, session.settings.chapters.clock_offsets
    timed = [capture for capture in captures if capture.taken is not None]
    if len({capture.camera for capture in timed}) < 2:
        return {}
    analyser = Analyser(session, only=["embedding"])
    basis = fingerprint(judge.VERSION, analyser.stamps, given, [(capture.digest, capture.taken) for capture in timed])
    if draft := store.results.get("clocks", [shoot]).get(basis):
        return json.loads(draft)
    complete = store.features.complete({capture.digest for capture in timed}, analyser.stamps)
    shots = analyser.shots([capture for capture in timed if capture.digest in complete]) or list(map(bare_shot, timed))
    offsets = {camera: offset for camera, offset in clock_offsets(shots, given).items() if offset}
    if len(complete) == len(timed):
        with suppress(sqlite3.OperationalError):  # a full disk must not hide the shoot
            store.results.put("clocks", [(shoot, basis, json.dumps(offsets).encode())])
    return offsets
