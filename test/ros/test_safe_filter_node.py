import math
import time

import pytest

from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.safety.guard.kinematics import REST, Twist
from social_metrics.wire.guard import decode_command, encode_command, twist_type
from social_metrics.wire.scene import PEDESTRIANS, encode_scene

AHEAD = Twist(1.0, 0.0, 0.0)


@pytest.mark.parametrize("is_stamped", [False, True])
def test_it_passes_corrects_and_stops(live, is_stamped):
    live.start("safe_filter", {"guard.stamped_input": is_stamped, "safe_filter.people_timeout": 1.5})
    sent = live.collect(twist_type(is_stamped), "cmd_vel_in")
    planner = live.output(twist_type(is_stamped), "cmd_vel_planner")
    tracker = live.output(PEDESTRIANS, "pedestrians")

    def until(condition, what, command=AHEAD, people=None):
        def feed():
            if people is not None:
                tracker.publish(encode_scene(Scene(time.time(), RobotState.at_rest(), people, lidar_age=0.0)))
            planner.publish(encode_command(command, is_stamped, time.time(), "base_link"))

        sent.clear()
        live.wait(lambda: sent and condition(decode_command(sent[-1])), what, meanwhile=feed)

    until(lambda twist: twist == REST, "zeros before any people")
    until(lambda twist: twist == AHEAD, "the command itself", people=People.of())
    until(lambda twist: twist == REST, "zeros for NaN", Twist(math.nan, 0, 0), People.of())
    until(lambda twist: twist.vx < 0, "a retreat", people=People.of(["7"], [(1.2, 0)], [(-1, 0)]))
    until(lambda twist: twist == REST, "zeros once the tracker is silent")
    live.wait(lambda: live.status("the last update is older"), "the diagnostic")
