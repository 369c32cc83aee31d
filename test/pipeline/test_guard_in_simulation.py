"""The guard against the simulator's drivers, people and base, with the settings that the demo uses."""

import numpy as np
import pytest

from social_metrics.core.files import shipped
from social_metrics.core.settings import load_settings
from social_metrics.pipeline.guard import GuardStage
from social_metrics.sim.loading import load_scenario
from social_metrics.sim.simulation import Simulation
from social_metrics.wire.odometry import decode_odometry
from social_metrics.wire.scan import decode_scan


def guarded(name, scanner="rplidar", is_briefed=False):
    """For each cycle: the decision, the robot's speed, and the distance to the nearest person."""
    simulation = Simulation(load_scenario(name).changed({"rig.scanner": scanner}), sensors=("scan", "odom"))
    settings = load_settings(shipped("config", "simulated_base.yaml"))
    guard = GuardStage(settings.changed({"guard.people_keep_their_line": is_briefed}))
    guard.on_links(simulation.links)
    decisions, speeds, distances = [], [], []
    while not simulation.finished:
        guard.on_command(simulation.request(), simulation.t)
        decisions.append(guard.step(simulation.t))
        simulation.command(*decisions[-1].command)
        for reading in simulation.step():
            if reading.name == "scan":
                guard.on_scan(decode_scan(reading.message), simulation.t)
            else:
                guard.on_odometry(decode_odometry(reading.message), simulation.t)
        scene = simulation.truth()
        speeds.append(np.linalg.norm(scene.robot.velocity))
        distances.append(np.linalg.norm(scene.people.position - scene.robot.position, axis=1).min())
    return decisions, np.array(speeds), np.array(distances)


@pytest.mark.parametrize("scanner", ["rplidar", "hokuyo", "sick", "ydlidar", "ld19"])
@pytest.mark.slow
def test_a_fast_pass_of_a_briefed_walker_keeps_its_speed_with_every_driver(scanner):
    decisions, speeds, distances = guarded("hallway_fast", scanner, is_briefed=True)
    assert {each.reason for each in decisions if each.state == "stop"} == {"starting"}
    assert speeds[distances.argmin()] > 0.95 * 2.8


@pytest.mark.slow
def test_by_default_that_walker_is_passed_at_a_walking_pace():
    decisions, speeds, distances = guarded("hallway_fast")
    assert {each.reason for each in decisions if each.state == "stop"} == {"starting"}
    assert 0.9 < speeds[distances.argmin()] < 1.0


@pytest.mark.slow
def test_the_robot_stops_for_someone_who_steps_in():
    decisions, speeds, distances = guarded("step_in")
    first = next(cycle for cycle, each in enumerate(decisions) if each.reason == "obstacle")
    assert speeds[first : first + 75].min() == 0
    assert distances[speeds > 0].min() > 0.55
