"""The traits that a frame has by itself. What the picture is of decides which of them count."""

import math

import numpy as np

from bridge.culling.people.people import Cast, Excuse
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.scoring.defects import key_blur, least_blur
from bridge.features import EMOTIONS

Traits = dict[str, float]


def own_traits(features: PhotoFeatures, cast: Cast, posed: bool) -> Traits:
    """`posed` is whether it is judged as a pose. What was not measured is left out."""
    happening = cast.happening
    traits = _focus(features, cast) | _light(features) | _composition(features) | _colour(features)
    if happening.is_of("detail"):
        traits.pop("subject_cut", None)  # a close-up fills its frame
    telling = (moment for moment in happening.named if moment.is_key or moment.is_affection)
    traits["moment"] = max(map(happening.sureness, telling), default=0)
    traits |= {f"shows {moment.name}": 1 for moment in happening.named} | {"peak": happening.peak}
    if happening.is_of("action"):
        # The faces are small and turned, and a player who is leaving the frame matters more than any of them.
        traits |= {"centred_action": traits.get("centred", 0), "blocked": _blocked(features)}
    elif not cast.counts.any():
        traits["people"] = -float(np.isfinite(features.faces.frame[0]))
    elif not happening.is_of("detail"):
        traits |= _eyes(features, cast, posed) | _expression(features, cast, posed)
        traits |= _light_on_faces(features, cast) | _placing_of_faces(features, cast)
    return {name: float(value) for name, value in traits.items() if not math.isnan(value)}


def _focus(features: PhotoFeatures, cast: Cast) -> Traits:
    sharpness, least = features.sharpness, least_blur(features)
    blur = key_blur(features, cast).likely
    if cast.happening.is_of("detail") or cast.happening.is_of("action"):
        blur = least.likely
    elif features.subject.people == 0 and not cast.counts.any():
        blur = math.sqrt(blur * least.likely)  # the mask only guesses which thing the picture is of
    elif cast.posing and (cast.counts.sum() <= 2 or not cast.happening.named or cast.happening.is_of("posed")):
        blur = math.sqrt(blur * sharpness.faces.likely[cast.counts].max())  # all who pose should be sharp
    white = max(RULES.traits.most_lifted, np.fmin(features.exposure.frame.brightest, 1))  # brightening lifts noise too
    overall = _doublings(least.estimate, sharpness.limit)
    return {
        "blur": _doublings(blur, sharpness.limit),
        # The whole picture shows a slight softness better than a face does. A plain one must not count twice.
        "overall_blur": min(overall, RULES.traits.slight) if cast.counts.any() else overall,
        "noise": math.log2(math.hypot(1, RULES.traits.noise.of(sharpness.noise) / white)),
    }


def _doublings(blur: float, limit: float) -> float:
    rules = RULES.traits
    unseen = np.fmax(rules.flat, rules.unseen * limit)
    doublings = math.log2(math.hypot(blur, unseen) / math.hypot(rules.sharp, unseen))
    return rules.ruined * math.asinh(doublings / rules.ruined)


def _eyes(features: PhotoFeatures, cast: Cast, posed: bool) -> Traits:
    rules = RULES.traits
    wanted = (cast.excuse == Excuse.KISS) | (not posed and cast.happening.is_affectionate)
    blame = np.select([cast.excuse == Excuse.NONE, wanted], [1, 0], rules.excused_blink[posed])
    blame *= np.where(cast.key | ~cast.key.any(), 1, rules.other_blink)
    shut = np.nan_to_num(cast.closed) ** 2 * blame * cast.counts
    traits = {"blink": shut.max(), "blinks": shut @ cast.weight}
    if cast.averted.any():
        traits["face_missing"] = rules.hidden_face + cast.averted[cast.counts].mean()
    if posed and (cast.posing or not cast.happening.may_be("tender", "action")):
        # One guest who looks aside spoils a posed group; when all look aside, it is a candid.
        away = ((features.eyes.gaze[cast.counts] - RULES.people.looking) / rules.gaze).clip(0, 1)
        traits["looking_away"] = away.max() - rules.all_aside * away.min() - rules.eye_contact
    return traits


def _expression(features: PhotoFeatures, cast: Cast, posed: bool) -> Traits:
    rules, mood = RULES.traits, dict(zip(EMOTIONS, cast.weight @ features.emotions, strict=True))
    happy = np.clip(features.emotions[:, EMOTIONS.index("happy")], *rules.happy)
    smile = rules.smile.of(cast.weight @ np.log(happy / (1 - happy)))
    if Excuse.KISS in cast.excuse:
        return {}
    if not posed:
        return {"smile": rules.candid_smile * max(smile, 0)}
    return {
        "smile": smile,
        "grimace": 2 * (mood["angry"] + mood["disgusted"] + mood["fearful"]),
        "face_quality": rules.face_quality.of(cast.weight @ features.face_quality),
        "picture_quality": rules.face_layout.of(features.face_layout),
    }


def _light(features: PhotoFeatures) -> Traits:
    """Low key still has highlights, and high key still has a subject."""
    rules, exposure = RULES.traits, features.exposure
    frame, subject = exposure.frame, exposure.subject
    if len(features.faces):
        white = exposure.faces.white.mean()
    else:
        white = frame.white if np.isnan(subject.white) else subject.white - rules.burnt_subject
    return {
        "dark": max(_stops(rules.full_range, frame.brightest), 0),
        "blown": rules.burnt.above(np.maximum(white, frame.white - rules.burnt_frame)),
    }


def _light_on_faces(features: PhotoFeatures, cast: Cast) -> Traits:
    rules, faces = RULES.traits, features.exposure.faces
    if cast.weight @ features.faces.widths < rules.readable_light:
        return {}
    highlights, middle, darkest = (cast.weight @ level for level in (faces.highlights, faces.middle, faces.darkest))
    return {
        "backlit": max(_stops(rules.backlit * features.exposure.frame.highlights, highlights), 0),
        "harsh_light": rules.harsh.above(highlights - middle),
        "flare": rules.veil.above(darkest),
    }


def _stops(wanted: float, level: float) -> float:
    """From this level up to the one wanted. Levels are gamma-encoded."""
    return 2.2 * np.log2(np.maximum(wanted, 0.03) / np.maximum(level, 0.03))


def _placing_of_faces(features: PhotoFeatures, cast: Cast) -> Traits:
    rules = RULES.traits
    _, top, _, bottom = features.faces.box[cast.counts].T
    crown = np.where(bottom - top < rules.close_up, 1 - top / (rules.crown * (bottom - top)), 0)
    return {
        "group": math.log2(cast.counts.sum() / 2),
        "face_cut": rules.face_cut.of(features.framing.faces_cut[cast.counts].max()),
        "head_cut": crown.clip(0, 1).max(),
        "blocked": _blocked(features),
    }


def _blocked(features: PhotoFeatures) -> float:
    """How far faceless people who stand in front outweigh those whose faces show."""
    if not len(features.faces):
        return 0.0
    people = features.subject.person > 127
    rows, columns = ((np.arange(side) + 0.5) / side for side in people.shape)
    left, top, right, bottom = features.faces.box.T[..., None]
    beside, below = RULES.traits.body
    across = np.abs(columns - (left + right) / 2) < beside * (right - left)
    down = (rows > top - (bottom - top)) & (rows < top + below * (bottom - top))
    with_face = (down[:, :, None] & across[:, None, :]).any(axis=0)
    # Those in front stand lower in the frame than anyone whose face shows, or are cut by its lower edge.
    feet = max(np.flatnonzero((people & with_face).any(axis=1)), default=0)
    in_front = people[min(feet + 2, len(people) - 1) :].any(axis=0)
    excess = np.mean(people & ~with_face & in_front) - np.mean(people & with_face)
    return min(RULES.traits.blocked.above(float(excess)), RULES.traits.most_blocked)


def _composition(features: PhotoFeatures) -> Traits:
    rules, framing, subject = RULES.traits, features.framing, features.subject
    if not subject.area > 0:
        return {}
    return {
        "closeness": rules.closeness.of(math.sqrt(subject.area)),
        "small_people": subject.people * min(max(math.log2(rules.small_people / subject.area), 0), 2),
        "subject_cut": rules.subject_cut.of(framing.cut[:3].sum()),
        "centred": rules.centred.of(framing.centring),
        "thirds": rules.thirds.of(framing.thirds),
        "balance": rules.balance.of(framing.balance),
    }


def _colour(features: PhotoFeatures) -> Traits:
    rules, style = RULES.traits, features.style
    red, _, red_blue, _, _, blue = style.colour_gram
    coloured = 1 - style.monochrome  # black-and-white is a choice of its own, not cool or muted colour
    angle = np.arccos(np.minimum(1.0, red_blue / np.maximum(np.sqrt(red * blue), 1e-9)))
    return {
        "brightness": rules.brightness.of(style.brightness),
        "contrast": rules.contrast.of(style.contrast),
        "saturation": coloured * rules.saturation.of(style.saturation),
        "warmth": coloured * rules.warmth.of(style.warmth),
        "monochrome": 2 * style.monochrome,
        "colour_harmony": coloured * rules.harmony.of(angle),
        "texture": rules.texture.of(np.log2(np.maximum(np.abs(style.texture_gram).mean(), 0.1))),
    }
