"""How far the clocks of a shoot's cameras are apart, from when each of them saw the same scenes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bridge.culling.grouping.likeness import unit_rows
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot

_BLUR = np.array([1, 2, 3, 2, 1]) / 3  # steps within which two frames count as the same instant


def clock_offsets(shots: Sequence[Shot], given: Mapping[str, float]) -> dict[str, float]:
    """The seconds to add to each camera's clock. An offset that is not `given`, and not clear from the photos, is 0."""
    frames = defaultdict(list)
    for shot in shots:
        if shot.taken is not None:
            frames[shot.camera].append(shot)
    offsets = {camera: offset for camera in frames if (offset := given_offset(camera, given)) is not None}
    busiest_first = sorted(frames.keys() - offsets.keys(), key=lambda camera: (-len(frames[camera]), camera))
    for place, camera in enumerate(busiest_first):
        settled = [shot for other in offsets for shot in frames[other]]
        can_compare = place > 0 and all(shot.features.has("embedding") for shot in shots)
        offsets[camera] = _estimate(settled, offsets, frames[camera]) if can_compare else 0.0
    return offsets


def same_moment(ones: Sequence[Shot], others: Sequence[Shot]) -> tuple[str, str]:
    """The ids of the two frames that look most alike, among those taken together if the two days can be lined up."""
    mine, theirs = (np.array([shot.taken or 0 for shot in side]) for side in (ones, others))
    likeness = looks(ones) @ looks(others).T
    start = float(theirs.min() - mine.min())  # so that a clock that is years out is compared too
    if offset := _estimate(list(ones), {ones[0].camera: start}, list(others)):
        likeness += np.abs(mine[:, None] + start - theirs - offset) <= 2 * RULES.shoots.clock_step
    one, other = np.unravel_index(likeness.argmax(), likeness.shape)
    return ones[one].id, others[other].id


def given_offset(camera: str, given: Mapping[str, float]) -> float | None:
    """A camera may be named by its model, its serial number or both. The fullest name that fits counts."""
    fitting = [name for name in given if _words(name) and _words(name) <= _words(camera)]
    return given[max(fitting, key=len)] if fitting else None


def looks(shots: Iterable[Shot]) -> np.ndarray:
    """A unit vector for what each frame shows."""
    return unit_rows(np.array([shot.features.embedding.pooled for shot in shots], np.float32))


def _words(name: str) -> set[str]:
    return set(name.casefold().replace("-", " ").replace("_", " ").split())


def _estimate(settled: list[Shot], offsets: Mapping[str, float], frames: list[Shot]) -> float:
    """Slides one camera's day along the others', to where their pictures agree most."""
    their_steps, theirs = _timeline(settled, offsets)
    my_steps, mine = _timeline(frames, {})
    span = max(their_steps[-1], my_steps[-1]) - min(their_steps[0], my_steps[0])
    if (
        min(len(theirs), len(mine)) < RULES.shoots.least_frames
        or span * RULES.shoots.clock_step > RULES.shoots.longest_compared
    ):
        return 0.0
    centre = np.vstack([theirs, mine]).mean(axis=0)
    likeness = unit_rows(theirs - centre) @ unit_rows(mine - centre).T
    lags = (their_steps[:, None] - my_steps + span).ravel()
    agreement, pairs = (
        np.convolve(np.bincount(lags, weights, 2 * span + 1), _BLUR, "same") for weights in (likeness.ravel(), None)
    )
    best = int(agreement.argmax())
    clear = pairs[best] >= RULES.shoots.least_frames and agreement[best] >= RULES.shoots.least_likeness * pairs[best]
    return (
        float((best - span) * RULES.shoots.clock_step)
        if clear and agreement[best] > RULES.shoots.clearly_better * agreement[span]
        else 0.0
    )


def _timeline(shots: list[Shot], offsets: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """The steps of time in which there are frames, and one look for each, so that a burst has one vote."""
    times = np.array([(shot.taken or 0) + offsets.get(shot.camera, 0) for shot in shots])
    steps, which = np.unique((times // RULES.shoots.clock_step).astype(np.int64), return_inverse=True)
    each = looks(shots)
    sums = np.zeros((len(steps), each.shape[1]), np.float32)
    np.add.at(sums, which, each)
    return steps, unit_rows(sums)
