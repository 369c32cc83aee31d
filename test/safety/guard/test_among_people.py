import cmath
import math

import numpy as np
import pytest

from social_metrics.api import GuardStage
from social_metrics.core.health import Level
from social_metrics.safety.guard.decision import CYCLE
from testbed import guard_people as trials
from testbed.guard_world import HALF_WIDTH, Base, Gait, PathWalker, Run, Scanner, Walker, World, room

BASE = Base()
OPEN = room(-9, 11, -9, 9)
HALL = room(-2, 40, -1.6, 1.6)


def run_in(walls, walkers=(), posts=(), scanner=None, **changes):
    return Run(World(walls, list(posts), list(walkers)), GuardStage(BASE.calibrated(**changes)), BASE, scanner=scanner)


def speed_at(run, x):
    return next(speed for speed, (at, _) in zip(run.speeds, run.poses, strict=True) if at.real >= x)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_a_steady_walker_never_meets_a_moving_robot(seed):
    assert trials.speed_at_contact(trials.past_a_steady_walker(seed)) == 0


@pytest.mark.parametrize("seed", [188, 813, 995, 1779, 5039, 6161])
def test_nor_in_the_hardest_runs(seed):
    """Crossing close ahead, in a fast bend, at the seam of the sweep, and from behind a robot that has stopped."""
    assert trials.speed_at_contact(trials.past_a_steady_walker(seed)) == 0


@pytest.mark.slow
def test_the_fields_alone_hit_such_walkers():
    runs = [trials.past_a_steady_walker(seed, trials.FieldsAlone) for seed in range(6)]
    assert max(map(trials.speed_at_contact, runs)) > 1.5


@pytest.mark.parametrize("keep_their_line", [False, True])
@pytest.mark.parametrize("degrees", [45, 90, 135])
@pytest.mark.slow
def test_someone_who_crosses_is_let_through_and_the_robot_goes_on(degrees, keep_their_line):
    velocity = cmath.rect(1.4, math.radians(degrees))
    run = run_in(OPEN, [Walker(6 - 3.8 * velocity, velocity)], people_keep_their_line=keep_their_line)
    run.drive((2.8, 0, 0), 9, lambda run: run.position.real > 7)
    assert trials.speed_at_contact(run) == 0
    assert {"person_approaching", "person_beside"} & {each.reason for each in run.decisions}
    assert run.position.real > 7


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_a_sidestep_is_met_at_a_walking_pace_at_most(seed):
    assert trials.speed_at_contact(trials.past_a_sidestep(seed)) <= 1.0


@pytest.mark.slow
def test_with_briefed_people_a_sidestep_is_not_allowed_for_and_diagnostics_say_so():
    runs = [trials.past_a_sidestep(seed, people_keep_their_line=True) for seed in range(8)]
    assert max(map(trials.speed_at_contact, runs)) > 1.5
    assert {each.name: each.level for each in runs[0].guard.findings()}["people keep their line"] == Level.WARN
    assert "people keep their line" not in [each.name for each in GuardStage(BASE.calibrated()).findings()]


def test_a_standing_person_is_passed_the_faster_the_further_away_they_are():
    runs = [run_in(OPEN, [Walker(complex(6, side), 0j)]) for side in (0.8, 1.8, 3.5)]
    near, further, far = (speed_at(run.drive((2.8, 0, 0), 9, lambda run: run.position.real > 6), 5.6) for run in runs)
    assert near == pytest.approx(0.95, abs=0.02)
    assert near + 0.3 < further < far
    assert far == pytest.approx(2.8)


@pytest.mark.parametrize("beams", [360, 720, 1440])
@pytest.mark.parametrize("facing", [1, 1j], ids=["along the hall", "back to the wall"])
@pytest.mark.slow
def test_someone_whose_shoulder_or_back_nearly_touches_the_wall_is_no_bin(facing, beams):
    legs = Gait().legs(complex(7, 1.3 if facing == 1 else 1.38), 0j, facing, 0.0)
    run = run_in(HALL, posts=legs, scanner=Scanner(beams=beams)).drive(
        (2.8, 0, 0), 9, lambda run: run.position.real > 7
    )
    assert speed_at(run, 6.6) < 1.3


@pytest.mark.parametrize("speed", [1.4, 2.8])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_door_frames_and_a_bin_cost_no_speed(seed, speed):
    assert trials.along_an_empty_hall(seed, speed)[0] > 0.99


@pytest.mark.parametrize(("speed", "distance"), [(1.4, 6), (2.8, 12)])
@pytest.mark.parametrize("lateral", [0.75, 0.9, 1.2])
@pytest.mark.slow
def test_the_comfort_papers_swerve_can_be_driven(speed, distance, lateral):
    """The median, since with a coarse scanner the closest pass is slowed now and then."""
    shares, runs = zip(*(trials.swerve(seed, speed, distance, lateral) for seed in range(3)), strict=True)
    assert np.median(shares) >= 0.9
    assert min(run.clearances().min() for run in runs) > 0.15


@pytest.mark.parametrize("seed", [1, 6])
def test_in_a_sharp_swerve_the_walker_keeps_their_track_and_the_wall_does_not_seem_to_move(seed):
    assert trials.swerve(seed, 1.4, 6, 0.9)[0] >= 0.9


def test_the_robot_does_not_brake_for_someone_who_follows_it():
    run = run_in(OPEN, [Walker(-3.6 + 0j, 1.4 + 0j)]).drive((1.4, 0, 0), 5)
    assert {each.reason for each in run.decisions} == {"starting", "ramp", ""}


def test_a_walker_is_one_track_with_their_velocity_in_the_frame_of_a_turning_robot():
    walker = Walker(3 - 3j, 0.3 + 1.2j)
    run = run_in(OPEN, [walker]).drive((0, 0, 0.5), 3)
    (person,) = run.guard.prediction.people()
    t, (position, yaw) = run.t - CYCLE, run.poses[-1]
    assert person.position == pytest.approx(
        (walker.start + walker.velocity * t - position) / cmath.rect(1, yaw), abs=0.1
    )
    assert person.velocity == pytest.approx(walker.velocity / cmath.rect(1, yaw), abs=0.12)
    assert (person.speed_limit, person.reason) == (math.inf, "")


def test_a_turn_is_followed_within_half_a_second_and_widens_the_prediction():
    walker = PathWalker([-1, 3, 6], [-2.2 + 2j, 3 + 2j, 3 - 1.9j], 0.0, Gait())
    run = run_in(OPEN, [walker]).drive((0, 0, 0), 2.9)
    (before,) = run.guard.prediction.people()
    (after,) = run.drive((0, 0, 0), 0.8).guard.prediction.people()
    assert after.id == before.id
    assert after.velocity == pytest.approx(-1.3j, abs=0.4)
    assert after.velocity_error > 2 * before.velocity_error


def test_a_trolley_that_is_wider_than_a_person_is_followed_too():
    trolley = Walker(6 - 4.5j, 1.2j, gait=Gait(swing=0.0, stance=0.0, radius=0.45))
    run = run_in(OPEN, [trolley], people_keep_their_line=True).drive((2.8, 0, 0), 6, lambda run: run.position.real > 7)
    assert trials.speed_at_contact(run) == 0


def test_the_legs_of_chairs_are_not_people():
    posts = [(complex(x, side * (HALF_WIDTH + 0.7)), 0.012) for x in np.arange(4, 7, 0.45) for side in (-1, 1)]
    run = run_in(OPEN, posts=posts).drive((1.4, 0, 0), 7, lambda run: run.position.real > 7)
    assert not {each.reason for each in run.decisions} & {"person_approaching", "obstacle"}
    assert speed_at(run, 5.5) >= 0.94


def test_tracks_do_not_outlast_a_step_back_in_time():
    run = run_in(OPEN, [Walker(3 - 3j, 1.2j)]).drive((0, 0, 0), 2)
    assert run.guard.prediction.people()
    again = Run(World(OPEN), run.guard, BASE).drive((0, 0, 0), 1.5)
    assert again.guard.prediction.people() == []
