"""Which frames are one moment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LikenessRules:
    """A distance in looks is 0 for twins, about 0.15 within one pose, and 0.6 or more for unrelated scenes."""

    reframed: float = 0.25  # added when the camera was turned upright or came much closer: both frames get delivered
    allowance: float = 0.35  # the share of a distance that is put down to blur or overexposure in one of the two
    # Each pair is the difference at which that begins, and at which it holds in full.
    blurred: tuple[float, float] = (0.15, 0.75)  # in the logarithm of fine over coarse contrast
    burnt: tuple[float, float] = (0.1, 0.3)  # in the share of the picture that is white
    closer: tuple[float, float] = (0.3, 0.55)  # in the logarithm of the faces' width
    version: float = 0.31  # the distance in light and content within which a grey photo is a version of a colour one


@dataclass(frozen=True)
class StackRules:
    largest: int = 200  # frames; more cannot be compared on a screen
    neighbours: int = 40  # each frame is compared with this many after it, which keeps the work linear
    untimed_neighbours: int = 500  # without times, the order says little
    time_weight: float = 0.2  # the distance that a pause ten times as long adds
    pause: float = 45.0  # seconds; past this, only the pictures tell whether it is the same pose
    unknown_pause: float = 12.0  # seconds assumed between frames that have no time and follow each other by name
    stopped_clock: float = 3.0  # seconds assumed between frames with the very same time
    # A pause is harmless only while the people hold their pose. Within a burst they may move as they like.
    held_pose: tuple[float, float] = (0.1, 0.25)  # the movement up to which a pose is held, and from which it is gone
    one_movement: tuple[float, float] = (2.0, 6.0)  # seconds that one movement surely lasts, and surely does not
    moved_on: float = 0.3  # the distance that a pose which is gone adds after such a pause
    longest_play: float = 15.0  # seconds over which steps that each follow on may add up to another pose
    longest_pose: float = 60.0  # seconds; people who stand alike after more have only come back to the same place
    unmoved: float = 0.03  # unless the movement is as small as this, as on a tripod


@dataclass(frozen=True)
class SeriesRules:
    pause: float = 5.0  # seconds between two frames of a bracket that the camera does not declare
    declared_pause: float = 30.0  # and of a series that it does
    longest: int = 9  # frames; cameras bracket no more
    uneven: float = 0.25  # stops by which a bracket's steps may differ, as cameras round shutter speeds
    least_span: float = 0.95  # stops; a smaller spread is the meter wavering
