"""What is wrong with a frame by itself, whatever else was shot and whatever the photographer's taste."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bridge.culling.people.people import Cast
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.rules.faults import Bound
from bridge.features import Blur


@dataclass(frozen=True)
class Defect:
    fault: str  # as in Verdict.faults
    reason: str
    fatal: bool  # False where it could be meant, or the best that there is
    slight: bool = False  # never a reason to reject, even beside a better frame


def defects(features: PhotoFeatures, cast: Cast) -> list[Defect]:
    light = _light(features)
    if light and light.fatal:
        return [light]  # nothing else can be seen
    return [defect for defect in (_focus(features, cast), light) if defect]


def _light(features: PhotoFeatures) -> Defect | None:
    exposure, rules = features.exposure, RULES.faults
    frame = exposure.frame
    # One small thing against black or white, such as the moon or a ring, is a picture.
    darkest_spot, brightest_spot = exposure.extremes
    if frame.brightest < rules.black[0] and frame.highlights < rules.black[1]:
        return Defect("exposure", "almost black", fatal=brightest_spot < rules.spot)
    if frame.brightest < rules.dark:
        return Defect("exposure", "very dark", fatal=False)
    # The levels are those of the brightest channel, which coloured light fills while the others keep the picture.
    if any(frame.white > share and frame.darkest > level for share, level in rules.white):
        return Defect("exposure", "almost all white", fatal=darkest_spot > 1 - rules.spot)
    if brightest_spot - darkest_spot < rules.empty and not _is_texture(features):
        return Defect("exposure", "nothing in the frame", fatal=False)
    faces_lost = len(features.faces) and exposure.faces.white.min() > rules.face_burnt
    subject_lost = frame.white > rules.subject_burnt[0] and exposure.subject.white > rules.subject_burnt[1]
    washed_out = np.greater((frame.white, frame.shadows, frame.darkest), rules.washed_out).all()
    if faces_lost or subject_lost or washed_out:
        return Defect("exposure", "overexposed", fatal=False)
    return None


def _focus(features: PhotoFeatures, cast: Cast) -> Defect | None:
    if _is_texture(features):
        return None  # ripples and stripes look as shake does, sharp or not
    sharpness, rules, faces = features.sharpness, RULES.faults, cast.counts.sum()
    key, least, subject, trail = key_blur(features, cast), least_blur(features), sharpness.subject, sharpness.trail
    people = len(features.faces) > 0 or features.subject.people > 0
    crisp = not least.estimate > rules.sharp  # something in the frame is in focus

    def over(blur: ArrayLike, bound: Bound) -> bool:
        return bool(np.greater(blur, max(bound.thousandths, bound.limits * sharpness.limit)))

    if people:
        nothing_sharp = over(min(least.at_least, key.at_least), rules.blurred_people)
    else:
        nothing_sharp = over(sharpness.sharpest.at_least, rules.blurred_things) and not crisp
    if nothing_sharp:
        return _blurred("", max(key.shake, sharpness.sharpest.shake), fatal=True)
    # The rest spare a sharp face or thing: a pan, a dancer frozen by flash, a boat under streaks of cloud.
    # A flash also leaves crisp edges on people whose faces it has dragged away, and those do not count.
    held = key.estimate <= rules.sharp and (faces or not people)
    if over(trail.at_least, rules.trail) and trail.shake > rules.surely and not held:
        return _blurred("", trail.shake, fatal=over(trail.at_least, rules.long_trail) and not crisp)
    slight = not over(key.at_least, rules.plain)  # an expression makes up for it
    if subject.shake > rules.surely and over(key.estimate, rules.smeared) and over(subject.at_least, rules.moved):
        large = people and features.subject.area > rules.foreground
        fatal = large and over(subject.at_least, rules.smeared)
        return _blurred("people " if faces > 1 else "subject ", subject.shake, fatal, slight and faces > 0)
    # Something else is sharp, and it may be what the picture is about: a ring, a bouquet, a hand.
    if faces and over(key.at_least, rules.face_missed):
        return _blurred("faces " if faces > 1 else "face ", key.shake, False, slight)
    # Small faces leave doubt, but they are no sharper than the crispest edges around them.
    from_afar = features.faces.widths.max(initial=0) < rules.small_face
    soft_all_over = from_afar and not crisp and over(sharpness.sharpest.at_least, rules.soft_subject)
    if soft_all_over or over((key if faces else least).at_least, rules.soft_subject):
        return Defect("focus", "a little soft", fatal=False, slight=True)
    if over(least.estimate, rules.face_missed):
        return Defect("focus", "nothing sharp to be seen", fatal=False, slight=True)
    return None


def _is_texture(features: PhotoFeatures) -> bool:
    return not len(features.faces) and features.sharpness.pattern > RULES.faults.pattern


def _blurred(what: str, shake: float, fatal: bool, slight: bool = False) -> Defect:
    """The cause is named only when it is clear."""
    surely = RULES.faults.surely
    words = "blurred by movement" if shake > surely else "out of focus" if shake < 1 - surely else "blurred"
    return Defect("shake" if shake > 0.5 else "focus", what + words, bool(fatal), slight and not fatal)


def key_blur(features: PhotoFeatures, cast: Cast) -> Blur[float]:
    """Where focus matters: the eyes, else the subject, else anywhere."""
    sharpness = features.sharpness
    if cast.counts.any():
        # In a couple one face is often a little out of the plane, so the sharper ones speak louder.
        faces = sharpness.faces
        estimate, at_least = ((cast.weight @ column**-2) ** -0.5 for column in (faces.estimate, faces.at_least))
        return Blur(estimate, at_least, cast.weight @ faces.shake)
    return sharpness.sharpest if np.isnan(sharpness.subject.estimate) else sharpness.subject


def least_blur(features: PhotoFeatures) -> Blur[float]:
    """Of the sharpest thing found. In a pan that is a face, though the streaks have more contrast."""
    sharpness = features.sharpness
    regions = np.vstack([sharpness.sharpest, sharpness.subject, np.transpose(sharpness.faces)])
    return Blur(*regions[np.nan_to_num(regions[:, 0], nan=np.inf).argmin()])
