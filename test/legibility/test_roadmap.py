import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from social_metrics.legibility.polygons import Polygon
from social_metrics.legibility.roadmap import CostToGo, Roadmap, path_length
from testbed.worlds import box


def cost(obstacles, start, goal, bounds=None):
    polygons = [Polygon(np.array(each, dtype=float)) for each in obstacles]
    roadmap = Roadmap(polygons, bounds and Polygon(np.array(bounds, dtype=float)))
    start, goal = np.array([start, goal], dtype=float)
    result = CostToGo(roadmap, goal[None])(start[None])[0, 0]
    route = roadmap.route(start, goal)
    assert (math.inf if route is None else path_length(route)) == pytest.approx(result)
    return result


@pytest.mark.parametrize(
    ("obstacles", "start", "goal", "expected"),
    [
        pytest.param([box(1, 2, 0, 1)], (0, 0), (3, 0), 3, id="along an edge"),
        pytest.param([box(1, 2, 0, 1)], (0, 1), (2, -1), 8**0.5, id="through a corner"),
        pytest.param([box(1, 2, 1, 2)], (0, 0), (3, 3), 2 * 5**0.5, id="not along a diagonal"),
        pytest.param([box(0, 2, 0, 2)], (0, 1), (2, 1), 4, id="from edge to edge"),
        pytest.param([box(1, 2, 0, 1), box(1, 2, -1, 0)], (0, 0), (3, 0), 1 + 8**0.5, id="not through a seam"),
        pytest.param([box(1, 2, -0.5, 1), box(1, 2, -1, 0.5)], (0, 0), (3, 0), 1 + 8**0.5, id="overlapping"),
        pytest.param([box(0, 1, 0, 1), box(-1, 0, -1, 0)], (-1, 1), (1, -1), 8**0.5, id="between touching corners"),
        pytest.param([box(1, 2, 1e-9, 1), box(1, 2, -1, 0)], (0, 0), (3, 0), 3, id="through a nanometre gap"),
        pytest.param([box(1, 2, -1, 1)], (1.5, 0), (3, 0), math.inf, id="from inside"),
    ],
)
def test_closed_forms_in_either_winding_order(obstacles, start, goal, expected):
    assert cost(obstacles, start, goal) == pytest.approx(expected, abs=1e-12)
    assert cost([each[::-1] for each in obstacles], start, goal) == pytest.approx(expected, abs=1e-12)


def test_there_is_no_way_between_an_obstacle_and_the_bounds_that_it_touches():
    assert cost([box(1, 2, 0, 4)], (0, 0), (3, 0), box(0, 3, 0, 5)) == pytest.approx(1 + 2 * 17**0.5)
    assert cost([box(1, 2, 0, 5)], (0, 0), (3, 0), box(0, 3, 0, 5)) == math.inf


def test_a_slanted_seam_stays_closed_when_its_corners_are_rounded():
    upper, lower = [[0, 0], [3, 1], [3, 9], [0, 9]], [[0.3, 0.1], [2.1, 0.7], [2.1, -9], [0.3, -9]]
    assert cost([upper, lower], (-3, -1), (6, 2)) > 18


def test_a_seam_stays_closed_to_a_path_from_far_away():
    assert cost([box(1, 2, 0, 1), box(1, 2, -1, 0)], (-1e6, 0), (3, 0)) > 1e6 + 3.4


def side(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def edges(polygon):
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def is_free(obstacles, p, q):
    """Cut the segment at every edge's line. A piece is blocked if there is obstacle on both its sides."""
    crossings = [(side(a, b, p), side(a, b, q)) for each in obstacles for a, b in edges(each)]
    cuts = sorted({0, 1} | {Fraction(s, s - e) for s, e in crossings if s * e < 0})
    dx, dy, hair = q[0] - p[0], q[1] - p[1], Fraction(1, 10**9)
    for before, after in itertools.pairwise(cuts):
        share = Fraction(before + after, 2)
        beside = [(p[0] + share * dx - off * dy, p[1] + share * dy + off * dx) for off in (hair, -hair)]
        if all(any(all(side(a, b, x) > 0 for a, b in edges(each)) for each in obstacles) for x in beside):
            return False
    return True


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_equals_a_search_in_rationals_among_touching_and_overlapping_pieces(seed):
    random = np.random.default_rng(seed)
    obstacles = []
    for x, y, width, height, dropped in random.integers((0, 0, 1, 1, 0), (4, 4, 3, 3, 8), (5, 5)).tolist():
        corners = box(x, x + width, y, y + height)
        obstacles.append(corners[:dropped] + corners[dropped + 1 :])
    free = [[-1, 2], [6, 3], [2, 6], [3, -1]]
    nodes = [*free, *map(list, {tuple(corner) for each in obstacles for corner in each})]
    expected = np.zeros((len(nodes), len(nodes)))
    for i, j in itertools.combinations(range(len(nodes)), 2):
        is_open = is_free(obstacles, nodes[i], nodes[j])
        expected[i, j] = expected[j, i] = math.dist(nodes[i], nodes[j]) if is_open else math.inf
    for k in range(len(nodes)):
        expected = np.minimum(expected, expected[:, [k]] + expected[k])
    roadmap = Roadmap([Polygon(np.array(each[:: random.choice([1, -1])], dtype=float)) for each in obstacles])
    found = CostToGo(roadmap, np.array(free, dtype=float))(np.array(nodes, dtype=float))
    np.testing.assert_allclose(found, expected[:, : len(free)], atol=1e-12)
