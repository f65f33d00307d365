"""MediaPipe's 468 landmarks for one face, and the head's pose from them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.inference import runtime
from bridge.photos.frame import Frame, patch_to_frame
from bridge.submodels.faces.detector import Square, levelled

_SIZE = 192
_MARGIN = 1.5  # the model expects a quarter of the face's size on each side
EYE_CORNERS = [[33, 133], [362, 263]]  # of the image-left and the image-right eye, each from left to right
LIPS = [61, 291, 13, 14]  # the corners, then the inner edges of the upper and the lower lip
_LEFT, _RIGHT = [33, 127, 234, 93, 61], [263, 356, 454, 323, 291]
_TOP, _BOTTOM = [10, 151, 9], [152, 175, 199]
# Fitted on GENKI: the mesh is shallower than a head, and its forehead leans forward.
_YAW_GAIN, _PITCH_OFFSET = 1.15, 7.0


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # x, y and depth, in the frame's upright pixels; depth grows away from the camera
    presence: float  # a logit: above 0, the model believes that it saw a face

    def axes(self) -> np.ndarray:
        """The head's own right, down and backward directions, as rows."""
        right = (self.points[_RIGHT] - self.points[_LEFT]).sum(axis=0)
        right /= np.linalg.norm(right)
        down = (self.points[_BOTTOM] - self.points[_TOP]).sum(axis=0)
        down -= right * (down @ right)
        down /= np.linalg.norm(down)
        back = right[[1, 2, 0]] * down[[2, 0, 1]] - right[[2, 0, 1]] * down[[1, 2, 0]]
        return np.array([right, down, back])

    @cached_property
    def pose(self) -> tuple[float, float, float]:
        """Degrees of yaw (to image right), pitch (up) and roll (clockwise)."""
        right, down, back = self.axes()
        roll = math.atan2(right[1] - down[0], right[0] + down[1])
        across = back[0] * math.cos(roll) + back[1] * math.sin(roll)
        up = back[1] * math.cos(roll) - back[0] * math.sin(roll)
        yaw, pitch = math.atan2(-across, back[2]), math.atan2(up, math.hypot(across, back[2]))
        return math.degrees(yaw) * _YAW_GAIN, math.degrees(pitch) + _PITCH_OFFSET, math.degrees(roll)

    @cached_property
    def square(self) -> Square:
        low, high = self.points[:, :2].min(axis=0), self.points[:, :2].max(axis=0)
        x, y = (low + high) / 2
        return Square(x, y, float((high - low).max()), math.radians(self.pose[2]))


def fit(frame: Frame, face: Square) -> Mesh:
    side = face.side * _MARGIN
    picture = frame.patch(face.x, face.y, side, _SIZE, face.roll)
    raw, presence = runtime.load("face_mesh")(levelled(picture))
    raw = raw.reshape(-1, 3)
    to_frame = patch_to_frame(face.x, face.y, side, _SIZE, face.roll)
    flat = raw[:, :2] @ to_frame[:2, :2].T + to_frame[:2, 2]
    return Mesh(np.column_stack([flat, raw[:, 2] * (side / _SIZE)]), float(presence.item()))
