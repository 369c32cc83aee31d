"""The guard's commands, the base's status, and the guard's own state."""

import math
from collections.abc import Iterable

from social_metrics.safety.guard.base_status import BaseStatus
from social_metrics.safety.guard.decision import Decision
from social_metrics.safety.guard.kinematics import Twist
from social_metrics.safety.guard.prediction import PredictedPerson
from social_metrics.wire.common import Fields, Message, header_fields
from social_metrics.wire.odometry import twist_fields

TWIST = "geometry_msgs/msg/Twist"
TWIST_STAMPED = "geometry_msgs/msg/TwistStamped"
BASE_STATUS = "scout_msgs/msg/ScoutStatus"
GUARD_STATE = "social_metrics/msg/GuardState"
GUARD_TRACKS = "social_metrics/msg/GuardTracks"
BOOL = "std_msgs/msg/Bool"

_NO_TWIST = Twist(math.nan, math.nan, math.nan)


def twist_type(is_stamped: bool) -> str:
    return TWIST_STAMPED if is_stamped else TWIST


def decode_command(message: Message) -> Twist:
    """From a Twist or a TwistStamped. NaN in a part that the base ignores spoils the whole command too."""
    twist: Message = getattr(message, "twist", message)
    if not math.isfinite(twist.linear.z + twist.angular.x + twist.angular.y):
        return _NO_TWIST
    return Twist(twist.linear.x, twist.linear.y, twist.angular.z)


def encode_command(command: Twist, is_stamped: bool, t: float, frame: str) -> Fields:
    twist = twist_fields(*command)
    return {"header": header_fields(t, frame), "twist": twist} if is_stamped else twist


def decode_base_status(message: Message) -> BaseStatus:
    return BaseStatus(message.control_mode, message.vehicle_state)


def encode_decision(t: float, frame: str, decision: Decision, request: Twist | None) -> Fields:
    """The part of a GuardState that a decision fills."""
    return {
        "header": header_fields(t, frame),
        "state": decision.state,
        "reason": decision.reason,
        "text": decision.text,
        "fault": decision.is_fault,
        "latched": decision.is_latched,
        "requested": request or _NO_TWIST,
        "sent": decision.command,
        "scan_age": math.inf,
    }


def encode_fields(scan_age: float, stop_field: list[complex], slowing_field: list[complex]) -> Fields:
    """The part of a GuardState that the protective fields fill."""
    return {
        "scan_age": scan_age,
        "stop_field": [part for corner in stop_field for part in (corner.real, corner.imag)],
        "slowing_field": [part for corner in slowing_field for part in (corner.real, corner.imag)],
    }


def encode_tracks(t: float, frame: str, people: Iterable[PredictedPerson], keep_their_line: bool) -> Fields:
    tracks = [
        {
            "id": person.id,
            "x": person.position.real,
            "y": person.position.imag,
            "vx": person.velocity.real,
            "vy": person.velocity.imag,
            "radius": person.radius,
            "velocity_error": person.velocity_error,
            "speed_limit": person.speed_limit,
            "reason": person.reason,
        }
        for person in people
    ]
    return {"header": header_fields(t, frame), "people_keep_their_line": keep_their_line, "tracks": tracks}
