"""When two faces in neighbouring frames are one person."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MatchingRules:
    same_person: float = 0.75  # cosine of two appearances; less alike than this, they are two people
    turned: float = 0.005  # the likeness that one person loses with each degree of turn
    relit: float = 0.2  # and with each stop of exposure
    changed: float = 1.0  # added to two frames' distance when their people differ; further than any stack reaches
    perhaps_changed: float = 0.12  # likewise for one face fewer, which may only be turned away
