"""The robot's behaviour: senses in, one command out. It has no clock, device or file of its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bridge.robot.line import line_offset
from bridge.robot.lookout import Vote, count_faces
from bridge.robot.obstacles import Zone, scan
from bridge.robot.senses import FACE_CAMERAS, RATE, Command, Senses
from bridge.robot.settings import RobotSettings

FOLLOWING = "following the line"
TURNING = "turning to the people"
SHOOTING = "shooting"
BLOCKED = "stopped: something is in the way"
LOST = "stopped: the line is lost"
STUCK = "stopped for good: the wheels were told to turn, and odometry shows no such turn"

_SENSORS = {name: f"the {name} camera" for name in ("line", "depth", *FACE_CAMERAS)} | {"heading": "odometry"}
_NEAR_ENOUGH = math.radians(2)
_SEARCH = math.radians(30)  # past where the line should be, since wheels slip
_DARK = 12


@dataclass
class _Sweep:
    """A turn to the people and back. Angles count from the line, towards the people."""

    direction: int
    angle: float
    heading: float  # when last seen
    turned: float = 0.0
    ordered: float = 0.0  # all the turning that the wheels were told to do
    returning: bool = False
    shots: int = 0


class Controller:
    def __init__(
        self, settings: RobotSettings, faces: Callable[[Sequence[np.ndarray], float], list[int]] = count_faces
    ) -> None:
        self._settings, self._faces = settings, faces
        self._path, self._near = Zone(settings.stop_ahead, settings), Zone(settings.turn_ahead, settings)
        self._vote = Vote(settings)
        self._sweep: _Sweep | None = None
        self._bursts = 0
        self._pause = 0.0  # seconds of driving before it looks for faces again
        self._depth_blind = self._stuck = False
        self._last_step: float | None = None
        self._last_depth = self._last_faces = -math.inf

    def step(self, senses: Senses) -> Command:
        elapsed = 0.0 if self._last_step is None else min(senses.time - self._last_step, self._settings.stale_seconds)
        self._last_step = senses.time
        if self._stuck:
            return Command(STUCK)
        if fault := self._fault(senses):
            self._path.forget()
            self._near.forget()
        if not self._path.known:
            return Command(f"stopped: {fault or 'checking the way'}", burst=self._bursts if self._sweep else 0)
        assert senses.line and senses.heading
        offset = line_offset(senses.line.value, self._settings)
        if self._sweep and (command := self._turn(self._sweep, senses.heading.value, senses.time, offset)):
            self._sweep.ordered += abs(command.turn) * elapsed
            return replace(command, burst=self._bursts)
        self._sweep = None
        if self._path.blocked(senses.time):
            return Command(BLOCKED)
        if offset is None:
            return Command(LOST)
        self._pause -= elapsed
        if self._pause <= 0 and (camera := self._look(senses)):
            degrees = self._settings.front_degrees if camera == "front" else self._settings.side_degrees
            self._sweep = _Sweep(1 if camera == "left" else -1, math.radians(degrees), senses.heading.value)
            self._bursts += 1
            self._pause = self._settings.pause_seconds
            return Command(TURNING, burst=self._bursts)
        return Command(FOLLOWING, self._settings.speed, -self._settings.steering * offset)

    def _fault(self, senses: Senses) -> str | None:
        """Also takes in a new depth image. One that was seen before gets no second vote."""
        for name, words in _SENSORS.items():
            reading = getattr(senses, name)
            if reading is None or not senses.time - reading.time <= self._settings.stale_seconds:
                return f"nothing new from {words}"
        for name in ("line", *FACE_CAMERAS):
            sample = getattr(senses, name).value[::8, ::8]
            if sample.mean() < _DARK or sample.min() == sample.max():
                return f"{_SENSORS[name]} is blind"
        assert senses.depth and senses.heading
        if not math.isfinite(senses.heading.value):
            return "odometry gives no heading"
        if senses.depth.time != self._last_depth:
            self._last_depth = senses.depth.time
            points = scan(senses.depth.value, self._settings)
            self._depth_blind = points is None
            if points is not None:
                self._path.see(points, senses.time)
                self._near.see(points, senses.time)
        return "the depth camera is blind" if self._depth_blind else None

    def _look(self, senses: Senses) -> str | None:
        readings = [getattr(senses, name) for name in FACE_CAMERAS]
        oldest = min(reading.time for reading in readings)
        if oldest == self._last_faces:
            return None
        self._last_faces = oldest
        return self._vote.cast(self._faces([reading.value for reading in readings], self._settings.smallest_face))

    def _turn(self, sweep: _Sweep, heading: float, time: float, offset: float | None) -> Command | None:
        """None once it is back."""
        settings = self._settings
        sweep.turned += sweep.direction * math.remainder(heading - sweep.heading, math.tau)
        sweep.heading = heading
        if sweep.ordered > 3 * sweep.angle + 2 * _SEARCH:
            self._stuck = True
            return Command(STUCK)
        if self._near.blocked(time):
            return Command(BLOCKED)
        fastest = math.radians(settings.turn_degrees_a_second)
        sweep.returning |= sweep.turned >= sweep.angle - _NEAR_ENOUGH
        if not sweep.returning:
            return Command(TURNING, turn=sweep.direction * min(fastest, RATE / 3 * (sweep.angle - sweep.turned)))
        left = settings.burst_frames - sweep.shots
        if not left and (sweep.turned <= -_SEARCH or (sweep.turned <= 0 and offset is not None)):
            return None
        # Frames are spaced by angle, so a stop on the way costs none of them.
        due = left > 0 and (not sweep.shots or sweep.turned <= sweep.angle * left / settings.burst_frames)
        sweep.shots += due
        back = min(fastest, sweep.angle * min(settings.burst_rate, RATE) / settings.burst_frames)
        return Command(SHOOTING, turn=-sweep.direction * back, shoot=due)
