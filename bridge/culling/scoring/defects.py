"""What is wrong with a frame by itself, whatever else was shot and whatever the photographer's taste."""

from dataclasses import dataclass

import numpy as np

from bridge.culling.people.people import Cast
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.features import Blur


@dataclass(frozen=True)
class Defect:
    fault: str  # as in Verdict.faults
    reason: str
    fatal: bool  # False where it could be meant, or the best that there is
    slight: bool = False  # never a reason to reject, even beside a better twin


def defects(features: PhotoFeatures, cast: Cast) -> list[Defect]:
    light = _light(features)
    if light and light.fatal:
        return [light]  # nothing else can be seen
    return [defect for defect in (_focus(features, cast), light) if defect]


def _light(features: PhotoFeatures) -> Defect | None:
    exposure = features.exposure
    frame = exposure.frame
    # One small thing against black or white, such as the moon or a ring, is a picture.
    darkest_spot, brightest_spot = exposure.extremes
    if frame.brightest < 0.2 and frame.highlights < 0.14:
        return Defect("exposure", "almost black", fatal=brightest_spot < 0.45)
    if frame.brightest < 0.35:
        return Defect("exposure", "very dark", fatal=False)
    # The levels are those of the brightest channel, which coloured light fills while the others keep the picture.
    if (frame.white > 0.2 and frame.darkest > 0.85) or (frame.white > 0.8 and frame.darkest > 0.55):
        return Defect("exposure", "almost all white", fatal=darkest_spot > 0.55)
    if brightest_spot - darkest_spot < 0.06:
        return Defect("exposure", "nothing in the frame", fatal=False)
    faces_lost = len(features.faces) and exposure.faces.white.min() > 0.35
    subject_lost = frame.white > 0.3 and exposure.subject.white > 0.45
    if faces_lost or subject_lost or (frame.white > 0.5 and frame.shadows > 0.6 and frame.darkest > 0.3):
        return Defect("exposure", "overexposed", fatal=False)
    return None


def _focus(features: PhotoFeatures, cast: Cast) -> Defect | None:
    sharpness, rules = features.sharpness, RULES.faults
    key, least = key_blur(features, cast), least_blur(features)
    limit = sharpness.limit  # a small preview shows only coarse blur
    shaken = key.shake > 0.5 or sharpness.sharpest.shake > 0.5
    fault, word = ("shake", "blurred by movement") if shaken else ("focus", "out of focus")
    if least.at_least > max(rules.blurred, 1.5 * limit):
        return Defect(fault, word, fatal=True)
    # Something else is sharp, and it may be what the picture is about: a ring, a bouquet, a hand.
    if key.at_least > max(rules.face_missed, 2 * limit) and cast.counts.any():
        return Defect(fault, f"{'faces' if cast.counts.sum() > 1 else 'face'} {word}", fatal=False)
    if (key if cast.counts.any() else least).at_least > max(rules.soft, 1.2 * limit):
        return Defect(fault, "a little soft", fatal=False, slight=True)
    if least.estimate > max(rules.face_missed, 2 * limit):
        return Defect("focus", "nothing sharp to be seen", fatal=False, slight=True)
    return None


def key_blur(features: PhotoFeatures, cast: Cast) -> Blur:
    """Where focus matters: the eyes, else the subject, else anywhere."""
    sharpness = features.sharpness
    if cast.counts.any():
        # In a couple one face is often a little out of the plane, so the sharper ones speak louder.
        faces = sharpness.faces
        estimate, at_least = ((cast.weight @ column**-2) ** -0.5 for column in (faces.estimate, faces.at_least))
        return Blur(estimate, at_least, cast.weight @ faces.shake)
    return sharpness.sharpest if np.isnan(sharpness.subject.estimate) else sharpness.subject


def least_blur(features: PhotoFeatures) -> Blur:
    """Of the sharpest thing found. In a pan that is a face, though the streaks have more contrast."""
    sharpness = features.sharpness
    regions = np.vstack([sharpness.sharpest, sharpness.subject, np.transpose(sharpness.faces)])
    return Blur(*regions[np.nan_to_num(regions[:, 0], nan=np.inf).argmin()])
