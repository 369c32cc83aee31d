from types import SimpleNamespace

import numpy as np
import pytest

from social_metrics.core.errors import MalformedMessage
from social_metrics.core.settings import Settings
from social_metrics.planning.nav2 import draw_costmap
from social_metrics.wire import advice
from social_metrics.wire.layouts import build
from testbed.advice import scene_of


def request(**fields):
    return SimpleNamespace(header=build("std_msgs/msg/Header", {}), **{"goal_x": [], "goal_y": []} | fields)


def test_a_request_lists_one_path_after_another():
    candidates = advice.decode_candidates(request(t=[0, 1], x=[1, 2, 3, 4], y=[5, 6, 7, 8]))
    assert candidates.paths.tolist() == [[[1, 5], [2, 6]], [[3, 7], [4, 8]]]
    with pytest.raises(MalformedMessage, match="x has 3 values"):
        advice.decode_candidates(request(t=[0, 1], x=[1, 2, 3], y=[5, 6, 7]))


def test_a_person_is_at_their_place_in_the_grid():
    scene = scene_of((3.05, -1.95, 0, 0))
    costmap = draw_costmap(scene.robot.position, scene.people, (), Settings())
    grid = build(advice.OCCUPANCY_GRID, advice.encode_costmap(costmap, scene))
    rows, columns = np.nonzero(np.reshape(grid.data, (grid.info.height, grid.info.width)) == 100)
    origin, step = grid.info.origin.position, grid.info.resolution
    middle = origin.x + (columns.mean() + 0.5) * step, origin.y + (rows.mean() + 0.5) * step
    assert middle == pytest.approx((3.05, -1.95), abs=0.02)
