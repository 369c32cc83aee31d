"""Who can see whom, and how squarely."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.vectors import Points
from social_metrics.engagement.entities import Entities
from social_metrics.engagement.facing import ROUGH

FACING = 0.5  # the least `look` that counts as facing something: 41 degrees
SQUARELY = 0.75  # within 23 degrees
_GAZE_LIMIT = math.tan(math.radians(60))
_ROUGH_LIMIT = math.tan(math.radians(75))  # for an uncertain facing
_PERIPHERY = 0.1  # what is left of a still sight at the edge of view


@dataclass(frozen=True, eq=False)
class Sight:
    """From each entity (rows) to each of some points (columns)."""

    distance: Floats
    direction: Points
    look: Floats  # 1 dead ahead, 0 from the limit on, and 0 for an unknown facing
    in_view: Bools  # true for an unknown facing, and for the robot, whose LiDAR sees all round

    @staticmethod
    def of(entities: Entities, points: Points, field_of_view: float) -> "Sight":
        offset = points - entities.position[:, None]
        distance = np.abs(offset)
        direction = offset / np.maximum(distance, 1e-9)
        bearing = direction * entities.facing.conj()[:, None]
        tangent = np.abs(bearing.imag) / np.maximum(bearing.real, 1e-9)
        limit = np.where(entities.confidence <= ROUGH, _ROUGH_LIMIT, _GAZE_LIMIT)[:, None]
        look = np.maximum(1 - tangent / limit, 0.0) * (bearing.real > 0)
        sees_all_round = (entities.facing == 0) | ~entities.is_person
        return Sight(distance, direction, look, (bearing.real >= math.cos(field_of_view / 2)) | sees_all_round[:, None])

    @cached_property
    def view(self) -> Floats:
        """How well something that keeps still is noticed: 1 dead ahead, 0 outside the field of view."""
        return self.in_view * (_PERIPHERY + (1 - _PERIPHERY) * self.look**2)
