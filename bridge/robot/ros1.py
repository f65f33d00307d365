"""The robot's body through ROS 1. Nothing else in the package knows of ROS."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from bridge.errors import CullbridgeError
from bridge.robot.senses import FACE_CAMERAS, RATE, Command, Depth, Reading, Senses

DEBIAN_PACKAGES = "/usr/lib/python3/dist-packages"  # where ROS is, which a virtual environment does not see

# For each encoding: a pixel's channels, and which of those are red, green and blue.
_COLOUR = {"rgb8": (3, [0, 1, 2]), "bgr8": (3, [2, 1, 0]), "rgba8": (4, [0, 1, 2]), "bgra8": (4, [2, 1, 0])}
_DEPTH = {"16UC1": ("u2", 0.001), "32FC1": ("f4", 1.0)}  # the type, and metres a unit
_LAST_WORDS = 3


class Ros1Body:
    def __init__(self, remappings: Sequence[str]) -> None:
        sys.path.append(DEBIAN_PACKAGES)
        try:
            import rosgraph
            import rospy
            from geometry_msgs.msg import Twist
            from nav_msgs.msg import Odometry
            from sensor_msgs.msg import CameraInfo, Image
        except ImportError as error:
            raise CullbridgeError(f"ROS 1 is not installed ({error}); docs/robot.md lists the packages") from None
        if not rosgraph.is_master_online():
            raise CullbridgeError(f"no ROS master answers at {rosgraph.get_master_uri()}")
        # With its own signal handlers, rospy would close cmd_vel before the wheels are told to stop.
        rospy.init_node("cullbridge", argv=["cullbridge", *remappings], disable_signals=True)
        self._twist = Twist
        self._wheels = rospy.Publisher("cmd_vel", Twist, queue_size=1)
        rospy.on_shutdown(self._stop)  # at exit, and when the master or `rosnode kill` ends the node
        self._ending = False
        self._latest: dict[str, Reading] = {}
        self._due = time.monotonic()
        topics = {name: (f"{name}/image", Image) for name in ("line", "depth", *FACE_CAMERAS)}
        topics |= {"lens": ("depth/camera_info", CameraInfo), "heading": ("odom", Odometry)}
        for name, (topic, kind) in topics.items():
            # A buffer smaller than a few pictures would let old ones pile up in the socket.
            rospy.Subscriber(topic, kind, partial(self._hear, name), queue_size=1, buff_size=1 << 24)

    def sense(self) -> Senses | None:
        self._due = max(self._due + 1 / RATE, time.monotonic())
        time.sleep(max(0.0, self._due - time.monotonic()))
        if self._ending:
            return None
        latest = self._latest.copy()
        readers: dict[str, Callable] = dict.fromkeys(("line", *FACE_CAMERAS), picture) | {"heading": heading}
        if "lens" in latest:
            readers["depth"] = partial(depth, lens=latest["lens"].value)
        readings = {
            name: Reading(latest[name].time, read(latest[name].value))
            for name, read in readers.items()
            if name in latest
        }
        return Senses(time.monotonic(), **readings)

    def act(self, command: Command) -> None:
        twist = self._twist()
        twist.linear.x, twist.angular.z = command.speed, command.turn
        if not self._ending:
            self._wheels.publish(twist)

    def _stop(self) -> None:
        """Publishing only queues a message, so it is given time to leave."""
        self._ending = True
        for _ in range(_LAST_WORDS):
            self._wheels.publish(self._twist())
            time.sleep(1 / RATE)

    def _hear(self, name: str, message: Any) -> None:
        """Age counts from arrival, since two computers' clocks differ. A driver that repeats a stamp has frozen."""
        last = self._latest.get(name)
        if not (last and message.header.stamp and message.header.stamp == last.value.header.stamp):
            self._latest[name] = Reading(time.monotonic(), message)


def picture(image: Any) -> np.ndarray:
    channels, order = _known(image, _COLOUR)
    return np.take(_pixels(image, np.dtype("u1"), channels), order, axis=2)


def depth(image: Any, lens: Any) -> Depth:
    kind, unit = _known(image, _DEPTH)
    fx, _, cx, _, fy, cy, *_ = lens.K
    if not (fx > 0 and fy > 0 and (lens.width, lens.height) == (image.width, image.height)):
        raise CullbridgeError("depth/camera_info is uncalibrated, or is for another size than depth/image")
    pixels = _pixels(image, np.dtype(f"{'>' if image.is_bigendian else '<'}{kind}"), 1)
    return Depth(pixels[..., 0] * np.float32(unit), fx, fy, cx, cy)


def heading(odometry: Any) -> float:
    q = odometry.pose.pose.orientation
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))


def _known(image: Any, encodings: dict[str, Any]) -> Any:
    if image.encoding not in encodings:
        raise CullbridgeError(f"a camera sends {image.encoding!r} where {' or '.join(encodings)} is needed")
    return encodings[image.encoding]


def _pixels(image: Any, kind: np.dtype, channels: int) -> np.ndarray:
    shape, strides = (image.height, image.width, channels), (image.step, channels * kind.itemsize, kind.itemsize)
    return np.ndarray(shape, kind, image.data, strides=strides)
