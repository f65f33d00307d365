"""When two faces in neighbouring frames are one person."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MatchingRules:
    same_person: float = 0.75  # cosine of two appearances; less alike than this, they are two people
    group: int = 3  # plain faces, from which a frame is a group photo
    group_stricter: float = 0.06  # added to `same_person` there: relatives resemble each other, and a group holds still
    turned: float = 0.004  # the likeness that one person loses with each degree of turn
    most_turned: float = 30.0  # degrees; a further turn loses no more
    relit: float = 0.2  # the likeness lost with each stop of exposure
    relit_stops: tuple[float, float] = (0.3, 1.8)  # where that loss starts and ends
    stayed: float = 0.35  # added for a face in the same place, which carries a match through blur or a kiss
    stayed_reach: float = 2.0  # face widths of movement over which that fades

    # A face is plain to see, so that its appearance can prove it a stranger, when it is within all of these.
    plain_width: float = 0.55  # of the largest face
    plain_turn: float = 30.0  # degrees of yaw and of pitch
    plain_fit: float = 5.0  # the landmark model's logit
    plain_blur: float = 3.5  # hundredths of its width
    plain_levels: tuple[float, float] = (0.12, 0.98)  # its highlights lie above the first, its middle below the second

    changed: float = 1.0  # added to two frames' distance when their people differ; further than any stack reaches
    perhaps_changed: float = 0.12  # likewise for one face fewer, which may only be turned away
    vacant: float = 64.0  # of 255; with less of the people mask where someone stood, they have left
