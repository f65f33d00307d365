"""Every number that decides a stack or a verdict, each with its unit and its reason.

The weights of the score are not here: they are a profile, which each photographer can replace.
"""

from dataclasses import dataclass, field

from bridge.culling.rules.choosing import ChoiceRules
from bridge.culling.rules.faults import FaultRules
from bridge.culling.rules.matching import MatchingRules
from bridge.culling.rules.moments import MomentRules
from bridge.culling.rules.people import PeopleRules
from bridge.culling.rules.stacks import LikenessRules, SeriesRules, StackRules


@dataclass(frozen=True)
class Rules:
    likeness: LikenessRules = field(default_factory=LikenessRules)
    stacks: StackRules = field(default_factory=StackRules)
    series: SeriesRules = field(default_factory=SeriesRules)
    matching: MatchingRules = field(default_factory=MatchingRules)
    people: PeopleRules = field(default_factory=PeopleRules)
    moments: MomentRules = field(default_factory=MomentRules)
    faults: FaultRules = field(default_factory=FaultRules)
    choice: ChoiceRules = field(default_factory=ChoiceRules)


RULES = Rules()
