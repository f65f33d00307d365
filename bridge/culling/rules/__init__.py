"""Every number that decides a stack or a verdict, each with its unit and its reason.

The weights of the score are not here: they are a profile, which each photographer can replace.
"""

from dataclasses import dataclass, field

from bridge.culling.rules.chapters import ChapterRules
from bridge.culling.rules.choosing import ChoiceRules, GalleryRules
from bridge.culling.rules.faults import FaultRules
from bridge.culling.rules.full_focus import FullFocusRules
from bridge.culling.rules.matching import MatchingRules
from bridge.culling.rules.moments import MomentRules
from bridge.culling.rules.people import PeopleRules
from bridge.culling.rules.recognition import RecognitionRules
from bridge.culling.rules.scoring import TraitRules
from bridge.culling.rules.shoots import ShootRules
from bridge.culling.rules.stacks import LikenessRules, SeriesRules, StackRules


@dataclass(frozen=True)
class Rules:
    shoots: ShootRules = field(default_factory=ShootRules)
    chapters: ChapterRules = field(default_factory=ChapterRules)
    likeness: LikenessRules = field(default_factory=LikenessRules)
    stacks: StackRules = field(default_factory=StackRules)
    series: SeriesRules = field(default_factory=SeriesRules)
    matching: MatchingRules = field(default_factory=MatchingRules)
    recognition: RecognitionRules = field(default_factory=RecognitionRules)
    people: PeopleRules = field(default_factory=PeopleRules)
    moments: MomentRules = field(default_factory=MomentRules)
    faults: FaultRules = field(default_factory=FaultRules)
    full_focus: FullFocusRules = field(default_factory=FullFocusRules)
    traits: TraitRules = field(default_factory=TraitRules)
    choice: ChoiceRules = field(default_factory=ChoiceRules)
    gallery: GalleryRules = field(default_factory=GalleryRules)


RULES = Rules()
