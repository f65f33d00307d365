"""Which photos are one shoot, and how far two cameras' clocks are apart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShootRules:
    gap: int = 6 * 3600  # seconds; longer than any pause in a wedding day, and shorter than a night
    clock_step: int = 20  # seconds to which a clock's offset is estimated
    longest_compared: int = 96 * 3600  # seconds; a longer shoot is no single job by two shooters
    least_frames: int = 8  # steps with a frame that each camera needs, and pairs that an offset must bring together
    least_likeness: float = 0.15  # mean cosine, about the shoot's own mean, of the frames that it brings together
    clearly_better: float = 1.25  # times the agreement with no offset
    worth_saying: int = 30 * 60  # seconds; a smaller offset is applied without a word
