"""One sweep of a 3D LiDAR."""

from dataclasses import dataclass

from social_metrics.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in the sensor's frame. The columns may be views of a message, and hold NaN or zeros for no return."""

    t: float
    frame: str
    x: Floats
    y: Floats
    z: Floats
    time: Floats | None = None  # seconds from `t` to each point, if the driver tells
