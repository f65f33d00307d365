"""One frame of a stack, with all that judging knows of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.culling.people.people import Cast, Excuse
from bridge.culling.rules import RULES
from bridge.culling.scoring.defects import Defect, defects
from bridge.culling.shot import Shot


@dataclass(frozen=True)
class Contender:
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
    def eyes_lost(self) -> set[int]:
        """Who blinks or has turned away. In a posed series the closed eyes of a laugh count too."""
        faces = self.cast.shut & (self.cast.excuse != Excuse.KISS) if self.posed else self.cast.blinking
        return set(self.cast.person[faces | self.cast.averted].tolist())

    @cached_property
    def open_eyed(self) -> set[int]:
        return set(self.cast.person[(self.cast.closed < RULES.people.open) & ~self.cast.smeared].tolist())

    @cached_property
    def sound(self) -> bool:
        return not self.defects and not self.cast.blinking.any()
