"""Who counts in a frame, and what their eyes are doing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PeopleRules:
    closed: float = 0.7  # the chance from which eyes are called closed
    open: float = 0.4  # and up to which they are called open; between the two they are unknown
    smeared: float = 4.0  # blur in hundredths of a face's width; more than this hides a blink
    looking: float = 17.0  # degrees off the camera that still read as looking at it
    away: float = 22.0  # degrees off the camera that are plainly looking elsewhere
    same_pose: tuple[float, float, float] = (10, 8, 12)  # degrees of yaw, pitch and roll within which a head is unmoved
    smallest: float = 0.45  # of the width of the largest face in focus; a smaller face is a bystander's
    out_of_plane: float = 2.5  # times the blur of the sharpest face; a softer face is a bystander's
