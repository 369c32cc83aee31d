"""What the Scout's driver reports: odometry and status."""

import cmath
import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.core.odometry import Odometry
from social_metrics.sim.hardware import Faults
from social_metrics.sim.state import VX, VY, YAW, YAW_RATE, X, Y
from social_metrics.wire.common import Fields, header_fields, yaw_fields

WORLD_FRAME, BASE_FRAME = "odom", "base_link"
_TWIST_NOISE = 0.005  # m/s and rad/s, on what is not zero
_BATTERY_VOLTAGE = 26.5


class Wheels:
    """Odometry starts at the true pose, so that its frame is the world's, and drifts only through faults."""

    def __init__(self, faults: Faults, robot: Floats, random: np.random.Generator) -> None:
        self._faults, self._random = faults, random
        self._true_place = self._place = complex(robot[X], robot[Y])
        self._true_yaw = self._yaw = float(robot[YAW])
        self.twist = self._true_twist(robot)

    def advance(self, robot: Floats) -> None:
        """Follow the robot's row of the state table, once a tick."""
        place, yaw = complex(robot[X], robot[Y]), float(robot[YAW])
        turn = (yaw - self._true_yaw) * self._faults.yaw_rate_scale
        moved = (place - self._true_place) * cmath.rect(1, -(yaw + self._true_yaw) / 2)
        heading = cmath.rect(1, self._yaw + turn / 2)
        self._place += moved.real * heading + 1j * moved.imag if self._faults.strafing_bug else moved * heading
        self._true_place, self._true_yaw, self._yaw = place, yaw, self._yaw + turn
        self.twist = self._true_twist(robot)

    def odometry(self, stamp: float) -> Odometry:
        noise = self._random.normal(0, _TWIST_NOISE, 3).tolist()
        vx, vy, yaw_rate = (
            round(value + error, 3) if abs(value) > _TWIST_NOISE else 0.0
            for value, error in zip(self.twist, noise, strict=True)
        )
        return Odometry(stamp, self._place.real, self._place.imag, wrap_angle(self._yaw), vx, vy, yaw_rate, WORLD_FRAME)

    def transform(self, stamp: float) -> Fields:
        pose = {"translation": {"x": self._place.real, "y": self._place.imag}, "rotation": yaw_fields(self._yaw)}
        link = {"header": header_fields(stamp, WORLD_FRAME), "child_frame_id": BASE_FRAME, "transform": pose}
        return {"transforms": [link]}

    def status(self, stamp: float) -> Fields:
        return {
            "header": header_fields(stamp, ""),
            "linear_velocity": self.twist[0],
            "angular_velocity": self.twist[2],
            "control_mode": self._faults.control_mode,
            "battery_voltage": _BATTERY_VOLTAGE,
        }

    def _true_twist(self, robot: Floats) -> tuple[float, float, float]:
        velocity = complex(robot[VX], robot[VY]) * complex(math.cos(robot[YAW]), -math.sin(robot[YAW]))
        return velocity.real, velocity.imag, float(robot[YAW_RATE]) * self._faults.yaw_rate_scale
