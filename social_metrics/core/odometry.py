"""One reading of the base's odometry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Odometry:
    """The pose in `frame`, and the twist along the robot's own axes."""

    t: float
    x: float
    y: float
    yaw: float
    vx: float
    vy: float
    yaw_rate: float
    frame: str = "odom"
