import dataclasses
from pathlib import Path

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.metrics.trial import score_hindsight
from social_metrics.planning import example_planner
from social_metrics.planning.example_planner import ExamplePlanner
from testbed.advice import scene_of
from testbed.closed_loop import COLLISION_ONLY, SOCIAL, drive, meeting

GOAL, NO_WALLS = np.array([10.0, 0.0]), np.empty((0, 2))


def test_it_is_short():
    assert len(Path(example_planner.__file__).read_text().splitlines()) < 150


def test_it_takes_on_the_conflict_in_a_hallway_and_keeps_off_the_walls():
    (plain, plain_time), (social, social_time) = (
        drive(meeting("hallway", 0), each) for each in (COLLISION_ONLY, SOCIAL)
    )
    before, after = (score_hindsight(each, SOCIAL).encounters[0] for each in (plain, social))
    assert after.intensity < before.intensity and after.responsibility_robot > before.responsibility_robot
    assert social_time < 1.15 * plain_time and not after.contact
    assert np.abs(social.robot.position[:, 1]).max() < 1.6 - 0.42


def test_the_command_is_along_the_robots_axes_and_turns_it_to_the_goal():
    vx, vy, yaw_rate = ExamplePlanner(Settings(), 1.0).command(scene_of(velocity=(0, 1)), GOAL[::-1], NO_WALLS)
    assert abs(vx) < 0.1 and vy > 0.99 and yaw_rate == 1


def test_it_stops_at_the_goal_on_stale_people_and_when_every_path_makes_contact():
    stale = dataclasses.replace(scene_of(), lidar_age=2.0, camera_age=2.0)
    for scene in (scene_of(at=GOAL), stale, scene_of((0.7, 0, -1, 0))):
        assert ExamplePlanner(Settings(), 1.0).command(scene, GOAL, NO_WALLS) == (0, 0, 0)
