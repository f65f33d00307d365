"""What is wrong with a frame by itself, whatever else was shot and whatever the photographer's taste."""

from dataclasses import dataclass

from bridge.culling.people.people import Cast
from bridge.culling.scoring.traits import key_blur, least_blur
from bridge.features import Analysis, Blur, Levels

# What the blur is at least, in thousandths of the picture's long edge. The best estimate drifts up from sheer doubt.
_SOFT, PLAINLY_BLURRED, _FACE_MISSED = 0.7, 0.9, 1.2


@dataclass(frozen=True)
class Defect:
    fault: str  # as in Verdict.faults
    reason: str
    fatal: bool  # False where it could be meant, or the best that there is


def defects(analysis: Analysis, cast: Cast) -> list[Defect]:
    light = _light(analysis)
    if light and light.fatal:
        return [light]  # nothing else can be seen
    return [defect for defect in (_focus(analysis, cast), light) if defect]


def _light(analysis: Analysis) -> Defect | None:
    if "exposure" not in analysis:
        return None
    exposure = analysis["exposure"]
    frame = Levels(*exposure["frame"])
    # One small thing against black or white, such as the moon or a ring, is a picture.
    darkest_spot, brightest_spot = exposure["extremes"]
    if frame.brightest < 0.2 and frame.highlights < 0.14:
        return Defect("exposure", "almost black", fatal=brightest_spot < 0.45)
    if frame.brightest < 0.35:
        return Defect("exposure", "very dark", fatal=False)
    # The levels are those of the brightest channel, which coloured light fills while the others keep the picture.
    if (frame.white > 0.2 and frame.darkest > 0.85) or (frame.white > 0.8 and frame.darkest > 0.55):
        return Defect("exposure", "almost all white", fatal=darkest_spot > 0.55)
    if brightest_spot - darkest_spot < 0.06:
        return Defect("exposure", "nothing in the frame", fatal=False)
    faces_lost = len(exposure.get("faces", ())) and Levels(*exposure["faces"].T).white.min() > 0.35
    subject_lost = frame.white > 0.3 and "subject" in exposure and Levels(*exposure["subject"]).white > 0.45
    if faces_lost or subject_lost or (frame.white > 0.5 and frame.shadows > 0.6 and frame.darkest > 0.3):
        return Defect("exposure", "overexposed", fatal=False)
    return None


def _focus(analysis: Analysis, cast: Cast) -> Defect | None:
    if "sharpness" not in analysis:
        return None
    sharpness = analysis["sharpness"]
    key, least = key_blur(analysis, cast), least_blur(analysis)
    limit = float(sharpness["limit"][0])  # a small preview shows only coarse blur
    shaken = key.shake > 0.5 or Blur(*sharpness["sharpest"]).shake > 0.5
    fault, word = ("shake", "blurred by movement") if shaken else ("focus", "out of focus")
    if least.at_least > max(PLAINLY_BLURRED, 1.5 * limit):
        return Defect(fault, word, fatal=True)
    # Something else is sharp, and it may be what the picture is about: a ring, a bouquet, a hand.
    if key.at_least > max(_FACE_MISSED, 2 * limit) and cast.counts.any():
        return Defect(fault, f"{'faces' if cast.counts.sum() > 1 else 'face'} {word}", fatal=False)
    if (key if cast.counts.any() else least).at_least > max(_SOFT, 1.2 * limit):
        return Defect(fault, "a little soft", fatal=False)
    if least.estimate > max(_FACE_MISSED, 2 * limit):
        return Defect("focus", "nothing sharp to be seen", fatal=False)
    return None
