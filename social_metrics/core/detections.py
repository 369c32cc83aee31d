"""What one sensor saw at one moment."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from social_metrics.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class View:
    """How far a LiDAR saw in each direction: a coarse range image along the base frame's axes.

    Rows are equal steps of slope (rise over horizontal distance), lowest first. Columns are equal steps of
    bearing from -pi to pi.
    """

    height: float  # of the sensor above the floor
    lowest_slope: float
    highest_slope: float
    ranges: Ints  # (rows, columns) centimetres of horizontal distance; 0 where nothing came back


@dataclass(frozen=True, eq=False)
class Detections:
    """Possible people, a row each, in the base frame as it was at `t`. What is unknown is NaN."""

    t: float
    sensor: Literal["lidar", "camera"]
    origin: Floats  # (2,) where the sensor sits
    position: Floats  # (n, 2) centres of bodies
    covariance: Floats  # (n, 2, 2)
    score: Floats  # 0 to 1: how much it looks like a person
    height: Floats  # of the top, above the floor
    sensor_id: Ints  # the camera's own track id, a hint only; -1 if there is none
    body_yaw: Floats
    body_yaw_confidence: Floats  # 0 to 1
    head_yaw: Floats
    head_yaw_confidence: Floats
    hand_raised: Bools
    time_offset: Floats  # from `t` to the moment at which a sweeping sensor passed over the body
    view: View | None = None

    @staticmethod
    def of(
        t: float,
        sensor: Literal["lidar", "camera"],
        position: ArrayLike = (),
        sigma: float = 0.1,
        view: View | None = None,
        **known: Any,
    ) -> "Detections":
        """Detections of which only some columns are known."""
        centres = np.asarray(position, dtype=float).reshape(-1, 2)
        count = len(centres)
        columns: dict[str, Any] = {
            "origin": np.zeros(2),
            "covariance": np.tile(np.eye(2) * sigma**2, (count, 1, 1)),
            "score": np.ones(count),
            "height": np.full(count, np.nan),
            "sensor_id": np.full(count, -1),
            "body_yaw": np.full(count, np.nan),
            "body_yaw_confidence": np.zeros(count),
            "head_yaw": np.full(count, np.nan),
            "head_yaw_confidence": np.zeros(count),
            "hand_raised": np.zeros(count, dtype=bool),
            "time_offset": np.zeros(count),
        }
        columns.update((name, np.asarray(column)) for name, column in known.items())
        return Detections(t, sensor, position=centres, view=view, **columns)

    def __len__(self) -> int:
        return len(self.position)
