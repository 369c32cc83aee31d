import math

import numpy as np
import pytest

from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Track
from social_metrics.legibility.driven import Drive, driven_legibility
from social_metrics.legibility.measure import measure_legibility, resample
from testbed.worlds import reference_world

SETTINGS = Settings().legibility
PATH = np.array([[1, 5], [4, 8.5], [11, 8]])


def track(points):
    return Track(1.7e9 + 0.02 * np.arange(len(points)), points)


def test_equals_the_planned_path_despite_waiting_jitter_and_driving_on():
    world = reference_world("pillar")
    points = resample(PATH, 600)
    jitter = np.random.default_rng(0).normal(0, 0.005, (500, 2))
    waits = [points[:1], points[0] + jitter, points[:300], points[300] + jitter, points[300:]]
    columns = driven_legibility(track(np.vstack([*waits, np.linspace(PATH[-1], PATH[0], 300)])), world, SETTINGS)
    planned = measure_legibility(world, PATH)
    assert columns["legibility"] == pytest.approx(planned.legibility, abs=1e-3)
    assert columns["cost_ratio"] == pytest.approx(planned.cost_ratio, abs=5e-3)
    assert columns["obstacle_clearance"] == pytest.approx(planned.min_clearance, abs=0.01)
    assert columns["time_to_confidence"] == pytest.approx(planned.time_to_confidence * 12 / planned.length, abs=0.15)
    assert (columns["keep_out_entries"], columns["reached_goal"]) == (0, 1)


def test_asking_at_every_step_gives_what_asking_once_does():
    world, robot = reference_world("pillar"), track(np.linspace([1, 5], [11, 8], 60))
    drive = Drive(world, SETTINGS, robot.t[0], robot.position[0])
    for t, position in zip(robot.t, robot.position, strict=True):
        drive.add(t, position)
        live = drive.progress()
    once = driven_legibility(robot, world, SETTINGS)
    assert live.legibility == pytest.approx(once["legibility"]) == pytest.approx(0.72217, abs=2e-4)
    assert live.keep_out_entries == once["keep_out_entries"] == 1


def test_stopping_short_is_flagged():
    columns = driven_legibility(track(np.linspace([1, 5], [6, 6.5], 99)), reference_world("open pair"), SETTINGS)
    assert (columns["reached_goal"], columns["cost_ratio"]) == (0, pytest.approx(1))


@pytest.mark.parametrize(
    ("start", "end"), [([1, 5], [1, 5]), ([1, 5], [11, 5]), ([5.5, 5], [11, 5]), ([-9, 5], [2, 5])]
)
def test_undefined_at_rest_through_an_obstacle_and_outside_the_room(start, end):
    columns = driven_legibility(track(np.linspace(start, end, 50)), reference_world("wall"), SETTINGS)
    assert math.isnan(columns["legibility"]) and math.isnan(columns["cost_ratio"])
