"""The submodels' features as one row of named numbers a frame, which the ensemble weighs.

A trait is 0 for an ordinary good photo and when its submodel is off or has nothing to say, so a photo without people
gains and loses nothing by it. One unit is about a difference that a photographer would notice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.culling.people.people import LOOKING, Cast, casts
from bridge.culling.scoring.comparison import compare
from bridge.culling.shot import Shot
from bridge.features import EMOTIONS, Analysis, Blur, Levels


@dataclass(frozen=True)
class Trait:
    name: str
    sign: int  # -1: more is never better; 1: never worse; 0: a matter of taste
    more: str  # what a high value is, as a photographer would say
    less: str


TRAITS = (
    Trait("blur", -1, "soft focus", "sharp focus"),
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
    Trait("noise", -1, "noise", "clean tones"),
    Trait("face_cut", -1, "a face cut by the edge", "whole faces"),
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
)
NAMES = tuple(trait.name for trait in TRAITS)

_FLAT = 0.35
_SHARP = 0.36  # the blur of an ordinary good frame, in thousandths of its long edge


def table(stack: Sequence[Shot], people: Sequence[Cast] | None = None) -> np.ndarray:
    """A row for each frame of one stack and a column for each of TRAITS. `people` is `casts(stack)`, if at hand."""
    people = people or casts(stack)
    rows = [
        _focus(shot.analysis, cast) | _faces(shot.analysis, cast) | _light(shot.analysis) | _look(shot.analysis)
        for shot, cast in zip(stack, people, strict=True)
    ]
    if len(stack) > 1:
        compare(stack, people, rows)
    return np.array([[row.get(name, 0.0) for name in NAMES] for row in rows], np.float64)


def key_blur(analysis: Analysis, cast: Cast) -> Blur:
    """Where focus matters: the eyes, else the subject, else anywhere."""
    sharpness = analysis["sharpness"]
    if cast.counts.any():
        # In a couple one face is often a little out of the plane, so the sharper ones speak louder.
        faces = Blur(*sharpness["faces"].T)
        estimate, at_least = ((cast.weight @ column**-2) ** -0.5 for column in (faces.estimate, faces.at_least))
        return Blur(estimate, at_least, cast.weight @ faces.shake)
    return Blur(*sharpness.get("subject", sharpness["sharpest"]))


def least_blur(analysis: Analysis) -> Blur:
    """Of the sharpest thing found. In a pan that is a face, though the streaks have more contrast."""
    sharpness = analysis["sharpness"]
    regions = np.vstack([sharpness[name] for name in ("sharpest", "subject", "faces") if name in sharpness])
    return Blur(*regions[Blur(*regions.T).estimate.argmin()])


def _focus(analysis: Analysis, cast: Cast) -> dict[str, float]:
    if "sharpness" not in analysis:
        return {}
    sharpness = analysis["sharpness"]
    key = key_blur(analysis, cast).likely
    softest = Blur(*sharpness["faces"][cast.counts].T).likely.max() if cast.counts.any() else key
    # Brightening lifts noise too.
    white = max(0.3, float(Levels(*analysis["exposure"]["frame"]).brightest)) if "exposure" in analysis else 1
    return {
        "blur": _doublings(math.sqrt(key * softest)),
        "overall_blur": _doublings(float(least_blur(analysis).estimate)),
        "noise": math.log2(math.hypot(1, (sharpness["noise"][0] - 1) / (3.5 * white))),
    }


def _doublings(blur: float) -> float:
    """Between two sharp frames the readings differ more than the eye would, so the sharp end is flattened."""
    return math.log2(math.hypot(blur, _FLAT) / math.hypot(_SHARP, _FLAT))


def _faces(analysis: Analysis, cast: Cast) -> dict[str, float]:
    if not cast.counts.any():
        return {"people": -1.0 if "faces" in analysis else 0.0}
    shut = np.nan_to_num(cast.closed) ** 2 * np.where(cast.excuse == "", 1, 0.2) * cast.counts
    row = {"blink": shut.max(), "blinks": shut @ cast.weight, "group": math.log2(cast.counts.sum() / 2)}
    if "eyes" in analysis and "kiss" not in cast.excuse:
        away = ((analysis["eyes"]["gaze"] - LOOKING) / 20).clip(0, 1)
        # One guest who looks aside spoils a posed group; when all look aside, it is a candid.
        row["looking_away"] = away[cast.counts].max() - 0.6 * away[cast.counts].min() - 0.2
    if "emotion" in analysis:
        mood = dict(zip(EMOTIONS, cast.weight @ analysis["emotion"]["faces"], strict=True))
        row["smile"] = 2 * (mood["happy"] - 0.5)
        row["grimace"] = 2 * (mood["angry"] + mood["disgusted"] + mood["fearful"])
    if "face_quality" in analysis:
        row["face_quality"] = 2 * (cast.weight @ analysis["face_quality"]["quality"] - 0.3)
    if "picture_quality" in analysis:
        row["picture_quality"] = 2 * (analysis["picture_quality"]["layout"][0] - 0.4)
    if "framing" in analysis:
        row["face_cut"] = 3 * analysis["framing"]["faces_cut"][cast.counts].max()
    return row


def _light(analysis: Analysis) -> dict[str, float]:
    """Low key still has highlights, and high key still has a subject."""
    if "exposure" not in analysis:
        return {}
    exposure = analysis["exposure"]
    frame = Levels(*exposure["frame"])
    white = everywhere = float(frame.white)
    if len(exposure.get("faces", ())):
        white = Levels(*exposure["faces"].T).white.mean()
    elif "subject" in exposure:
        white = max(0.0, float(Levels(*exposure["subject"]).white) - 0.1)
    dark = max(0.0, 2.2 * math.log2(0.85 / max(float(frame.brightest), 0.03)))
    return {"dark": dark, "blown": 4 * max(white, everywhere - 0.4)}


def _look(analysis: Analysis) -> dict[str, float]:
    row = {}
    if "subject" in analysis and (area := analysis["subject"]["area"][0]) > 0:
        row["closeness"] = (math.sqrt(area) - 0.5) / 0.2
        if framing := analysis.get("framing"):
            row["subject_cut"] = 2 * framing["cut"][:3].sum() - 0.3
            row["centred"] = (framing["centring"][0] - 0.8) / 0.12
            row["thirds"] = (framing["thirds"][0] - 0.3) / 0.3
            row["balance"] = (framing["balance"][0] - 0.65) / 0.3
    if style := analysis.get("style"):
        red, _, red_blue, _, _, blue = style["colour_gram"]
        coloured = 1 - style["monochrome"][0]  # black-and-white is a choice of its own, not cool or muted colour
        angle = math.acos(min(1.0, red_blue / max(math.sqrt(red * blue), 1e-9)))
        row |= {
            "brightness": (style["brightness"][0] - 0.48) / 0.15,
            "contrast": (style["contrast"][0] - 0.5) / 0.12,
            "saturation": coloured * (style["saturation"][0] - 0.25) / 0.13,
            "warmth": coloured * (style["warmth"][0] - 0.1) / 0.12,
            "monochrome": 2 * style["monochrome"][0],
            "colour_harmony": coloured * (0.25 - angle) / 0.12,
            "texture": math.log2(max(float(np.abs(style["texture_gram"]).mean()), 0.1) / 1.5) / 0.15,
        }
    return row
