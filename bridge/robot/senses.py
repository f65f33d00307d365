"""What goes into the controller, and what comes out."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")

RATE = 15  # control steps a second
FACE_CAMERAS = ("left", "front", "right")


@dataclass(frozen=True)
class Reading(Generic[T]):
    time: float
    value: T


class Depth(NamedTuple):
    """From a level camera. As in ROS, 0, NaN and infinity mean no return, and minus infinity means too close."""

    metres: np.ndarray  # along the camera's axis
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Senses:
    """The latest of each, or None if nothing has come yet. Pictures are RGB."""

    time: float
    line: Reading[np.ndarray] | None = None
    depth: Reading[Depth] | None = None
    heading: Reading[float] | None = None  # radians, counter-clockwise, from odometry
    left: Reading[np.ndarray] | None = None
    front: Reading[np.ndarray] | None = None
    right: Reading[np.ndarray] | None = None


@dataclass(frozen=True)
class Command:
    doing: str  # in words
    speed: float = 0.0  # metres a second
    turn: float = 0.0  # radians a second, counter-clockwise
    burst: int = 0  # the number of the burst under way, from 1
    shoot: bool = False
