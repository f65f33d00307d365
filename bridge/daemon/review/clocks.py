"""The seconds to add to each camera's clock, so that the page tells two shooters' day in order."""

from collections.abc import Sequence

from bridge.culling.clocks import clock_offsets
from bridge.pipeline.analyse import Analyser, bare_shot
from bridge.pipeline.lasting import fingerprint
from bridge.pipeline.session import Session
from bridge.store.photos import Capture

_known: dict[str, dict[str, float]] = {}  # by all that went into the estimate


def clocks(session: Session, captures: Sequence[Capture]) -> dict[str, float]:
    """Only the cameras that need any. Nothing is decoded: photos without present features have no say."""
    timed, given = (
        [capture for capture in captures if capture.taken is not None],
        session.settings.chapters.clock_offsets,
    )
    if len({capture.camera for capture in timed}) < 2:
        return {}
    basis = fingerprint(given, [(capture.digest, capture.taken) for capture in timed])
    if basis not in _known:
        analyser = Analyser(session, only=["embedding"])
        complete = session.store.features.complete({capture.digest for capture in timed}, analyser.stamps)
        shots = analyser.shots([capture for capture in timed if capture.digest in complete])
        _known[basis] = clock_offsets(shots or list(map(bare_shot, timed)), given)
    return {camera: offset for camera, offset in _known[basis].items() if offset}
