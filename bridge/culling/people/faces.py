"""What a verdict says about each face."""

import math

import numpy as np

from bridge.culling.people.people import LOOKING, Cast
from bridge.culling.scoring.defects import PLAINLY_BLURRED
from bridge.culling.verdict import Eyes, Face
from bridge.features import EMOTIONS, Analysis, Blur


def describe(analysis: Analysis, cast: Cast, identities: tuple[str | None, ...]) -> list[Face]:
    return [
        Face(
            box=_rounded(analysis["faces"]["box"][index].clip(0, 1), 4),
            eyes=eyes,
            emotion=_named(analysis["emotion"]["faces"][index]) if "emotion" in analysis else {},
            quality=_quality(analysis, index),
            focus=_focus(analysis, index),
            person=int(cast.person[index]),
            bystander=not cast.counts[index],
            pose=_rounded(analysis["faces"]["pose"][index], 1),
            looking=eyes is Eyes.OPEN and bool(analysis["eyes"]["gaze"][index] < LOOKING)
            if eyes is not Eyes.UNKNOWN
            else None,
            identity=identities[index] if identities else None,
            blinking=bool(cast.blinking[index]),
        )
        for index, eyes in enumerate(cast.eyes)
    ]


def mood(analysis: Analysis, cast: Cast) -> dict[str, float]:
    if "emotion" not in analysis or not cast.counts.any():
        return {}
    return _named(analysis["emotion"]["faces"][cast.counts].mean(axis=0))


def _quality(analysis: Analysis, index: int) -> float | None:
    return round(float(analysis["face_quality"]["quality"][index]), 3) if "face_quality" in analysis else None


def _focus(analysis: Analysis, index: int) -> float | None:
    """From 1 at a third of the blur that is plain to see, to 0 at twice that blur."""
    if "sharpness" not in analysis:
        return None
    blur = float(Blur(*analysis["sharpness"]["faces"][index]).likely)
    return round(min(1.0, max(0.0, math.log(2 * PLAINLY_BLURRED / blur, 6))), 3)


def _named(chances: np.ndarray) -> dict[str, float]:
    return dict(zip(EMOTIONS, _rounded(chances, 3), strict=True))


def _rounded(values: np.ndarray, digits: int) -> list[float]:
    return [round(value, digits) for value in values.tolist()]
