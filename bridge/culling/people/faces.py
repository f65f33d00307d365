"""What a verdict says about each face."""

import numpy as np

from bridge.culling.people.people import Cast
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES
from bridge.culling.verdict import Eyes, Face
from bridge.features import EMOTIONS


def describe(features: PhotoFeatures, cast: Cast, identities: tuple[str | None, ...]) -> list[Face]:
    # From 1 at a third of the blur that is plain to see, to 0 at twice that blur.
    focus = (np.log(2 * RULES.faults.blurred / features.sharpness.faces.likely) / np.log(6)).clip(0, 1)
    return [
        Face(
            box=_rounded(features.faces.box[index].clip(0, 1), 4),
            eyes=eyes,
            emotion=_named(features.emotions[index]),
            quality=_known(features.face_quality[index]),
            focus=_known(focus[index]),
            person=int(cast.person[index]),
            bystander=not cast.counts[index],
            pose=_rounded(features.faces.pose[index], 1),
            looking=None if eyes is Eyes.UNKNOWN else bool(cast.looking[index]),
            identity=identities[index] if identities else None,
            blinking=bool(cast.blinking[index]),
        )
        for index, eyes in enumerate(cast.eyes)
    ]


def mood(features: PhotoFeatures, cast: Cast) -> dict[str, float]:
    return _named(features.emotions[cast.counts].mean(axis=0)) if cast.counts.any() else {}


def _known(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 3)


def _named(chances: np.ndarray) -> dict[str, float]:
    return {} if np.isnan(chances).any() else dict(zip(EMOTIONS, _rounded(chances, 3), strict=True))


def _rounded(values: np.ndarray, digits: int) -> list[float]:
    return [round(value, digits) for value in values.tolist()]
