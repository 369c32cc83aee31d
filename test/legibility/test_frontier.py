import pytest

from social_metrics.core.errors import SocialMetricsError
from social_metrics.legibility.frontier import legibility_frontier
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.world import World
from testbed.worlds import PUBLISHED_FRONTIER, box, reference_world


@pytest.mark.parametrize("name", PUBLISHED_FRONTIER)
@pytest.mark.slow
def test_between_the_best_published_value_and_the_certified_bound(name):
    world, (ceiling, best_published, bound) = reference_world(name), PUBLISHED_FRONTIER[name]
    *_, point = legibility_frontier(world, [ceiling])
    again = measure_legibility(world, point.best.path)
    assert again.feasible and again.cost_ratio <= ceiling
    assert best_published - 0.002 <= again.legibility == point.best.legibility <= bound


def test_staying_out_of_a_zone_needs_a_budget_and_more_freedom_never_loses():
    world = World.of([0, 0], [[10, 2], [10, -2]], keep_out=[box(3, 5, 0, 4)])
    outside_1, free_1, outside_2, free_2 = legibility_frontier(world, [1.1, 1.0])
    assert outside_1.best is None and free_1.best.legibility == pytest.approx(measure_legibility(world).legibility)
    assert (outside_2.best.keep_out_entries, free_2.best.keep_out_entries) == (0, 1)
    assert free_2.best.legibility > max(outside_2.best.legibility, free_1.best.legibility)


def test_a_start_inside_a_zone_cannot_respect_it():
    world = World.of([0, 0], [[10, 2], [10, -2]], keep_out=[box(-1, 1, -1, 1)])
    assert next(legibility_frontier(world, [2])).best is None


@pytest.mark.parametrize("ceiling", [0.25, 25, float("nan")])
def test_a_ceiling_must_be_a_ratio(ceiling):
    with pytest.raises(SocialMetricsError, match=r"write 1\.25"):
        list(legibility_frontier(reference_world("fan"), [ceiling]))
