"""Collision prevention: a depth image becomes a scan, and a zone that holds enough of its points is blocked."""

from collections import deque

import numpy as np

from bridge.robot.senses import Depth
from bridge.robot.settings import RobotSettings

_FLOOR, _OVERHEAD = 0.15, 1.9  # metres; what lies between is in the way
_MOST_UNSEEN = 0.25  # of the columns; a stereo camera has a dead band at one side
_ROWS = 120


def scan(depth: Depth, settings: RobotSettings) -> np.ndarray | None:
    """The nearest obstacle in each column as (right, ahead), or None if the camera is blind.

    Every column should show at least the floor. Where it does not, something may be too close to measure.
    """
    rows = np.arange(0, len(depth.metres), max(1, len(depth.metres) // _ROWS))
    too_close = np.isneginf(depth.metres[rows])
    ahead = np.nan_to_num(depth.metres[rows], nan=0, posinf=0, neginf=0)
    slopes = ((np.arange(ahead.shape[1]) - depth.cx) / depth.fx).astype(np.float32)
    own_frame = (ahead <= settings.footprint_ahead) & (np.abs(ahead * slopes) <= settings.footprint_side)
    seen = (ahead > 0) & ~own_frame
    if (~seen.any(axis=0) | (too_close.mean(axis=0) > 0.5)).mean() > _MOST_UNSEEN:
        return None
    height = settings.depth_height - ahead * ((rows[:, None] - depth.cy) / depth.fy).astype(np.float32)
    nearest = np.where(seen & (height > _FLOOR) & (height < _OVERHEAD), ahead, np.inf).min(axis=0)
    hit = np.isfinite(nearest)
    return np.column_stack([nearest[hit] * slopes[hit], nearest[hit]])


class Zone:
    """A box ahead of the robot and to both sides."""

    def __init__(self, ahead: float, settings: RobotSettings) -> None:
        self._ahead, self._settings = ahead, settings
        self._frames: deque[bool] = deque(maxlen=settings.stop_window)
        self._cleared: float | None = -np.inf  # None while something is there

    def see(self, points: np.ndarray, time: float) -> None:
        inside = (np.abs(points[:, 0]) < self._settings.stop_side) & (points[:, 1] < self._ahead)
        self._frames.append(bool(inside.sum() >= self._settings.stop_points))
        if sum(self._frames) >= self._settings.stop_frames:
            self._cleared = None
        elif self._frames[-1] and time < self._free_from():
            self._cleared = time  # someone at the zone's edge is still there
        elif self._cleared is None:
            self._cleared = time

    def forget(self) -> None:
        """After a gap in the frames, the old ones say nothing."""
        self._frames.clear()

    @property
    def known(self) -> bool:
        return len(self._frames) == self._settings.stop_window

    def blocked(self, time: float) -> bool:
        return time < self._free_from()

    def _free_from(self) -> float:
        return np.inf if self._cleared is None else self._cleared + self._settings.stop_seconds
