"""Whether one frame of a stack makes another unnecessary: as a spare, or as a reject."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bridge.culling.choosing.contender import Contender
from bridge.culling.grouping.likeness import Looks
from bridge.culling.people.people import Excuse
from bridge.culling.rules import RULES


class Rivals:
    def __init__(self, frames: Sequence[Contender]) -> None:
        self._shots = [frame.shot for frame in sorted(frames, key=lambda frame: frame.place)]

    def covers(self, keeper: Contender, frame: Contender, keepers: int) -> bool:
        """Whether the keeper, one of so many, shows the same moment and people at least as well."""
        if _tells_more(frame, keeper) or _has_others(frame, keeper):
            return False
        if not frame.sound or keeper.logit - frame.logit >= RULES.choice.behind:
            return True
        seconds = abs((frame.shot.taken or 0) - (keeper.shot.taken or 0))
        if frame.cast.happening.is_of("action") and seconds > RULES.stacks.one_movement[0]:
            return False  # the next kick of the same play
        # A long series can drift into another picture, which is worth keeping as it is as good.
        room = keepers <= len(self._shots) // RULES.choice.long_series and not frame.shot.burst
        return not room or self._same_picture[frame.place, keeper.place]

    def mends(self, other: Contender, frame: Contender) -> bool:
        """Whether `other` is the same picture of the same people, free of a fault that anyone would see in `frame`."""
        if frame.sound or not other.sound or not frame.cast.people <= set(other.cast.person.tolist()):
            return False
        if other.logit - frame.logit < RULES.choice.behind or not self._same_picture[frame.place, other.place]:
            return False
        if (Excuse.KISS in frame.cast.excuse) != (Excuse.KISS in other.cast.excuse):
            return False
        if frame.cast.blinking.any() and set(frame.cast.person[frame.cast.blinking]) <= other.open_eyed:
            return True
        return any(not defect.slight for defect in frame.defects) and not _is_focused_elsewhere(frame)

    @cached_property
    def _same_picture(self) -> np.ndarray:
        return Looks(self._shots).distances(slice(None), slice(None)) < RULES.choice.same_picture


def _tells_more(frame: Contender, keeper: Contender) -> bool:
    """It is the plainest frame of a key moment, the only embrace or laugh, or the pose before the keeper's moment."""
    ours, theirs = frame.cast.happening, keeper.cast.happening
    new = set(ours.named) - set(theirs.named)
    wanted = (moment.name for moment in ours.possible if moment.is_key or (moment.is_affection and moment in new))
    plainer = any(ours.margins[name] - theirs.margins.get(name, 0) > RULES.moments.doubt for name in wanted)
    return plainer or (frame.sound and frame.cast.posing and not keeper.posed)


def _has_others(frame: Contender, keeper: Contender) -> bool:
    """Whether someone poses in it who is not in the keeper. In a crowd or a tackle, faces come and go by chance."""
    if not frame.cast.posing:
        return False
    ours, theirs = frame.shot.features, keeper.shot.features
    sure = frame.cast.counts & ~frame.cast.averted & (ours.faces.confidence > RULES.choice.confident)
    if sure.sum() > len(theirs.faces):
        return True
    if frame.shot.identities and all(keeper.shot.identities):
        return bool({frame.shot.identities[face] for face in np.flatnonzero(sure)} - {None, *keeper.shot.identities})
    # Family formals have the couple in each frame, and only the others tell them apart.
    if not (frame.sound and keeper.cast.posing) or ours.style.is_grey != theirs.style.is_grey:
        return False
    return ((ours.appearance[sure] @ theirs.appearance.T).max(axis=1) < RULES.choice.someone_else).any()


def _is_focused_elsewhere(frame: Contender) -> bool:
    """The faces are soft but something of the people is sharp, perhaps a ring that is held out."""
    soft_faces = all(defect.fault == "focus" for defect in frame.defects) and frame.cast.counts.any()
    return bool(soft_faces and frame.shot.features.sharpness.subject.at_least < RULES.faults.soft)
