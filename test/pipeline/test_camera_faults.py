"""Faults of the camera, followed through the tracker to engagement."""

import itertools
import math

import numpy as np
import pytest

from social_metrics.core.settings import Settings
from social_metrics.engagement.focus import State
from social_metrics.io.tracking import Perception
from social_metrics.pipeline.engagement import EngagementStage
from social_metrics.sim.hardware import Faults, Outage
from social_metrics.sim.scenario import Person, Robot, Scenario, Step
from social_metrics.sim.simulation import START, Simulation
from social_metrics.wire.layouts import serialize
from testbed.zed_messages import CAMERA_AT_ORIGIN, ZED, body, objects_fields, skeleton


def scenes_of(images):
    perception = Perception(CAMERA_AT_ORIGIN, stationary=True)
    messages = (serialize(ZED, objects_fields(100 + frame / 15, *bodies)) for frame, bodies in enumerate(images))
    return [scene for data in messages for scene in perception.on_message(ZED, data)]


def run(scenario, settings):
    perception, simulation = Perception(settings), Simulation(scenario, 0, ["tf_static", "odom", "points", "skeletons"])
    return perception, [
        scene for each in simulation.run() for scene in perception.on_message(each.type_name, each.message)
    ]


def test_bodies_without_keypoints_are_tracked_by_their_place():
    bodies = [body(1, 3, -1, np.full((70, 3), math.nan)), body(2, 3, 1, np.zeros((70, 3)))]
    people = scenes_of([bodies] * 20)[-1].people
    assert sorted(people.position[:, 1]) == pytest.approx([-1, 1], abs=0.01)
    assert np.isfinite(people.velocity).all() and np.isfinite(people.covariance).all()
    assert not people.body_yaw_confidence.any()


def test_a_new_camera_id_keeps_the_track_and_a_reused_one_does_not_take_it():
    images = [[body(4, 3, 0)]] * 15 + [[body(9, 3, 0)]] * 15 + [[body(9, 3, 0), body(4, 7, 3)]] * 20
    scenes = scenes_of(images)
    (first,) = next(scene.people.ids for scene in scenes if scene.people.ids)
    last = scenes[-1].people
    assert len(last) == 2
    assert last.position[last.ids.index(first)] == pytest.approx([3, 0], abs=0.01)


def test_a_flickering_shoulder_changes_no_engagement_state():
    def states(jump):
        moves = ({"left_shoulder": (jump * (frame % 5 == 4), 0, 0)} for frame in range(90))
        stage = EngagementStage(Settings())
        results = map(stage.step, scenes_of([body(1, 2, 0, skeleton(2, 0, moved=moved))] for moved in moves))
        return [state for state, _ in itertools.groupby(max(result.state_to_robot) for result in results)]

    assert states(0.4) == states(0)
    assert states(0)[-1] != State.PASSIVE


def test_with_its_stamp_offset_set_a_late_camera_leaves_a_standing_person_standing():
    turns = Robot(loop=True, steps=(Step(face_point=(5, 4)), Step(face_point=(5, -4))))
    scenario = Scenario(5, robot=turns, people=(Person("a", (5, 0), math.pi),), faults=Faults(camera_stamp_offset=0.1))
    _, scenes = run(scenario, Settings().changed({"camera.stamp_offset": 0.1}))
    assert max(abs(scene.robot.yaw_rate) for scene in scenes) > 0.95
    assert len({name for scene in scenes for name in scene.people.ids}) == 1
    assert max(np.hypot(*scene.people.velocity[0]) for scene in scenes[-30:]) < 0.25


def test_a_frozen_camera_is_reported_while_the_lidar_carries_on():
    walker = Person("a", (5, -2), steps=(Step(to=(5, 9)),))
    perception, scenes = run(Scenario(4, people=(walker,), outages=(Outage("skeletons", 2, frozen=True),)), Settings())
    assert any("the camera is stale" in finding.text for finding in perception.findings())
    last = scenes[-1]
    assert last.people.position == pytest.approx(np.array([[5, -2 + 1.3 * (last.t - START)]]), abs=0.15)
    assert last.camera_age > 1.5
