"""A stand-in for a robot's drivers, as a ROS node. It prints each cmd_vel, and takes orders on standard input."""

import math
import sys
import threading
import time

import numpy as np

from bridge.robot.ros1 import DEBIAN_PACKAGES
from tests.robot import scenes

sys.path.append(DEBIAN_PACKAGES)
import rospy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image
from skimage.data import astronaut

state = {"scene": "clear", "turn": 0.0}


def obey():
    for line in sys.stdin:
        state["scene"] = line.strip()
    state["scene"] = "end"


def hear(twist):
    state["turn"] = twist.angular.z
    print(twist.linear.x, twist.angular.z, flush=True)


def image(pixels, encoding):
    padded = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, 4)))  # rows may be longer than their pixels
    height, width = pixels.shape[:2]
    return Image(height=height, width=width, encoding=encoding, step=padded.strides[0], data=padded.tobytes())


rospy.init_node("base", disable_signals=True)
rospy.Subscriber("cmd_vel", Twist, hear)
threading.Thread(target=obey, daemon=True).start()
topics = {f"{name}/image": Image for name in ("line", "depth", "left", "front", "right")}
topics |= {"depth/camera_info": CameraInfo, "base/pose": Odometry}
publishers = {topic: rospy.Publisher(topic, kind, queue_size=1) for topic, kind in topics.items()}
fx, fy, cx, cy = scenes.LENS
empty, heading = image(scenes.floor(), "rgb8"), 0.0
while (scene := state["scene"]) != "end":
    heading += state["turn"] / 15
    pose = Odometry()
    pose.pose.pose.orientation.z, pose.pose.pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    metres = scenes.depth(*[(-0.3, 1.2, 0.4)] * (scene == "obstacle")).metres
    messages = {
        "line/image": image(scenes.floor(0.75)[..., ::-1], "bgr8"),
        "depth/image": image((metres * 1000).astype("<u2"), "16UC1"),
        "depth/camera_info": CameraInfo(height=90, width=160, K=[fx, 0, cx, 0, fy, cy, 0, 0, 1]),
        "left/image": empty,
        "front/image": image(astronaut()[:480:2, ::2], "rgb8") if scene == "face" else empty,
        "right/image": empty,
        "base/pose": pose,
    }
    for topic, message in messages.items():
        frozen = scene == "frozen" and topic == "depth/image"
        message.header.stamp = rospy.Time(1) if frozen else rospy.Time.now()
        publishers[topic].publish(message)
    time.sleep(1 / 15)
