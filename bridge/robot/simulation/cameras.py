"""What the robot's cameras see. The floor, the wall and the people are flat, so OpenCV draws them without OpenGL."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from bridge.robot.settings import RobotSettings
from bridge.robot.simulation.course import Course
from bridge.robot.simulation.figures import PIXELS_A_METRE, figure

_HALL = 16.0  # metres each way
_FLOOR_SCALE = 100  # pixels a metre
_TAPE_WIDTH = 0.05


@dataclass(frozen=True)
class Lens:
    width: int
    height: int
    view: float  # degrees across
    above: float  # metres over the floor
    yaw: float = 0.0  # degrees to the left
    pitch: float = 0.0  # degrees down

    @cached_property
    def focal(self) -> float:
        return self.width / 2 / math.tan(math.radians(self.view) / 2)

    def projection(self, place: np.ndarray, heading: float) -> np.ndarray:
        """The 3x4 matrix from the hall to pixels."""
        yaw, pitch = heading + math.radians(self.yaw), math.radians(self.pitch)
        forward = np.array([math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])
        right = np.array([math.sin(yaw), -math.cos(yaw), 0])
        down = np.array([-math.cos(yaw) * math.sin(pitch), -math.sin(yaw) * math.sin(pitch), -math.cos(pitch)])
        turn = np.stack([right, down, forward])
        inner = np.array([[self.focal, 0, (self.width - 1) / 2], [0, self.focal, (self.height - 1) / 2], [0, 0, 1]])
        return inner @ np.column_stack([turn, -turn @ [*place, self.above]])


LINE = Lens(320, 240, 60, 0.4, pitch=38)
FACES = {name: Lens(320, 240, 60, 1.5, yaw) for name, yaw in (("left", 60), ("front", 0), ("right", -60))}
STILLS = Lens(1200, 800, 60, 1.45)


class Scenery:
    def __init__(
        self, course: Course, heads: Sequence[np.ndarray], settings: RobotSettings, random: np.random.Generator
    ) -> None:
        self._course = course
        self._floor = _floor(course, settings, random)
        shades = random.integers(120, 215, (1, 24, 1)) + random.integers(-12, 12, (1, 24, 3))
        self._wall = shades.astype(np.uint8)[0]  # panels all around, too far off to move with the robot
        first = int(random.integers(len(heads)))
        self._figures = [
            [_halvings(figure(heads[(first + n) % len(heads)], one.height, one.look, back)) for back in (False, True)]
            for n, one in enumerate(course.people)
        ]

    def picture(self, lens: Lens, place: np.ndarray, heading: float, people: np.ndarray) -> np.ndarray:
        projection = lens.projection(place, heading)
        picture = np.empty((lens.height, lens.width, 3), np.uint8)
        # The wall hides the floor from some way below the horizon.
        foot = round(lens.height / 2 + lens.focal * math.tan(math.atan(lens.above / 12) - math.radians(lens.pitch)))
        foot = max(0, foot)
        bearings = heading + math.radians(lens.yaw) - np.arctan((np.arange(lens.width) - lens.width / 2) / lens.focal)
        picture[:foot] = self._wall[(bearings % math.tau / math.tau * len(self._wall)).astype(int) % len(self._wall)]
        to_hall = np.array([[1 / _FLOOR_SCALE, 0, -_HALL / 2], [0, 1 / _FLOOR_SCALE, -_HALL / 2], [0, 0, 1]])
        to_picture = np.array([[1, 0, 0], [0, 1, -foot], [0, 0, 1]]) @ projection[:, [0, 1, 3]] @ to_hall
        size = lens.width, lens.height - foot
        picture[foot:] = cv2.warpPerspective(self._floor, to_picture, size, borderValue=(110, 105, 100))
        if not lens.pitch:
            feet = np.column_stack([people, np.zeros(len(people)), np.ones(len(people))]) @ projection.T
            for n in np.argsort(-feet[:, 2]):
                if (distance := feet[n, 2]) > 0.3:
                    behind = not replace(self._course.people[n], place=people[n]).shows_face(place)
                    _paste(picture, self._figures[n][int(behind)], feet[n, :2] / distance, lens.focal / distance)
        return picture


def _floor(course: Course, settings: RobotSettings, random: np.random.Generator) -> np.ndarray:
    """Tiles in uneven light, with tape and confetti of the colour that the settings expect."""
    side = round(_HALL * _FLOOR_SCALE)
    tiles = random.integers(95, 135, (32, 32, 1)) + np.array([8, 2, -4])
    floor = cv2.resize(tiles.astype(np.uint8), (side, side), interpolation=cv2.INTER_NEAREST)
    low, high = np.array(settings.tape_from), np.array(settings.tape_to)
    hue, (saturation, value) = low[0] + (high[0] - low[0]) % 360 / 2, (low[1:] + 3 * high[1:]) / 400
    colour = 255 * cv2.cvtColor(np.array([[[hue % 360, saturation, value]]], np.float32), cv2.COLOR_HSV2RGB)[0, 0]
    points = np.rint((course.tape + _HALL / 2) * _FLOOR_SCALE * 16).astype(np.int32)
    cv2.polylines(floor, [points], True, colour.tolist(), round(_TAPE_WIDTH * _FLOOR_SCALE) - 1, cv2.LINE_AA, shift=4)
    floor[tuple(random.integers(side, size=(2, 3000)))] = colour
    light = cv2.resize(random.integers(175, 256, (8, 8), np.uint8), (side, side))
    return cv2.multiply(floor, cv2.merge([light] * 3), scale=1 / 255)


def _halvings(picture: np.ndarray) -> list[np.ndarray]:
    copies = [picture]
    while len(copies) < 5:
        copies.append(cv2.resize(copies[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return copies


def _paste(picture: np.ndarray, copies: list[np.ndarray], feet: np.ndarray, pixels_a_metre: float) -> None:
    level = int(np.clip(math.log2(PIXELS_A_METRE / pixels_a_metre), 0, len(copies) - 1))
    source, scale = copies[level], pixels_a_metre / PIXELS_A_METRE * 2**level
    size = np.array(source.shape[1::-1]) * scale
    corner = feet - size * (0.5, 1)
    (left, top), (right, bottom) = np.clip([corner, corner + size], 0, picture.shape[1::-1]).astype(int)
    if right > left and bottom > top:
        matrix = np.array([[scale, 0, corner[0] - left], [0, scale, corner[1] - top]])
        drawn = cv2.warpAffine(source, matrix, (right - left, bottom - top))
        behind = picture[top:bottom, left:right]
        # Figures are black where they are clear, so their colours carry their alpha already.
        clear = cv2.cvtColor(255 - drawn[..., 3], cv2.COLOR_GRAY2RGB)
        behind[:] = cv2.add(cv2.multiply(behind, clear, scale=1 / 255), cv2.cvtColor(drawn, cv2.COLOR_RGBA2RGB))
