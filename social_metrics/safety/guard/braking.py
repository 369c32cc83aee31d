"""How long the base takes to stop, and how fast it may go at all."""

import math

from social_metrics.core.settings import Settings
from social_metrics.safety.guard.kinematics import Twist

CALIBRATION_STEP = 0.5  # m/s beyond the measured speed that are allowed, so that the next measurement can be made


def braking_time(twist: Twist, settings: Settings) -> float:
    """Seconds from the start of braking to rest, with all three components falling together."""
    guard = settings.guard
    linear = math.hypot(twist.vx / guard.deceleration, twist.vy / guard.sideways_deceleration)
    return max(linear, abs(twist.yaw_rate) / guard.yaw_deceleration)


def speed_caps(settings: Settings) -> tuple[float, float]:
    """The highest speed in any direction, and the highest along y."""
    guard = settings.guard
    ahead, sideways = (
        min(max(guard.cautious_speed, measured and measured + CALIBRATION_STEP), settings.robot.max_speed)
        for measured in (guard.calibrated_speed, guard.calibrated_sideways_speed)
    )
    return ahead, min(ahead, sideways)
