"""Where one part of the day ends and the next begins."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChapterRules:
    slot: int = 30  # seconds whose frames count as one sight of the scene
    pause: int = 30 * 60  # seconds that always start a chapter; a shorter pause makes a change of scene count for more
    price: float = 2.5  # of a new chapter, in units of how much one pose differs from the next
    short_day: int = 120  # slots; beyond it the price rises, so that a long day is not told in tiny chapters
    pose: int = 5  # slots after which the pose has usually changed, though the scene has not
    least_noise: float = 0.05  # squared distance; the least that poses are taken to differ, as on a tripod
    longest: int = 480  # slots in one chapter, which bounds the search
