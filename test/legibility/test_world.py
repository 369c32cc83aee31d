import numpy as np
import pytest
import yaml

from social_metrics.core.errors import SocialMetricsError
from social_metrics.legibility.world import World, load_world
from testbed.worlds import box

BASE = {"start": [1, 5], "goals": [[11, 8], [11, 2]]}
PEN = [box(9, 13, 3, 4), box(9, 13, 0, 1), box(9, 10, 1, 3), box(12, 13, 1, 3)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"obstacles": [box(2, 3, 0, 1), [[4, 0], [8, 0], [6, 1], [8, 3], [4, 3]]]},
            r"obstacle 2 .* concave at \(6, 1\)",
        ),
        ({"keep_out": [[[4, 3], [8, 3], [6, 1], [8, 0], [4, 0]]]}, r"keep_out zone 1 .* concave at \(6, 1\)"),
        ({"obstacles": [[[4, 0], [5, 1], [5, 0], [4, 1]]]}, "obstacle 1 is not convex: its outline crosses itself"),
        ({"obstacles": [[[0, 3], [2, -3], [-3, 1], [3, 1], [-2, -3]]]}, "obstacle 1 is not convex"),
        ({"obstacles": [[[4, 0], [5, 1], [6, 2]]]}, "obstacle 1 has no area"),
        ({"obstacles": box(2, 3, 0, 1)}, "list of polygons"),
        ({"obstacles": PEN}, r"goal 2 \(11, 2\) is unreachable"),
        ({"obstacles": [box(5, 6, 0, 10)], "bounds": [0, 0, 12, 10]}, r"goal 1 \(11, 8\) is unreachable"),
        ({"obstacles": [box(2, 3, 0, 1), box(10, 12, 7, 9)]}, r"unreachable goal 1 \(11, 8\) is inside obstacle 2"),
        ({"obstacles": [box(0, 2, 4, 6)]}, r"start \(1, 5\) is inside obstacle 1"),
        ({"bounds": [10, 10]}, r"goal 1 \(11, 8\) is outside the bounds"),
        ({"bounds": "large"}, "bounds is 'large'"),
        ({"start": [1, 2], "goals": [[0, 3]], "bounds": [-5, 1, 2, 9]}, "not clearly a box"),
        ({"start": [11, 8]}, "is the start"),
        ({"start": [1, float("nan")]}, "start holds"),
        ({"start": [1, 5, 0]}, "start holds"),
        ({"start": None}, "has no start"),
        ({"goals": []}, "goals is"),
        ({"goals": [11, 8]}, "goals holds 11"),
        ({"priors": [1]}, "priors"),
        ({"keepout": []}, "did you mean 'keep_out'"),
        ({"obstacles": [box(20 + n, 20.5 + n, 0, 1) for n in range(126)]}, "limit of 500 corners"),
    ],
)
def test_a_faulty_world_is_named_with_its_fault(tmp_path, changes, message):
    file = tmp_path / "room.yaml"
    file.write_text(yaml.safe_dump(BASE | changes))
    with pytest.raises(SocialMetricsError, match=f"room.yaml: .*{message}"):
        load_world(file)


@pytest.mark.parametrize(
    "bounds",
    [
        [0, 0, 12, 10],
        [0, 12, 0, 10],
        [[0, 0], [12, 10]],
        [[0, 12], [0, 10]],
        [12, 10],
        {"x": [0, 12], "y": [0, 10]},
        {"x_min": 0, "x_max": 12, "ymin": 0, "ymax": 10},
        box(0, 12, 0, 10),
    ],
)
def test_bounds_as_people_write_them(bounds):
    assert World.of(**BASE, bounds=bounds).roadmap.bounds.corners.tolist() == box(0, 12, 0, 10)


def test_a_closed_ring_with_a_point_in_the_middle_of_an_edge_is_convex():
    world = World.of(**BASE, obstacles=[[[0, 0], [0.3, 0.1], [3, 1], [3, 1], [0, 2], [0, 0]]])
    assert sorted(world.obstacles[0].corners.tolist()) == [[0, 0], [0, 2], [3, 1]]


def test_letter_case_and_empty_sections(tmp_path):
    file = tmp_path / "room.yaml"
    file.write_text("Start: [1, 5]\nGOALS:\n- {x: 11, y: 8}\nobstacles:\nKeep-out: []\n")
    np.testing.assert_array_equal(load_world(file).shortest_path, [[1, 5], [11, 8]])


def test_two_spellings_of_one_key_do_not_drop_a_zone(tmp_path):
    file = tmp_path / "world.yaml"
    file.write_text("start: [1, 5]\ngoals: [[11, 8], [11, 2]]\nkeep-out: [[[5, 4], [7, 4], [7, 8]]]\nkeep_out: []")
    with pytest.raises(SocialMetricsError, match="'keep_out' is given twice"):
        load_world(file)


def test_bounds_may_be_a_polygon_of_named_points():
    corners = [{"x": 0, "y": 0}, {"x": 12, "y": 0}, {"x": 12, "y": 10}, {"x": 0, "y": 10}]
    bounds = World.of([1, 5], [[11, 8], [11, 2]], bounds=corners).roadmap.bounds
    assert sorted(bounds.corners.tolist()) == [[0, 0], [0, 10], [12, 0], [12, 10]]


def test_a_mistyped_name_of_a_shipped_world_gets_the_right_one():
    with pytest.raises(SocialMetricsError, match="did you mean 'work_cell'"):
        load_world("workcell")
