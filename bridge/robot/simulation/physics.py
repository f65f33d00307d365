"""A Pioneer 3-DX among people, in MuJoCo: wheels, contacts, wheel odometry, and depth by casting rays."""

import math
import os

import numpy as np

from bridge.robot.senses import RATE, Depth
from bridge.robot.simulation.course import BODY_RADIUS, Course, directions

os.environ.setdefault("MUJOCO_GL", "disable")  # nothing here needs OpenGL, which a server may lack
import mujoco

_WHEEL, _TRACK = 0.0975, 0.33
_SUBSTEPS = 12
_DEPTH_SIZE = 20, 160
_DEPTH_VIEW = math.radians(58), math.radians(87)  # a RealSense D435's
_DEPTH_RANGE = 8.0

_MODEL = """
<mujoco>
  <option timestep="{timestep}" integrator="implicitfast"/>
  <worldbody>
    <geom name="floor" type="plane" size="20 20 1"/>
    <body name="robot" pos="{x} {y} {wheel}" axisangle="0 0 1 {degrees}">
      <freejoint/>
      <geom type="box" size="0.22 0.14 0.07" pos="0 0 0.03" mass="20"/>
      <geom type="cylinder" size="0.008 0.7" pos="0.2 0.06 0.8" mass="1"/> <!-- a post in the depth camera's view -->
      <geom type="sphere" size="0.03" pos="0.2 0 -0.0665" condim="1" priority="1"/>
      <geom type="sphere" size="0.03" pos="-0.2 0 -0.0665" condim="1" priority="1"/>
      <site name="depth" pos="0 0 {depth_height}"/>
      <body pos="0 {side} 0"><joint name="left" axis="0 1 0"/><geom type="sphere" size="{wheel}" mass="1"/></body>
      <body pos="0 -{side} 0"><joint name="right" axis="0 1 0"/><geom type="sphere" size="{wheel}" mass="1"/></body>
    </body>
    {people}
  </worldbody>
  <actuator>
    <velocity joint="left" kv="8" forcerange="-3 3"/>
    <velocity joint="right" kv="8" forcerange="-3 3"/>
  </actuator>
</mujoco>
"""
_PERSON = '<body mocap="true" pos="{0} {1} {2}"><geom type="cylinder" size="{3} {2}"/></body>'


class World:
    def __init__(self, course: Course, depth_height: float, random: np.random.Generator) -> None:
        (x, y), (east, north) = course.tape[0], directions(course.tape)[0]
        text = _MODEL.format(
            timestep=1 / RATE / _SUBSTEPS,
            x=x,
            y=y,
            degrees=math.degrees(math.atan2(north, east)),
            wheel=_WHEEL,
            side=_TRACK / 2,
            depth_height=depth_height - _WHEEL,
            people="".join(_PERSON.format(*one.place, one.height / 2, BODY_RADIUS) for one in course.people),
        )
        self._model = mujoco.MjModel.from_xml_string(text)
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)
        self._random = random
        self._is_person = self._model.body_mocapid[self._model.geom_bodyid] >= 0
        self._touching = False
        self.collisions = 0
        self.people = self._data.mocap_pos[:, :2]  # write here to move someone

        fy, fx = (side / 2 / math.tan(view / 2) for side, view in zip(_DEPTH_SIZE, _DEPTH_VIEW, strict=True))
        cy, cx = ((side - 1) / 2 for side in _DEPTH_SIZE)
        rows, columns = np.indices(_DEPTH_SIZE).reshape(2, -1)
        self._lens = fx, fy, cx, cy
        self._rays = np.column_stack([np.ones(len(rows)), (cx - columns) / fx, (cy - rows) / fy])

    @property
    def place(self) -> np.ndarray:
        return self._data.qpos[:2].copy()

    @property
    def heading(self) -> float:
        forward = self._data.body("robot").xmat
        return math.atan2(forward[3], forward[0])

    @property
    def standing(self) -> bool:
        return bool(np.abs(self._data.qvel[6:]).max() < 0.1)

    def odometry(self) -> float:
        """The heading by the wheels alone, so it drifts as they slip."""
        left, right = self._data.qpos[7:]
        return math.remainder((right - left) * _WHEEL / _TRACK, math.tau)

    def advance(self, speed: float, turn: float) -> None:
        """One control step."""
        self._data.ctrl[:] = (speed + np.array([-1, 1]) * turn * _TRACK / 2) / _WHEEL
        touching = False
        for _ in range(_SUBSTEPS):
            mujoco.mj_step(self._model, self._data)
            touching |= bool(self._is_person[self._data.contact.geom].any())
        self.collisions += touching and not self._touching
        self._touching = touching

    def depth(self) -> Depth:
        """With a stereo camera's noise, holes and stray points."""
        site, count = self._data.site("depth"), len(self._rays)
        rays = self._rays @ site.xmat.reshape(3, 3).T
        metres, hit = np.empty(count), np.empty(count, np.int32)
        # A ray is one long along the camera's axis, so its distance is the depth.
        mujoco.mj_multiRay(
            self._model, self._data, site.xpos, rays.ravel(), None, True, -1, hit, metres, None, count, _DEPTH_RANGE
        )
        metres[(metres < 0) | (metres > _DEPTH_RANGE) | (self._random.random(count) < 0.02)] = 0
        metres *= self._random.normal(1, 0.01, count)
        metres[self._random.integers(count, size=2)] = self._random.uniform(0.3, 3, 2)
        return Depth(metres.reshape(_DEPTH_SIZE).astype(np.float32), *self._lens)
