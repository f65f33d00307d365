"""The submodels' features as one row of named numbers a frame, which the ensemble weighs.

A trait is 0 for an ordinary good photo and when its submodel is off or has nothing to say, so a photo without people
gains and loses nothing by it. One unit is about a difference that a photographer would notice.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.culling.moments import catalogue
from bridge.culling.people.people import Cast, casts, posed_in
from bridge.culling.scoring.comparison import compare
from bridge.culling.scoring.frame_traits import own_traits
from bridge.culling.shot import Shot


@dataclass(frozen=True)
class Trait:
    name: str
    sign: int  # -1: more is never better; 1: never worse; 0: a matter of taste
    more: str  # what a high value is, as a photographer would say
    less: str


TRAITS = (
    Trait("blur", -1, "soft focus", "sharp focus"),
    Trait("softer_eyes", -1, "eyes that are soft at full size", "eyes that are sharp at full size"),
    Trait("overall_blur", -1, "a soft picture", "crisp detail"),
    Trait("blink", -1, "closed eyes", "open eyes"),
    Trait("blinks", -1, "several closed eyes", "everyone's eyes open"),
    Trait("narrowed", -1, "half-closed eyes", "wide-open eyes"),
    Trait("looking_away", 0, "looking away", "looking at the camera"),
    Trait("face_missing", -1, "a hidden face", "everyone in view"),
    Trait("dark", -1, "underexposure", "enough light"),
    Trait("darker", -1, "less light than its neighbours", "good exposure"),
    Trait("blown", -1, "blown highlights", "highlights with detail"),
    Trait("more_blown", -1, "more blown highlights than its neighbours", "good exposure"),
    Trait("backlit", -1, "a face in shadow", "light on the face"),
    Trait("harsh_light", -1, "harsh light on the face", "soft light"),
    Trait("flare", -1, "flare across the face", "a face clear of flare"),
    Trait("noise", -1, "noise", "clean tones"),
    Trait("face_cut", -1, "a face cut by the edge", "whole faces"),
    Trait("head_cut", -1, "the top of a head cut off", "room above the heads"),
    Trait("blocked", -1, "someone in the way", "a clear view"),
    Trait("small_people", 0, "small figures", "people large enough to know"),
    Trait("peak", 0, "the height of a movement", "stillness"),
    Trait("moment", 0, "a moment that tells the story", "quiet pictures"),
    Trait("centred_action", 0, "the action in the middle of the frame", "the action at the edge"),
    Trait("subject_cut", 0, "a subject cut by the edge", "room around the subject"),
    Trait("smile", 0, "smiles", "serious faces"),
    Trait("grimace", 0, "strong expressions", "calm expressions"),
    Trait("face_quality", 1, "pleasant faces towards the camera", "unposed faces"),
    Trait("picture_quality", 0, "well-placed faces", "unusually placed faces"),
    Trait("people", 0, "people", "pictures without people"),
    Trait("group", 0, "groups", "few people"),
    Trait("closeness", 0, "close framing", "wide framing"),
    Trait("centred", 0, "a centred subject", "an off-centre subject"),
    Trait("thirds", 0, "a subject on a third", "a subject off the thirds"),
    Trait("balance", 0, "a balanced frame", "an unbalanced frame"),
    Trait("brightness", 0, "bright pictures", "dark, moody pictures"),
    Trait("contrast", 0, "strong contrast", "gentle contrast"),
    Trait("saturation", 0, "rich colour", "muted colour"),
    Trait("warmth", 0, "warm colour", "cool colour"),
    Trait("monochrome", 0, "black-and-white", "colour"),
    Trait("colour_harmony", 0, "one family of colours", "contrasting colours"),
    Trait("texture", 0, "busy texture", "plain surfaces"),
    *(Trait(f"shows {name}", 0, f"pictures of {one.says}", "other pictures") for name, one in catalogue().items()),
)
NAMES = tuple(trait.name for trait in TRAITS)


def table(stack: Sequence[Shot], people: Sequence[Cast] | None = None) -> np.ndarray:
    """A row for each frame of one stack and a column for each of TRAITS. `people` is `casts(stack)`, if at hand."""
    people = people or casts(stack)
    rows = list(map(own_traits, (shot.features for shot in stack), people, posed_in(people)))
    if len(stack) > 1:
        compare(stack, people, rows)
    return np.nan_to_num([[row.get(name, 0.0) for name in NAMES] for row in rows])
