"""How a picture is compared with phrases. Each moment's own threshold stands beside its phrases."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MomentRules:
    """All are log-odds of the scene model."""

    usual_fit: float = -3.0  # what a true but short caption gets
    confusion: float = 0.5  # by which a moment may trail its look-alikes and still break even
    behind_likeliest: float = 1.5  # a moment that fits this much worse than another is not what the picture is of
    doubt: float = 1.5  # a moment this far short of being named still protects its frame
    sure: float = 3.0  # and one this far past being named is plain
    peak: float = 4.0  # the lead of "in mid-air" over "standing" that is plainly the height of a movement
