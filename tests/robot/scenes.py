"""Sensor readings made by hand, for the controller without a simulator."""

import numpy as np

from bridge.robot.senses import Depth

YELLOW = (230, 200, 30)
LENS = 84.0, 84.0, 79.5, 44.5


def floor(tape_at=0.5, colour=YELLOW):
    """`tape_at` is a share of the width, or None for no tape."""
    picture = np.full((240, 320, 3), (110, 105, 100), np.uint8)
    if tape_at is not None:
        picture[:, round(tape_at * 320) - 10 : round(tape_at * 320) + 10] = colour
    return picture


def depth(*things):
    """A floor 0.4 m below the camera, open space above it, and upright things as (right, ahead, width[, height])."""
    fx, fy, cx, cy = LENS
    down, across = (np.arange(90)[:, None] - cy) / fy, (np.arange(160) - cx) / fx
    metres = np.where(down > 0.05, 0.4 / down, 0) * np.ones(160)
    for right, ahead, width, *height in things:
        above = 0.4 - down * ahead
        metres[(abs(across * ahead - right) < width / 2) & (above > 0) & (above < (height or [1.8])[0])] = ahead
    return Depth(metres.astype(np.float32), *LENS)
