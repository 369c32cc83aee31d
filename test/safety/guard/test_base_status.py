"""The numbers are those of AgileX's ugv_sdk."""

import pytest

from social_metrics.core.health import Level
from social_metrics.safety.guard.base_status import BaseStatus


@pytest.mark.parametrize(
    ("control_mode", "vehicle_state", "level", "words"),
    [
        (0, 0, Level.ERROR, "standby or obeys its remote control"),
        (0, 0, Level.ERROR, "restart the base's driver"),
        (1, 0, Level.OK, "obeys the guard"),
        (2, 0, Level.OK, "obeys the guard"),
        (3, 1, Level.ERROR, "the base obeys its remote control"),
        (9, 0, Level.ERROR, "control mode 9"),
        (1, 1, Level.WARN, "emergency stop"),
        (1, 2, Level.WARN, "error_code"),
    ],
)
def test_each_mode_and_state_is_named(control_mode, vehicle_state, level, words):
    status = BaseStatus(control_mode, vehicle_state)
    assert status.finding().level == level and words in status.finding().text
    assert status.obeys_commands == (level != Level.ERROR)
