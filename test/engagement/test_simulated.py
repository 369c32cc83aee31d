import pytest

from social_metrics.engagement.focus import State
from testbed.visits import hallway_pass, visit


@pytest.mark.parametrize("bearings", [(-0.7, 0.7), (1.5, 4.8)], ids=["in the camera's view", "LiDAR only"])
@pytest.mark.slow
def test_a_visitor_requests_within_a_second_and_is_engaged_without_flapping(bearings):
    result = visit(0, bearings)
    assert result.delay <= 1.0
    assert result.states == [State.PASSIVE, State.BUILDUP, State.ENGAGED]


@pytest.mark.slow
def test_a_pass_in_the_hallway_engages_nobody():
    assert hallway_pass(1) == ({State.PASSIVE}, True)
