"""What Cullbridge thinks of a photo."""

from dataclasses import dataclass, field
from enum import StrEnum


class Bucket(StrEnum):
    KEEP = "keep"
    MAYBE = "maybe"
    REJECT = "reject"


class Tier(StrEnum):
    """The buckets in finer steps, best first. Settings give each one its stars."""

    OUTSTANDING = "outstanding"
    KEEP = "keep"
    LIKELY = "likely"
    UNLIKELY = "unlikely"
    REJECT = "reject"

    @property
    def bucket(self) -> Bucket:
        if self in (Tier.OUTSTANDING, Tier.KEEP):
            return Bucket.KEEP
        return Bucket.REJECT if self is Tier.REJECT else Bucket.MAYBE


class Eyes(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Face:
    box: list[float]  # left, top, right, bottom, as fractions of the upright picture
    eyes: Eyes
    emotion: dict[str, float]
    quality: float | None
    focus: float | None  # 1 is sharp, 0 plainly blurred
    person: int  # the same number is the same person throughout one stack
    bystander: bool
    pose: list[float]  # yaw, pitch and roll in degrees
    looking: bool | None  # at the camera
    identity: str | None = None  # the same id is the same person throughout a shoot, once recognition is on
    blinking: bool = False  # its closed eyes count against the frame, as they do not in a kiss or a laugh


@dataclass(frozen=True)
class Verdict:
    photo: str  # Shot.id
    tier: Tier
    score: float
    stack: str
    rank: int  # 1 is the best of its stack
    stack_size: int
    reasons: list[str]
    faults: list[str] = field(default_factory=list)  # to filter and count by: eyes, focus, shake, exposure, duplicate
    subject_area: float | None = None
    emotion: dict[str, float] = field(default_factory=dict)  # the average over the faces that count
    faces: list[Face] = field(default_factory=list)
    spare: bool = False  # a maybe that need not be looked at: a keeper shows the same moment at least as well
    moments: list[str] = field(default_factory=list)  # such as "kiss", the weightiest first
    # For the gallery alone.
    sureness: dict[str, float] = field(default_factory=dict)  # from 0 to 1, of these and of the doubtful moments
    peak: float = 0.0  # 1 at the height of an action or an embrace

    @property
    def bucket(self) -> Bucket:
        return self.tier.bucket
