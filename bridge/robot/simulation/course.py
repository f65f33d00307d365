"""What a seed decides: the tape, the groups beside it, and someone who steps onto it."""

from dataclasses import dataclass

import numpy as np

from bridge.errors import CullbridgeError
from bridge.robot.settings import RobotSettings

GROUPS = 3
BODY_RADIUS = 0.22
_POINTS = 1000
_SHOULDERS = 0.55
_BENDS = ((2, 0.16), (3, 0.09))  # waves in a lap, and the most that each changes the radius
_NECK = np.cos(np.radians(60))
_TRIES = 500


@dataclass(frozen=True)
class Guest:
    place: np.ndarray
    facing: np.ndarray  # a unit vector
    height: float
    look: int  # picks the face and the clothes

    def shows_face(self, towards: np.ndarray) -> bool:
        """People turn their heads to a robot that passes in front of them, as far as a neck goes."""
        return bool((towards - self.place) @ self.facing > _NECK * np.linalg.norm(towards - self.place))


@dataclass(frozen=True)
class Course:
    tape: np.ndarray  # points of a closed loop, in the order of driving
    groups: list[list[Guest]]
    walker: Guest
    crossing: int  # the point of the tape that the walker steps onto
    walker_end: np.ndarray

    @property
    def people(self) -> list[Guest]:
        """The walker is last."""
        return [*(person for group in self.groups for person in group), self.walker]

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.roll(self.tape, 1, axis=0) - self.tape, axis=1).sum())


def make_course(seed: int, settings: RobotSettings) -> Course:
    """Nobody stands where the obstacle zone sweeps, for the robot would wait there for ever."""
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, _POINTS, endpoint=False) * random.choice([-1, 1])
    bends = [random.uniform(0.3, 1) * size * np.cos(n * angles + random.uniform(0, 7)) for n, size in _BENDS]
    tape = (random.uniform(3.1, 3.5) * (1 + np.sum(bends, 0)))[:, None] * np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    ahead = directions(tape)
    left = ahead @ [[0, 1], [-1, 0]]
    taken: list[np.ndarray] = []

    def free(place: np.ndarray) -> bool:
        along, across = ((place - tape) * ahead).sum(1), ((place - tape) * left).sum(1)
        margin = BODY_RADIUS + 0.25
        swept = (along > -margin) & (along < settings.stop_ahead + margin) & (abs(across) < settings.stop_side + margin)
        return not swept.any() and all(np.linalg.norm(place - other) > 1 for other in taken)

    def person(place: np.ndarray, facing: np.ndarray) -> Guest:
        return Guest(place, facing, random.uniform(1.55, 1.9), int(random.integers(1 << 30)))

    def spots(share: float, side: int, offsets: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        """Free places near this share of the lap. Each offset is along the tape, and in distances from it."""
        for attempt in range(_TRIES):
            at = int((share + random.uniform(-0.04, 0.04)) * _POINTS)
            out = left[at] * (side if attempt < _TRIES / 2 else -side)
            places = tape[at] + offsets[:, :1] * ahead[at] + offsets[:, 1:] * out * random.uniform(1.3, 2.1)
            if all(map(free, places)):
                taken.extend(places)
                return at, places, -out
        raise CullbridgeError("the simulated hall has no room for people beside an obstacle zone this large")

    *shares, walker_share = random.permutation((np.arange(GROUPS + 1) + 0.65) / (GROUPS + 1))
    side = int(random.choice([-1, 1]))
    crossing, (start, end), across = spots(walker_share, side, np.array([[0, 1], [0, -1]]))
    groups = []
    for share, size in zip(sorted(shares), random.permutation([1, 2, int(random.integers(3, 5))]), strict=True):
        along = (np.arange(size) - (size - 1) / 2) * _SHOULDERS
        side = -side
        _, places, facing = spots(share, side, np.column_stack([along, random.uniform(0.95, 1.05, size)]))
        groups.append([person(place, facing) for place in places])
    return Course(tape, groups, person(start, across), crossing, end)


def directions(tape: np.ndarray) -> np.ndarray:
    steps = np.roll(tape, -1, axis=0) - np.roll(tape, 1, axis=0)
    return steps / np.linalg.norm(steps, axis=1, keepdims=True)
