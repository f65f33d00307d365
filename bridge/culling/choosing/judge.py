"""Rank one stack and sort it into buckets. A frame is rejected only for a clear defect or a clearly better twin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bridge.culling.choosing import reasons
from bridge.culling.grouping.likeness import Looks
from bridge.culling.grouping.series import find_series
from bridge.culling.people import faces
from bridge.culling.people.people import Cast, casts
from bridge.culling.rules import RULES
from bridge.culling.scoring import ensemble, traits
from bridge.culling.scoring.defects import Defect, defects
from bridge.culling.scoring.profile import Profile
from bridge.culling.shot import Shot
from bridge.culling.verdict import Tier, Verdict

VERSION = 6  # raise it when stacks or verdicts change, and stored ones are worked out again

_OUTSTANDING = 0.895
_ORDINARY = 0.5  # a maybe that scores less gets the fewer stars
_SAME_PICTURE = 0.2  # frames further apart in looks are different pictures, and only a fault decides between them
_LONG = (6, 10)  # the stack sizes from which a second and a third keeper are allowed
_BEHIND, _FAR_BEHIND = 0.5, 1.4  # in logits; twice the blur is about 1.5
_BLURS = [traits.NAMES.index(name) for name in ("blur", "overall_blur")]
_ENOUGH_TWINS = 5  # with this many ahead, one more frame of the same people adds nothing
_SERIES = {"bracket": "an exposure bracket", "focus": "a focus stack", "panorama": "a panorama"}


@dataclass
class _Call:
    tier: Tier
    reasons: list[str]
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Frame:
    place: int
    shot: Shot
    cast: Cast
    row: np.ndarray
    logit: float
    score: float
    defects: list[Defect]

    @cached_property
    def fatal(self) -> bool:
        return any(defect.fatal for defect in self.defects)

    @cached_property
    def flawless(self) -> bool:
        return not self.defects and not self.cast.blinking.any()


def judge_stack(shots: Sequence[Shot], stack_id: str, profile: Profile, leader: str | None = None) -> list[Verdict]:
    """A verdict for each of `shots`, which are in the order of taking. `leader` is the photographer's own choice."""
    people = casts(shots)
    table = traits.table(shots, people)
    numbers = zip(table, ensemble.logits(table, profile), ensemble.scores(table, profile), strict=True)
    frames = [
        _Frame(place, shot, cast, row, float(logit), float(score), defects(shot.features, cast))
        for place, (shot, cast, (row, logit, score)) in enumerate(zip(shots, people, numbers, strict=True))
    ]
    ranked = sorted(frames, key=lambda frame: (frame.shot.id != leader, frame.fatal, -frame.logit, frame.place))
    calls = _Ranking(ranked, profile, leader is not None).calls()
    for kind, places in find_series(shots):
        # Its frames are parts of one picture, so they all go where the best of them goes.
        best = next(calls[frame.place] for frame in ranked if frame.place in places)
        for place in places:
            calls[place] = _Call(best.tier, [f"one of {len(places)} in {_SERIES[kind]}"])
    rank = {frame.place: rank for rank, frame in enumerate(ranked, 1)}
    return [_verdict(frame, calls[frame.place], stack_id, rank[frame.place], len(frames)) for frame in frames]


class _Ranking:
    def __init__(self, ranked: list[_Frame], profile: Profile, chosen: bool) -> None:
        self.ranked = ranked
        self.profile = profile
        self.chosen = chosen
        self.weights = ensemble.weights(profile)
        everything = slice(None)
        shots = [frame.shot for frame in ranked]
        self.distances = Looks(shots).distances(everything, everything) if len(ranked) > 1 else np.zeros((1, 1))
        self.keepers: list[int] = []

    def calls(self) -> dict[int, _Call]:
        calls = {}
        for rank, frame in enumerate(self.ranked):
            call = self._best(frame) if rank == 0 else self._other(rank, frame)
            own = [(defect.fault, defect.reason) for defect in frame.defects]
            if frame.cast.blinking.any() and not frame.fatal:
                own.append(("eyes", reasons.closed_eyes(frame.cast)))
            call.faults = [fault for fault, _ in own] + call.faults
            call.reasons = [reason for _, reason in own] + call.reasons or ["no faults found"]
            calls[frame.place] = call
        return calls

    def _best(self, frame: _Frame) -> _Call:
        if self.chosen:
            self.keepers.append(0)
            return _Call(Tier.KEEP, ["your choice of best frame"])
        if frame.fatal:
            return _Call(Tier.REJECT, [])
        said = []
        if len(self.ranked) > 1:
            said.append(reasons.best_of(len(self.ranked), frame.row - self.ranked[1].row, self.weights))
        if frame.flawless and frame.score >= self.profile.keep_from:
            self.keepers.append(0)
            said += [frame.cast.moment] if frame.cast.moment else []
            tier = Tier.OUTSTANDING if frame.score >= max(_OUTSTANDING, self.profile.keep_from) else Tier.KEEP
            return _Call(tier, said + reasons.standing_out(frame.row, self.weights, good=True))
        if frame.flawless:
            said += reasons.standing_out(frame.row, self.weights, good=False) or ["nothing stands out"]
        return _Call(Tier.LIKELY if frame.score >= _ORDINARY else Tier.UNLIKELY, said)

    def _other(self, rank: int, frame: _Frame) -> _Call:
        if frame.fatal:
            return _Call(Tier.REJECT, [])
        if self._is_another_keeper(rank, frame):
            self.keepers.append(rank)
            return _Call(Tier.KEEP, [f"a different moment in a series of {len(self.ranked)}"])
        # Only a usable frame with all of the same people can stand in for this one.
        rivals = [
            (ahead, other)
            for ahead, other in enumerate(self.ranked[:rank])
            if not other.fatal and frame.cast.people <= set(other.cast.person.tolist())
        ]
        for _, other in rivals:
            if self._mends(frame, other):
                return _Call(Tier.REJECT, self._against(frame, other), ["duplicate"])
        twins = {
            ahead: other
            for ahead, other in rivals
            if self.distances[rank, ahead] < _SAME_PICTURE and other.cast.moment == frame.cast.moment and other.flawless
        }
        for ahead, other in twins.items():
            if _is_clearly_behind(frame, other, self.distances[rank, ahead], len(twins)):
                return _Call(Tier.REJECT, self._against(frame, other), ["duplicate"])
        if self._adds_nothing(frame, [other for _, other in rivals]):
            return _Call(Tier.REJECT, self._against(frame, self.ranked[0]), ["duplicate"])
        said = self._against(frame, self.ranked[0])
        if not rivals and frame.cast.people:
            said.insert(0, "no better frame has all of its people")
        close = frame.flawless and frame.score >= _ORDINARY and len(twins) < 2
        return _Call(Tier.LIKELY if close else Tier.UNLIKELY, said, ["duplicate"])

    def _is_another_keeper(self, rank: int, frame: _Frame) -> bool:
        room = 1 + sum(len(self.ranked) >= size for size in _LONG)
        if not (0 < len(self.keepers) < room and frame.flawless and frame.score >= self.profile.keep_from):
            return False
        return self.ranked[0].logit - frame.logit < _BEHIND and all(
            self.distances[rank, kept] > _SAME_PICTURE or self.ranked[kept].cast.moment != frame.cast.moment
            for kept in self.keepers
        )

    def _mends(self, frame: _Frame, other: _Frame) -> bool:
        """Whether `other` is clearly better, and free of what is wrong with `frame`."""
        if frame.flawless or other.logit - frame.logit < _BEHIND or other.defects:
            return False
        open_eyed = set(other.cast.person[other.cast.closed < RULES.people.open].tolist())
        blinkers = set(frame.cast.person[frame.cast.blinking].tolist())
        if blinkers and blinkers <= open_eyed and not other.cast.blinking.any():
            return True
        same_moment = other.cast.moment == frame.cast.moment
        return bool(frame.defects) and same_moment and other.logit - frame.logit > _FAR_BEHIND

    def _adds_nothing(self, frame: _Frame, rivals: list[_Frame]) -> bool:
        """In a long series, many better frames stand in for it even if none is its twin."""
        better = [other for other in rivals if other.flawless and other.logit - frame.logit > _BEHIND / 2]
        if frame.cast.people:
            return sum(other.cast.moment == frame.cast.moment for other in better) >= _ENOUGH_TWINS
        # A robot's burst sweeps on past the people whom it stopped for.
        return bool(
            frame.shot.burst and frame.shot.features.subject.people == 0 and any(one.cast.people for one in better)
        )

    def _against(self, frame: _Frame, better: _Frame) -> list[str]:
        return reasons.against(better.shot.name, better.row - frame.row, self.weights)


def _is_clearly_behind(frame: _Frame, twin: _Frame, distance: float, twins: int) -> bool:
    """The more alike the two are, and the more twins are ahead, the less is lost by rejecting this one."""
    lead = twin.logit - frame.logit
    if len(frame.cast.people) < 0.8 * len(twin.cast.people):
        return False  # faces that are hidden may be in an embrace
    if not frame.cast.people:
        return lead > _FAR_BEHIND  # it may belong to a focus stack or a panorama that the camera did not declare
    blur, overall = (frame.row - twin.row)[_BLURS]
    if blur > 0.5 and overall < blur / 2:
        return False  # the focus lies elsewhere, perhaps on a ring held out
    margin = np.interp(distance, (_SAME_PICTURE / 3, _SAME_PICTURE), (_BEHIND, _FAR_BEHIND)) / twins**0.5
    return twins >= _ENOUGH_TWINS or lead > margin


def _verdict(frame: _Frame, call: _Call, stack_id: str, rank: int, size: int) -> Verdict:
    features = frame.shot.features
    return Verdict(
        photo=frame.shot.id,
        tier=call.tier,
        score=round(frame.score, 4),
        stack=stack_id,
        rank=rank,
        stack_size=size,
        reasons=call.reasons,
        faults=call.faults,
        subject_area=None if np.isnan(features.subject.area) else round(features.subject.area, 4),
        emotion=faces.mood(features, frame.cast),
        faces=faces.describe(features, frame.cast, frame.shot.identities),
    )
