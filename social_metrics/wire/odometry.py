"""Odometry, twists and incoming static transforms."""

import math

from social_metrics.core.frames import Link, Transform
from social_metrics.core.odometry import Odometry
from social_metrics.wire.common import Fields, Message, header_fields, quaternion, require_finite, seconds, yaw_fields

ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = "tf2_msgs/msg/TFMessage"


def decode_odometry(message: Message) -> Odometry:
    pose, twist = message.pose.pose, message.twist.twist
    x, y, vx, vy, yaw_rate = pose.position.x, pose.position.y, twist.linear.x, twist.linear.y, twist.angular.z
    qx, qy, qz, qw = quaternion(pose.orientation)
    yaw = math.atan2(2 * (qw * qz + qx * qy), qw * qw + qx * qx - qy * qy - qz * qz)
    require_finite("the odometry", x, y, yaw, vx, vy, yaw_rate)
    frame = message.header.frame_id.lstrip("/") or "odom"
    return Odometry(seconds(message.header.stamp), x, y, yaw, vx, vy, yaw_rate, frame)


def encode_odometry(odometry: Odometry, base_frame: str = "base_link") -> Fields:
    return {
        "header": header_fields(odometry.t, odometry.frame),
        "child_frame_id": base_frame,
        "pose": {"pose": {"position": {"x": odometry.x, "y": odometry.y}, "orientation": yaw_fields(odometry.yaw)}},
        "twist": {"twist": twist_fields(odometry.vx, odometry.vy, odometry.yaw_rate)},
    }


def twist_fields(vx: float, vy: float, yaw_rate: float) -> Fields:
    return {"linear": {"x": vx, "y": vy}, "angular": {"z": yaw_rate}}


def decode_links(message: Message) -> list[Link]:
    links = []
    for stamped in message.transforms:
        offset = stamped.transform.translation
        require_finite(f"the transform to '{stamped.child_frame_id}'", offset.x, offset.y, offset.z)
        transform = Transform.from_quaternion((offset.x, offset.y, offset.z), quaternion(stamped.transform.rotation))
        links.append(Link(stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/"), transform))
    return links
