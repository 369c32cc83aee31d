import math

import pytest

from social_metrics.sim.base import Chassis
from social_metrics.sim.hardware import Base


def drive(chassis, command, seconds):
    for tick in range(round(seconds / 0.02)):
        if command:
            chassis.command(tick * 0.02, *command)
        chassis.step(tick * 0.02, 0.02)
    return chassis


@pytest.mark.parametrize(("command", "lag"), [((0, 0, 0), 0.1), (None, 0.5), ((math.nan, 0, 0), 0.5)])
def test_stopping_takes_the_delay_or_the_time_out_and_then_the_braking_distance(command, lag):
    chassis = drive(Chassis(Base(), twist=(2.8, 0, 0)), command, 3)
    assert chassis.pose[0] == pytest.approx(2.8 * lag + 2.8**2 / (2 * 2.5), abs=0.002)
    assert not chassis.twist.any()


def test_speeding_up_is_limited():
    assert drive(Chassis(Base()), (2.8, 0, 0), 0.6).twist[0] == pytest.approx(1.0)


def test_a_steady_turn_is_a_circle():
    chassis = drive(Chassis(Base(), twist=(1, 0, 0.5)), (1, 0, 0.5), 3)
    assert chassis.pose == pytest.approx([2 * math.sin(1.5), 2 - 2 * math.cos(1.5), 1.5], abs=1e-4)


def test_strafing_follows_the_heading():
    chassis = drive(Chassis(Base(), yaw=math.pi / 2, twist=(0, 1, 0)), (0, 1, 0), 1)
    assert chassis.pose[:2] == pytest.approx([-1, 0])
