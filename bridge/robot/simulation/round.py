"""One lap in the simulator. The controller gets pictures, depth and odometry; the true places only keep the score."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from bridge.robot.controller import BLOCKED
from bridge.robot.senses import RATE, Command, Reading, Senses
from bridge.robot.settings import RobotSettings
from bridge.robot.simulation.cameras import FACES, LINE, STILLS, Scenery
from bridge.robot.simulation.course import make_course
from bridge.robot.simulation.physics import World

_CAMERAS = FACES | {"line": LINE}
_WALKING = 1.1  # metres a second
_STEPS_OUT_AT = 2.4  # metres from the robot
_LINGERS = 2.0  # seconds after the robot has stopped
_GIVES_UP = 30.0  # seconds without getting further
_PORTRAIT_RANGE = 3.5


@dataclass
class Burst:
    place: np.ndarray
    frames: int = 0
    groups: set[int] = field(default_factory=set)  # those with everyone's face in one of its frames


class Round:
    """A `Body` for `drive`."""

    def __init__(
        self, seed: int, settings: RobotSettings, heads: Sequence[np.ndarray], stopping: Callable[[], bool] = bool
    ) -> None:
        random = np.random.default_rng([seed, 1])
        self.course = make_course(seed, settings)
        self.world = World(self.course, settings.depth_height, random)
        self._scenery = Scenery(self.course, heads, settings, random)
        self._stopping, self._began = stopping, datetime.now()
        self.seconds = self.line_error = 0.0
        self.route = [self.world.place]
        self.stops: list[np.ndarray] = []
        self.bursts: dict[int, Burst] = {}
        self._passed = self._furthest = 0  # points of the tape
        self._furthest_at = self._lingered = 0.0
        self._walker_goal: np.ndarray | None = None
        self._doing = ""

    @property
    def laps(self) -> int:
        return max(0, self._passed // len(self.course.tape))

    def sense(self) -> Senses | None:
        if self.laps or self.seconds > self._furthest_at + _GIVES_UP or self._stopping():
            return None
        world, now = self.world, self.seconds
        view = world.place, world.heading, world.people
        pictures = {name: Reading(now, self._scenery.picture(lens, *view)) for name, lens in _CAMERAS.items()}
        return Senses(now, depth=Reading(now, world.depth()), heading=Reading(now, world.odometry()), **pictures)

    def act(self, command: Command) -> None:
        if command.doing == BLOCKED != self._doing:
            self.stops.append(self.world.place)
        self._doing = command.doing
        self._walk()
        self.world.advance(command.speed, command.turn)
        self.seconds += 1 / RATE
        self.route.append(self.world.place)
        gaps = np.linalg.norm(self.course.tape - self.world.place, axis=1)
        self._passed += round(math.remainder(int(gaps.argmin()) - self._passed, len(gaps)))
        if self._passed > self._furthest:
            self._furthest, self._furthest_at = self._passed, self.seconds
        if not command.burst:
            self.line_error = max(self.line_error, float(gaps.min()))
        if command.shoot:
            burst = self.bursts.setdefault(command.burst, Burst(self.world.place))
            burst.frames += 1
            burst.groups |= self._groups_in_view()

    def still(self) -> bytes:
        """A JPEG from the camera on top."""
        pixels = self._scenery.picture(STILLS, self.world.place, self.world.heading, self.world.people)
        taken, exif, data = self._began + timedelta(seconds=self.seconds), Image.Exif(), io.BytesIO()
        exif[Base.Model] = "Simulated robot"
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
        exif.get_ifd(IFD.Exif)[Base.SubsecTimeOriginal] = f"{taken:%f}"[:2]
        Image.fromarray(pixels).save(data, "JPEG", quality=92, exif=exif)
        return data.getvalue()

    def summary(self) -> dict[str, float]:
        return {
            "seconds": round(self.seconds, 1),
            "line_error": round(self.line_error, 3),
            "stops": len(self.stops),
            "groups": len(self.course.groups),
            "groups_shot": len(set().union(*(burst.groups for burst in self.bursts.values()))),
            "laps": self.laps,
            "collisions": self.world.collisions,
            "bursts": len(self.bursts),
        }

    def _walk(self) -> None:
        """The walker steps onto the tape as the robot comes, and stays until it has stopped for them."""
        crossing, walker = self.course.tape[self.course.crossing], self.world.people[-1]
        if self._walker_goal is None:
            if (self.course.crossing - self._passed) * self.course.length / len(self.course.tape) > _STEPS_OUT_AT:
                return
            self._walker_goal = crossing
        gap = self._walker_goal - walker
        if (distance := np.linalg.norm(gap)) > 1e-6:
            walker += gap * min(1, _WALKING / RATE / distance)
        elif self.world.standing:
            self._lingered += 1 / RATE
            if self._lingered > _LINGERS:
                self._walker_goal = self.course.walker_end

    def _groups_in_view(self) -> set[int]:
        projection, seen = STILLS.projection(self.world.place, self.world.heading), set()
        for number, group in enumerate(self.course.groups):
            x, y, distance = projection @ np.array([(*one.place, one.height - 0.15, 1) for one in group]).T
            inside = (x > 0) & (x < STILLS.width * distance) & (y > 0) & (y < STILLS.height * distance)
            facing = all(one.shows_face(self.world.place) for one in group)
            if facing and (inside & (distance < _PORTRAIT_RANGE)).all():
                seen.add(number)
        return seen
