"""Odometry, twists and incoming static transforms."""

import math

from social_metrics.core.frames import Link, Transform
from social_metrics.core.odometry import Odometry
from social_metrics.wire.cdr import CdrReader, Serialised
from social_metrics.wire.common import (
    Fields,
    Message,
    header_fields,
    quaternion,
    require_finite,
    require_rotation,
    seconds,
    yaw_fields,
)

ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = "tf2_msgs/msg/TFMessage"

# x, y, the quaternion, vx, vy and the yaw rate, with what lies between them skipped.
_ODOMETRY_NUMBERS = "2d8x4d288x2d24xd288x"


def decode_odometry(message: Message | Serialised) -> Odometry:
    """From a message or from its CDR bytes."""
    if isinstance(message, Serialised):
        reader = CdrReader(message, "the odometry")
        (t, frame), _ = reader.header(), reader.text()
        x, y, qx, qy, qz, qw, vx, vy, yaw_rate = reader.numbers(_ODOMETRY_NUMBERS, 8)
        require_rotation(qx, qy, qz, qw)
    else:
        t, frame = seconds(message.header.stamp), message.header.frame_id
        pose, twist = message.pose.pose, message.twist.twist
        x, y, vx, vy, yaw_rate = pose.position.x, pose.position.y, twist.linear.x, twist.linear.y, twist.angular.z
        qx, qy, qz, qw = quaternion(pose.orientation)
    yaw = math.atan2(2 * (qw * qz + qx * qy), qw * qw + qx * qx - qy * qy - qz * qz)
    require_finite("the odometry", x, y, yaw, vx, vy, yaw_rate)
    return Odometry(t, x, y, yaw, vx, vy, yaw_rate, frame.lstrip("/") or "odom")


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
