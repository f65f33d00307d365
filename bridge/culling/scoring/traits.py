"""The submodels' features as one row of named numbers a frame, which the ensemble weighs.

A trait is 0 for an ordinary good photo and when its submodel is off or has nothing to say, so a photo without people
gains and loses nothing by it. One unit is about a difference that a photographer would notice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.culling.people.people import Cast, casts
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.scoring.comparison import compare
from bridge.culling.scoring.defects import key_blur, least_blur
from bridge.culling.shot import Shot
from bridge.features import EMOTIONS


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
        _known(_focus(shot.features, cast) | _faces(shot.features, cast) | _light(shot.features) | _look(shot.features))
        for shot, cast in zip(stack, people, strict=True)
    ]
    if len(stack) > 1:
        compare(stack, people, rows)
    return np.array([[row.get(name, 0.0) for name in NAMES] for row in rows], np.float64)


def _known(row: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in row.items() if not math.isnan(value)}


def _focus(features: PhotoFeatures, cast: Cast) -> dict[str, float]:
    sharpness = features.sharpness
    key = key_blur(features, cast).likely
    softest = sharpness.faces.likely[cast.counts].max() if cast.counts.any() else key
    # Brightening lifts noise too.
    white = max(0.3, np.fmin(features.exposure.frame.brightest, 1))
    return {
        "blur": _doublings(math.sqrt(key * softest)),
        "overall_blur": _doublings(float(least_blur(features).estimate)),
        "noise": math.log2(math.hypot(1, (sharpness.noise - 1) / (3.5 * white))),
    }


def _doublings(blur: float) -> float:
    """Between two sharp frames the readings differ more than the eye would, so the sharp end is flattened."""
    return math.log2(math.hypot(blur, _FLAT) / math.hypot(_SHARP, _FLAT))


def _faces(features: PhotoFeatures, cast: Cast) -> dict[str, float]:
    if not cast.counts.any():
        return {"people": -float(np.isfinite(features.faces.frame[0]))}
    shut = np.nan_to_num(cast.closed) ** 2 * np.where(cast.excuse == "", 1, 0.2) * cast.counts
    away = ((features.eyes.gaze[cast.counts] - RULES.people.looking) / 20).clip(0, 1)
    mood = dict(zip(EMOTIONS, cast.weight @ features.emotions, strict=True))
    return {
        "blink": shut.max(),
        "blinks": shut @ cast.weight,
        "group": math.log2(cast.counts.sum() / 2),
        # One guest who looks aside spoils a posed group; when all look aside, it is a candid.
        "looking_away": 0 if "kiss" in cast.excuse else away.max() - 0.6 * away.min() - 0.2,
        "smile": 2 * (mood["happy"] - 0.5),
        "grimace": 2 * (mood["angry"] + mood["disgusted"] + mood["fearful"]),
        "face_quality": 2 * (cast.weight @ features.face_quality - 0.3),
        "picture_quality": 2 * (features.face_layout - 0.4),
        "face_cut": 3 * features.framing.faces_cut[cast.counts].max(),
    }


def _light(features: PhotoFeatures) -> dict[str, float]:
    """Low key still has highlights, and high key still has a subject."""
    exposure = features.exposure
    frame = exposure.frame
    if len(features.faces):
        white = exposure.faces.white.mean()
    else:
        white = frame.white if np.isnan(exposure.subject.white) else max(0.0, exposure.subject.white - 0.1)
    dark = np.maximum(0.0, 2.2 * np.log2(0.85 / np.maximum(frame.brightest, 0.03)))
    return {"dark": dark, "blown": 4 * np.maximum(white, frame.white - 0.4)}


def _look(features: PhotoFeatures) -> dict[str, float]:
    style, framing, area = features.style, features.framing, features.subject.area
    red, _, red_blue, _, _, blue = style.colour_gram
    coloured = 1 - style.monochrome  # black-and-white is a choice of its own, not cool or muted colour
    angle = np.arccos(np.minimum(1.0, red_blue / np.maximum(np.sqrt(red * blue), 1e-9)))
    placing = {
        "closeness": (math.sqrt(area) - 0.5) / 0.2,
        "subject_cut": 2 * framing.cut[:3].sum() - 0.3,
        "centred": (framing.centring - 0.8) / 0.12,
        "thirds": (framing.thirds - 0.3) / 0.3,
        "balance": (framing.balance - 0.65) / 0.3,
    }
    return (placing if area > 0 else {}) | {
        "brightness": (style.brightness - 0.48) / 0.15,
        "contrast": (style.contrast - 0.5) / 0.12,
        "saturation": coloured * (style.saturation - 0.25) / 0.13,
        "warmth": coloured * (style.warmth - 0.1) / 0.12,
        "monochrome": 2 * style.monochrome,
        "colour_harmony": coloured * (0.25 - angle) / 0.12,
        "texture": np.log2(np.maximum(np.abs(style.texture_gram).mean(), 0.1) / 1.5) / 0.15,
    }
