"""Rank one stack and sort it into keepers, spares, maybes and rejects.

A frame is rejected only for a fault that anyone would see. Being second best makes it a spare.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_high

import numpy as np

from bridge.culling.choosing import reasons
from bridge.culling.choosing.contender import Contender
from bridge.culling.choosing.rivals import Rivals
from bridge.culling.grouping.series import find_series
from bridge.culling.people import faces
from bridge.culling.people.people import casts, posed_in
from bridge.culling.scoring import ensemble, traits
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


def judge_stack(shots: Sequence[Shot], stack_id: str, profile: Profile, leader: str | None = None) -> list[Verdict]:
    """A verdict for each of `shots`, which are in the order of taking. `leader` is the photographer's own choice."""
    people = casts(shots)
    table = traits.table(shots, people)
    numbers = zip(table, ensemble.logits(table, profile), ensemble.scores(table, profile), strict=True)
    frames = [
        Contender(place, shot, cast, row, float(logit), float(score), posed)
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


def _ranked(frames: list[Contender], leader: str | None) -> list[Contender]:
    """By score, but a fault goes behind, and lost eyes go behind every frame that shows them open."""
    faces_show = median_high([frame.cast.legible for frame in frames if not frame.fatal] or [0]) > 0

    def merit(frame: Contender) -> tuple[bool, bool, float]:
        # A frame whose faces are lost or smeared is not sound merely because no fault can be read in them.
        lost = faces_show and not frame.cast.legible and not frame.cast.happening.is_of("action")
        return frame.fatal, lost or bool(frame.defects), -frame.logit

    best = min(frames, key=merit)

    def place(frame: Contender) -> tuple[bool, tuple[bool, bool, float], bool, float]:
        lost = frame.eyes_lost
        opened = [one for one in frames if lost and lost <= one.open_eyed and not (one.eyes_lost or one.fatal)]
        if frame is best and frame.sound and not any(one.sound for one in opened):
            opened = []  # a sharp laugh is better than a smeared pose
        return frame.shot.id != leader, max(map(merit, [frame, *opened])), bool(lost), -frame.logit

    return sorted(frames, key=place)


class _Ranking:
    def __init__(self, ranked: list[Contender], profile: Profile, leader: str | None) -> None:
        self.ranked, self.profile, self.leader = ranked, profile, leader
        self.weights, self.rivals = ensemble.weights(profile), Rivals(ranked)
        self.keepers: list[Contender] = []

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

    def _call(self, frame: Contender) -> _Call:
        best = self.ranked[0]
        if frame.shot.id == self.leader:
            return _Call(Tier.KEEP, ["your choice of best frame"])
        if frame.fatal:
            return _Call(Tier.REJECT, [])
        if self._is_empty(frame):
            return _Call(Tier.REJECT, ["nobody in the frame"], ["duplicate"])
        if mended := next((other for other in self.ranked if self.rivals.mends(other, frame)), None):
            return _Call(Tier.REJECT, self._against(frame, mended), ["duplicate"])
        if keeper := next((one for one in self.keepers if self.rivals.covers(one, frame, len(self.keepers))), None):
            return _Call(_SPARE, self._against(frame, keeper), ["duplicate"])
        said = []
        if frame is best and len(self.ranked) > 1:
            said.append(reasons.best_of(frame.row, np.array([other.row for other in self.ranked[1:]]), self.weights))
        if frame.sound and frame.score >= self.profile.keep_from:
            what = "moment" if frame.cast.happening.is_of("action") else "picture"
            said += [f"a different {what} from {self.keepers[0].shot.name}"] if self.keepers else []
            return _Call(Tier.KEEP, said + reasons.strengths(frame.shot.features, frame.cast, frame.row, self.weights))
        if frame is not best:
            return _Call(Tier.LIKELY, self._against(frame, best), ["duplicate"])
        return _Call(Tier.LIKELY, said + (reasons.weaknesses(frame.row, self.weights) if frame.sound else []))

    def _is_empty(self, frame: Contender) -> bool:
        """A robot's burst sweeps on past the people whom it stopped for."""
        nobody = frame.shot.burst and frame.shot.features.subject.people == 0 and not frame.cast.people
        return bool(nobody) and any(keeper.cast.people for keeper in self.keepers)

    def _against(self, frame: Contender, better: Contender) -> list[str]:
        return reasons.against(better.shot.name, better.row, frame.row, self.weights, frame.cast)


def _verdict(frame: Contender, call: _Call, stack_id: str, rank: int, size: int) -> Verdict:
    features, found = frame.shot.features, frame.cast.happening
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
        moments=[moment.name for moment in found.named],
        sureness={moment.name: round(found.sureness(moment), 3) for moment in found.possible},
        peak=round(min(max(found.peak, 0), 1), 3) if found.is_of("action") or found.is_affectionate else 0,
    )
