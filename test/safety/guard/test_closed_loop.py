import math

import pytest

from social_metrics.pipeline.guard import GuardStage
from testbed import guard_trials as trials
from testbed.guard_people import FieldsAlone
from testbed.guard_world import Base, Run, World, room


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_a_planner_that_looks_at_nothing_touches_nothing(seed):
    assert trials.among_obstacles(seed).clearances().min() > 0


@pytest.mark.parametrize("seed", [1878, 2154])
@pytest.mark.slow
def test_a_post_between_the_arc_and_its_tangent_is_not_hit_when_the_turn_ends_before_the_braking(seed):
    assert trials.among_obstacles(seed).clearances().min() > 0


@pytest.mark.parametrize("seed", [*range(6), 86])
@pytest.mark.slow
def test_a_walker_who_never_yields_meets_a_robot_at_rest(seed):
    assert trials.toward_a_walker(seed) == 0


def test_without_prediction_and_the_allowance_the_walker_is_hit():
    def heedless(settings):
        return FieldsAlone(settings.changed({"guard.walker_speed": 0}))

    assert max(trials.toward_a_walker(seed, heedless) for seed in range(3)) > 0.5


@pytest.mark.parametrize("seed", range(len(trials.FAULTS)), ids=trials.FAULTS)
def test_each_fault_brings_rest_within_the_bound_and_names_itself(seed):
    spare_time, has_its_reason = trials.with_a_fault(seed)
    assert spare_time >= 0
    assert has_its_reason


@pytest.mark.parametrize("speed", [1.4, 2.8])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_passing_a_briefed_person_costs_no_speed(seed, speed):
    has_stopped, mean_share, _ = trials.hallway_pass(seed, speed)
    assert not has_stopped
    assert mean_share >= 0.95


@pytest.mark.parametrize("speed", [0.3, 1.0])
@pytest.mark.slow
def test_a_door_is_passed_at_a_creep(speed):
    run = trials.through_a_door(0, speed)
    assert run.position.real > 3.2
    assert run.clearances().min() > 0.05
    assert max(now for now, (at, _) in zip(run.speeds, run.poses, strict=True) if 2.2 < at.real < 2.9) <= 0.301


def test_a_scanner_that_dips_to_the_floor_in_hard_braking_does_not_trap_the_robot():
    base = Base(pitch=math.radians(4))
    world = World(room(-2, 40, -2, 2))
    run = Run(world, GuardStage(base.calibrated()), base).drive((2.8, 0, 0), 3)
    world.posts = [(run.position + 2, 0.1)]
    run.drive((2.8, 0, 0), 0.2)
    assert run.decisions[-1].state == "stop"
    world.posts = []
    assert run.drive((2.8, 0, 0), 5).speeds[-1] == pytest.approx(2.8)


def test_the_robot_stops_short_of_a_wall_and_can_leave_it():
    base = Base()
    run = Run(World(room(-9, 2, -3, 3)), GuardStage(base.calibrated()), base).drive((1, 0, 0), 6)
    assert run.decisions[-1].reason == "obstacle"
    assert 0.15 < run.clearances()[-1] < 0.4
    assert run.drive((-0.3, 0, 0), 2).clearances()[-1] > 0.5
