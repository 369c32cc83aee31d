"""People's predicted spaces and groups' spaces as a grid of costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from social_metrics.core.arrays import Floats
from social_metrics.core.scene import People
from social_metrics.core.settings import Settings
from social_metrics.engagement.spaces import Group, intrusion
from social_metrics.metrics.comfort import contact_distance
from social_metrics.motion.prediction import distance_after, time_to_closest

LETHAL = 100  # only for a body where it is now: a prediction must never trap the robot
HIGHEST_SOCIAL_COST = 90
_FADE = 0.5  # the share of its cost that a person's space has lost at the horizon


@dataclass(frozen=True, eq=False)
class Costmap:
    """Costs from 0 to 100 in rows of rising y, along the axes of the scene's frame."""

    origin: Floats  # the corner of the first cell
    resolution: float
    cells: NDArray[np.int8]


def draw_costmap(centre: Floats, people: People, groups: Sequence[Group], settings: Settings) -> Costmap:
    """The cost of having the robot's centre in each cell of a square."""
    advisor = settings.advisor
    resolution, horizon = advisor.costmap_resolution, advisor.costmap_horizon
    count = round(advisor.costmap_size / resolution)
    # Whole cells from the frame's origin, so that costs do not shimmer as the robot moves.
    origin = (np.round(centre / resolution) - count // 2) * resolution
    x, y = origin[:, None] + (np.arange(count) + 0.5) * resolution
    points = np.stack(np.meshgrid(x, y), axis=-1)
    cost = HIGHEST_SOCIAL_COST * intrusion(groups, points, 0.0, settings.robot.width / 2)
    contact = contact_distance(settings)
    reach = max(advisor.personal_space, contact + resolution)
    for position, velocity in zip(people.position, people.velocity, strict=True):
        ends = np.array([position, position + velocity * horizon])
        low, high = ends.min(axis=0) - reach, ends.max(axis=0) + reach
        window = slice(*np.searchsorted(y, (low[1], high[1]))), slice(*np.searchsorted(x, (low[0], high[0])))
        r = position - points[window]
        when = np.minimum(time_to_closest(r, velocity), horizon)
        distance = distance_after(r, velocity, when)
        depth = np.clip((reach - distance) / (reach - contact), 0, 1)
        graded = HIGHEST_SOCIAL_COST * depth * (1 - _FADE * when / (horizon or 1))
        in_body = np.hypot(r[..., 0], r[..., 1]) <= settings.comfort.body_radius
        cost[window] = np.maximum(cost[window], np.where(in_body, LETHAL, graded))
    return Costmap(origin, resolution, np.rint(cost).astype(np.int8))
