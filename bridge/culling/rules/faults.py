"""When blur or exposure is a fault."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FaultRules:
    # What the blur is at least, in thousandths of the picture's long edge. The best estimate drifts up from doubt.
    soft: float = 0.7  # seen at full size, but not on a screen
    blurred: float = 0.9  # plain to see, when nothing in the picture is sharper
    face_missed: float = 1.2  # a face, when something else is sharp
