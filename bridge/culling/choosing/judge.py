"""Rank one stack and sort it into keepers, spares, maybes and rejects.

A frame is rejected only for a fault that anyone would see. Being second best makes it a spare.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_high

import numpy as np

from bridge.culling.choosing import reasons
from bridge.culling.grouping.likeness import Looks
from bridge.culling.grouping.series import find_series
from bridge.culling.people import faces
from bridge.culling.people.people import Cast, Excuse, casts, posed_in
from bridge.culling.rules import RULES
from bridge.culling.scoring import ensemble, traits
from bridge.culling.scoring.defects import Defect, defects
from bridge.culling.scoring.profile import Profile
from bridge.culling.shot import Shot
from bridge.culling.verdict import Tier, Verdict

_SERIES = {"bracket": "an exposure bracket", "focus": "a focus stack", "panorama": "a panorama"}
_SPARE = Tier.UNLIKELY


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
    posed: bool  # it belongs to a series in which the people pose

    @cached_property
    def defects(self) -> list[Defect]:
        found = defects(self.shot.features, self.cast)
        if self.cast.happening.is_of("detail"):  # the faces behind the rings are soft on purpose
            return [defect for defect in found if defect.fatal or defect.fault == "exposure"]
        return found

    @cached_property
    def fatal(self) -> bool:
        return any(defect.fatal for defect in self.defects)

    @cached_property
    def shut(self) -> set[int]:
        """Whose closed eyes count against it. In a posed series those of a laugh do too."""
        faces = self.cast.shut & (self.cast.excuse != Excuse.KISS) if self.posed else self.cast.blinking
        return set(self.cast.person[faces].tolist())

    @cached_property
    def open_eyed(self) -> set[int]:
        return set(self.cast.person[(self.cast.closed < RULES.people.open) & ~self.cast.smeared].tolist())

    @cached_property
    def sound(self) -> bool:
        return not self.defects and not self.cast.blinking.any()


def judge_stack(shots: Sequence[Shot], stack_id: str, profile: Profile, leader: str | None = None) -> list[Verdict]:
    """A verdict for each of `shots`, which are in the order of taking. `leader` is the photographer's own choice."""
    people = casts(shots)
    table = traits.table(shots, people)
    numbers = zip(table, ensemble.logits(table, profile), ensemble.scores(table, profile), strict=True)
    frames = [
        _Frame(place, shot, cast, row, float(logit), float(score), posed)
        for place, (shot, cast, posed, (row, logit, score)) in enumerate(
            zip(shots, people, posed_in(people), numbers, strict=True)
        )
    ]
    ranked = _ranked(frames, leader)
    calls = _Ranking(ranked, profile, leader).calls()
    for kind, places in find_series(shots):
        # Its frames are parts of one picture, so they all go where the best of them goes.
        best = next(calls[frame.place] for frame in ranked if frame.place in places)
        for place in places:
            calls[place] = _Call(best.tier, [f"one of {len(places)} in {_SERIES[kind]}"])
    rank = {frame.place: rank for rank, frame in enumerate(ranked, 1)}
    return [_verdict(frame, calls[frame.place], stack_id, rank[frame.place], len(frames)) for frame in frames]


def _ranked(frames: list[_Frame], leader: str | None) -> list[_Frame]:
    """By score, but a fault goes behind, and shut eyes go behind every frame that shows them open."""
    faces_show = median_high(frame.cast.legible for frame in frames) > 0

    def merit(frame: _Frame) -> tuple[bool, bool, float]:
        # A frame whose faces are lost or smeared is not sound merely because no fault can be read in them.
        lost = faces_show and not frame.cast.legible and not frame.cast.happening.is_of("action")
        return frame.fatal, lost or bool(frame.defects), -frame.logit

    best = min(frames, key=merit)

    def place(frame: _Frame) -> tuple[bool, tuple[bool, bool, float], bool, float]:
        # A laugh that beats them all keeps its lead.
        gives_way = frame.shut and (frame is not best or frame.cast.blinking.any())
        opened = (one for one in frames if gives_way and frame.shut <= one.open_eyed and not (one.shut or one.fatal))
        return frame.shot.id != leader, max(map(merit, [frame, *opened])), bool(frame.shut), -frame.logit

    return sorted(frames, key=place)


class _Ranking:
    def __init__(self, ranked: list[_Frame], profile: Profile, leader: str | None) -> None:
        self.ranked, self.profile, self.leader = ranked, profile, leader
        self.weights = ensemble.weights(profile)
        self.keepers: list[_Frame] = []

    def calls(self) -> dict[int, _Call]:
        calls = {}
        # Sound frames first, so that a faulty one is weighed against every keeper.
        for frame in sorted(self.ranked, key=lambda one: (one.shot.id != self.leader, not one.sound)):
            call = self._call(frame)
            if call.tier is Tier.KEEP:
                self.keepers.append(frame)
            own = [(defect.fault, defect.reason) for defect in frame.defects]
            if frame.cast.blinking.any() and not frame.fatal:
                own.append(("eyes", reasons.closed_eyes(frame.cast)))
            call.faults = [fault for fault, _ in own] + call.faults
            call.reasons = [reason for _, reason in own] + call.reasons or ["no faults found"]
            calls[frame.place] = call
        return calls

    def _call(self, frame: _Frame) -> _Call:
        best = self.ranked[0]
        if frame.shot.id == self.leader:
            return _Call(Tier.KEEP, ["your choice of best frame"])
        if frame.fatal:
            return _Call(Tier.REJECT, [])
        if self._is_empty(frame):
            return _Call(Tier.REJECT, ["nobody in the frame"], ["duplicate"])
        if mended := next((other for other in self.ranked if self._mends(other, frame)), None):
            return _Call(Tier.REJECT, self._against(frame, mended), ["duplicate"])
        if keeper := next((keeper for keeper in self.keepers if self._covers(keeper, frame)), None):
            return _Call(_SPARE, self._against(frame, keeper), ["duplicate"])
        said = []
        if frame is best and len(self.ranked) > 1:
            said.append(reasons.best_of(frame.row, np.array([other.row for other in self.ranked[1:]]), self.weights))
        if frame.sound and frame.score >= self.profile.keep_from:
            said += [f"a different picture from {self.keepers[0].shot.name}"] if self.keepers else []
            return _Call(Tier.KEEP, said + reasons.strengths(frame.shot.features, frame.cast, frame.row, self.weights))
        if frame is not best:
            return _Call(Tier.LIKELY, self._against(frame, best), ["duplicate"])
        return _Call(Tier.LIKELY, said + (reasons.weaknesses(frame.row, self.weights) if frame.sound else []))

    def _covers(self, keeper: _Frame, frame: _Frame) -> bool:
        """Whether the keeper shows the same moment and people at least as well."""
        ours, theirs = frame.cast.happening, keeper.cast.happening
        for moment in ours.possible:
            # The plainest frame of a key moment is kept, and one frame of an embrace or a laugh.
            wanted = moment.weight > 2 or (moment.is_affection and moment in set(ours.named) - set(theirs.named))
            if wanted and ours.margins[moment.name] - theirs.margins.get(moment.name, 0) > RULES.moments.doubt:
                return False
        if frame.sound and frame.cast.posing and not keeper.posed:
            return False  # nor does a key moment stand in for the pose before it
        if self._has_others(frame, keeper):
            return False
        as_good = frame.sound and keeper.logit - frame.logit < RULES.choice.behind
        seconds = abs((frame.shot.taken or 0) - (keeper.shot.taken or 0))
        if as_good and ours.is_of("action") and seconds > RULES.stacks.one_movement[0]:
            return False  # the next kick of the same play
        # A long series can drift into another picture, which is worth keeping if it is as good.
        room = len(self.keepers) <= len(self.ranked) // RULES.choice.long_series and not frame.shot.burst
        return not (room and as_good) or self._same_picture[frame.place, keeper.place]

    def _has_others(self, frame: _Frame, keeper: _Frame) -> bool:
        """Whether someone poses in it who is not in the keeper. In a crowd or a tackle, faces come and go by chance."""
        if not frame.cast.posing or frame.cast.happening.is_of("action"):
            return False
        ours, theirs = frame.shot.features, keeper.shot.features
        sure = frame.cast.counts & (ours.faces.confidence > RULES.choice.confident)
        if sure.sum() > len(theirs.faces):
            return True
        if frame.shot.identities and all(keeper.shot.identities):
            return bool(
                {frame.shot.identities[face] for face in np.flatnonzero(sure)} - {None, *keeper.shot.identities}
            )
        # Family formals have the couple in each frame, and only the others tell them apart.
        if not (frame.sound and keeper.cast.posing) or abs(ours.style.monochrome - theirs.style.monochrome) > 0.5:
            return False
        unmatched = (ours.appearance[sure] @ theirs.appearance.T).max(axis=1) < RULES.choice.someone_else
        return unmatched.any() and keeper.logit - frame.logit < RULES.choice.far_behind

    def _mends(self, other: _Frame, frame: _Frame) -> bool:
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

    def _is_empty(self, frame: _Frame) -> bool:
        """A robot's burst sweeps on past the people whom it stopped for."""
        nobody = frame.shot.burst and frame.shot.features.subject.people == 0 and not frame.cast.people
        return bool(nobody) and any(keeper.cast.people for keeper in self.keepers)

    @cached_property
    def _same_picture(self) -> np.ndarray:
        shots = [frame.shot for frame in sorted(self.ranked, key=lambda frame: frame.place)]
        return Looks(shots).distances(slice(None), slice(None)) < RULES.choice.same_picture

    def _against(self, frame: _Frame, better: _Frame) -> list[str]:
        return reasons.against(better.shot.name, better.row, frame.row, self.weights, bool(frame.cast.people))


def _is_focused_elsewhere(frame: _Frame) -> bool:
    """The faces are soft but something of the people is sharp, perhaps a ring that is held out."""
    soft_faces = all(defect.fault == "focus" for defect in frame.defects) and frame.cast.counts.any()
    return bool(soft_faces and frame.shot.features.sharpness.subject.at_least < RULES.faults.soft)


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
        spare=call.tier is _SPARE,
        moments=[moment.name for moment in frame.cast.happening.named],
    )
