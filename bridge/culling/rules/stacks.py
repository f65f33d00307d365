"""Which frames are one moment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LikenessRules:
    """A distance in looks is 0 for twins, about 0.15 within one pose, and 0.6 or more for unrelated scenes."""

    reframed: float = 0.25  # added when the camera was turned upright or came much closer: both frames get delivered
    allowance: float = 0.35  # the share of a distance that is put down to blur or overexposure in one of the two


@dataclass(frozen=True)
class StackRules:
    largest: int = 200  # frames; more cannot be compared on a screen
    neighbours: int = 40  # each frame is compared with this many after it, which keeps the work linear
    untimed_neighbours: int = 500  # without times, the order says little
    time_weight: float = 0.2  # the distance that a pause ten times as long adds
    pause: float = 45.0  # seconds; past this, only the pictures tell whether it is the same pose
    unknown_pause: float = 12.0  # seconds assumed between frames that have no time and follow each other by name
    stopped_clock: float = 3.0  # seconds assumed between frames with the very same time


@dataclass(frozen=True)
class SeriesRules:
    pause: float = 5.0  # seconds between two frames of a bracket that the camera does not declare
    declared_pause: float = 30.0  # and of a series that it does
    longest: int = 9  # frames; cameras bracket no more
    uneven: float = 0.25  # stops by which a bracket's steps may differ, as cameras round shutter speeds
    least_span: float = 0.95  # stops; a smaller spread is the meter wavering
